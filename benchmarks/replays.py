"""Seeded replays of the recorded flat sets, each run once however many tables need it."""

from functools import cache
from pathlib import Path

import numpy as np

from assignment import Answers, Plan, fit, replay
from assignment.arrays import Floats
from benchmarks.datasets import SIX, load

SEEDS = range(10)

dataset = cache(load)


def scores(folder: Path, plan: Plan, method: str = "auto", names: tuple[str, ...] = SIX) -> Floats:
    """(sets, seeds) each set's own metric, when `method` reads the answers that `plan` bought."""
    return np.array([_scores(folder, name, plan, method) for name in names])


@cache
def _scores(folder: Path, name: str, plan: Plan, method: str) -> list[float]:
    data = dataset(folder, name)
    fits = (fit(data.task, answers, method) for answers in _bought(folder, name, plan))
    return [data.score(fitted.beliefs.result) for fitted in fits]


@cache
def _bought(folder: Path, name: str, plan: Plan) -> list[Answers]:
    data = dataset(folder, name)
    return [replay(data.task, data.answers, plan, seed).answers for seed in SEEDS]
