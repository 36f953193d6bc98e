"""Seeded replays of the recorded flat sets, each run once however many tables need it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from assignment import Answers, Plan, fit, replay
from assignment.arrays import Floats
from benchmarks.datasets import SIX, load
from benchmarks.tables import table, with_error

SEEDS = range(10)

dataset = cache(load)


def scores(folder: Path, plan: Plan, method: str = "auto", names: tuple[str, ...] = SIX) -> Floats:
    """(sets, seeds) each set's own metric, when `method` reads the answers that `plan` bought."""
    return np.array([_scores(folder, name, plan, method) for name in names])


def shortcut_losses(title: str, plan: Plan, quality: Callable[[Plan], ArrayLike]) -> str:
    """Points against ranking every question, with a refit whenever the answers have grown by 2%."""
    fresh = replace(plan, refit_growth=0.02)
    plans = {
        "A shortlist of 400 questions": replace(fresh, shortlist=400),
        "A refit at each 10% more answers": replace(plan, refit_growth=0.1),
        "A refit at each 50% more answers": replace(plan, refit_growth=0.5),
    }
    best = quality(fresh)
    changes = {name: 100 * np.subtract(quality(each), best) for name, each in plans.items()}
    return table([title, "Points"], [[name, with_error(c, "+.1f")] for name, c in changes.items()])


@cache
def _scores(folder: Path, name: str, plan: Plan, method: str) -> list[float]:
    data = dataset(folder, name)
    fits = (fit(data.task, answers, method) for answers in _bought(folder, name, plan))
    return [data.score(fitted.beliefs.result) for fitted in fits]


@cache
def _bought(folder: Path, name: str, plan: Plan) -> list[Answers]:
    data = dataset(folder, name)
    return [replay(data.task, data.answers, plan, seed).answers for seed in SEEDS]
