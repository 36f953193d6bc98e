"""How far the model's own estimate of quality is from the truth."""

from pathlib import Path

import numpy as np

from assignment import Plan, Tree, fit
from assignment.arrays import Floats
from assignment.quality.estimate import estimate
from benchmarks.datasets import FLAT, SIX, Dataset, load
from benchmarks.replays import SEEDS, bought, dataset
from benchmarks.tables import print_tables, table
from benchmarks.taxonomy_crowds import Crowd

BUDGETS = (2, 3)


def estimates(sets: dict[str, Dataset]) -> str:
    rows = []
    for name, data in (*sets.items(), ("simulated", Crowd(20).answer(Tree.flat(3), 2000, 3))):
        fitted = fit(data.task, data.answers)
        true = data.score(fitted.beliefs.result)
        raw = data.task.scoring.expected(fitted.beliefs.result, fitted.posterior)
        figures = np.array([raw, estimate(fitted, data.answers)], float)
        rows.append([f"`{name}`" if name in sets else "A simulated crowd", true, *figures])
    return table(["All answers", "True", "Raw posterior", "The estimate"], rows)


def small_budgets(folder: Path) -> str:
    def figures(data: Dataset, budget: int) -> Floats:
        runs = [bought(folder, data.name, Plan(budget), seed, ()) for seed in SEEDS]
        fits = [(fit(data.task, answers), answers) for answers in runs]
        return np.array([(estimate(f, a), data.score(f.beliefs.result)) for f, a in fits], float)

    found = np.array([[figures(dataset(folder, name), z) for name in SIX] for z in BUDGETS])
    rows = [
        [
            f"At {z}",
            *(f"{a:.2f}/{b:.2f}" for a, b in each.mean(axis=1)),
            abs(np.diff(each)).mean(),
        ]
        for z, each in zip(BUDGETS, found, strict=True)
    ]
    return table(["Estimate/true", *(f"`{name}`" for name in SIX), "Mean error"], rows)


def run(folder: Path) -> dict[str, str]:
    sets = {name: load(folder, name) for name in (*FLAT, "breeds")}
    return {
        "quality-estimate": estimates(sets),
        "quality-budgets": small_budgets(folder),
    }


if __name__ == "__main__":
    print_tables(run, __doc__)
