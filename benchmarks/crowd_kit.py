"""Our Dawid-Skene beside Crowd-Kit's, for accuracy and speed. Needs crowd-kit==1.4.2."""

from pathlib import Path
from typing import Any

import numpy as np

from assignment import Answers, Task, Tree, fit
from assignment.inference.dawid_skene import DawidSkene
from benchmarks.datasets import FLAT, load
from benchmarks.growth import seconds, simulated
from benchmarks.tables import print_tables, table

PASSES = 20


def run(folder: Path) -> dict[str, str]:
    # Imported here so that the other benchmarks run without them.
    import pandas as pd
    from crowdkit.aggregation import DawidSkene as Theirs

    def frame(answers: Answers) -> Any:
        columns = {"task": answers.question, "worker": answers.worker, "label": answers.label}
        return pd.DataFrame(columns)

    ours, theirs = [], []
    for name in FLAT:
        data = load(folder, name).with_task(metric="accuracy")
        ours.append(data.score(fit(data.task, data.answers, "dawid-skene").beliefs.result))
        theirs.append(data.score(Theirs().fit_predict(frame(data.answers)).sort_index().to_numpy()))
    rows = [["Ours", *ours, np.mean(ours)], ["Crowd-Kit", *theirs, np.mean(theirs)]]
    accuracy = table(["", *(f"`{name}`" for name in FLAT), "Mean"], rows)

    task = Task(Tree.flat(5))
    answers = simulated(task.tree, 200_000, 2_000)
    million, rival = frame(answers), Theirs(n_iter=PASSES, tol=-np.inf)
    slow = seconds(lambda: rival.fit_predict(million))
    fast = seconds(lambda: DawidSkene.fit(task, answers, PASSES).distribution(answers)[1].argmax(1))
    assert len(rival.loss_history_) == PASSES
    row = [f"{slow:.2f} s", f"{fast:.2f} s", f"{slow / fast:.1f}"]
    speed = table(["Crowd-Kit", "Ours", "Times faster"], [row])
    return {"crowd-kit-accuracy": accuracy, "crowd-kit-speed": speed}


if __name__ == "__main__":
    print_tables(run, __doc__)
