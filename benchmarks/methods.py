"""Each published method's accuracy on all the recorded answers of the flat sets."""

from pathlib import Path

import numpy as np

from assignment import fit
from benchmarks.datasets import FLAT, load
from benchmarks.tables import print_tables, table

# On flat labels with no stated confidence, the other voting methods equal `mv` or `mww`.
METHODS = ("mv", "mww", "profull", "one-coin", "dawid-skene", "glad", "minimax-entropy")


def run(folder: Path) -> dict[str, str]:
    sets = [load(folder, name).with_task(metric="accuracy") for name in FLAT]
    rows = []
    for method in METHODS:
        scores = [data.score(fit(data.task, data.answers, method).beliefs.result) for data in sets]
        rows.append([f"`{method}`", *scores, np.mean(scores)])
    return {"methods": table(["Method", *(f"`{name}`" for name in FLAT), "Mean"], rows)}


if __name__ == "__main__":
    print_tables(run, __doc__)
