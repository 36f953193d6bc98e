"""Whether a long chain of warm refits is as good as fits from nothing, on recorded answers."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from assignment import Answers, Beliefs, Crowd, fit
from assignment.arrays import Bools, Floats, Ints
from assignment.field_task import FieldTask
from assignment.kinds.choice.task import ChoiceTask
from assignment.tables import Table
from benchmarks.confidence import calibration_error, three_each
from benchmarks.datasets import FLAT, load, one_tag, read_rows
from benchmarks.tables import print_tables, table

SEEDS = range(3)
#: The shares of the answers at which the chain is refitted: 60 times, each with 4% more.
LINKS = np.geomspace(0.1, 1, 61)
#: The links at which it is compared with a fit from nothing, from a third of the answers on.
COMPARED = range(30, 61, 6)
# It gives the confidence of each result that has a truth, and whether it is right.
Marking = Callable[[Beliefs], tuple[Floats, Bools]]


def cases(folder: Path) -> Iterator[tuple[str, FieldTask, Answers, Marking]]:
    for name in (*FLAT, "breeds", "specific"):
        data = load(folder, name)
        task = ChoiceTask(data.task)
        yield name, task, data.answers, _against(task, data.truth >= 0, data.truth)

    rows = read_rows(folder / "emotion" / "label.csv")
    given = [(row["item"], row["worker"], float(row["label"])) for row in rows]
    crowd = Crowd(given, kind="rating", scale=(0, 100))
    truth = {row["item"]: row["truth"] for row in read_rows(folder / "emotion" / "truth.csv")}
    rated = np.array([truth[name] for name in crowd.questions], float)
    task = crowd.field_task("auto")
    yield "emotion", task, crowd.answers, _against(task, np.ones(len(rated), bool), rated)

    rows = read_rows(folder / "medical" / "label.csv")
    crowd = Crowd([(r["item"], r["worker"], json.loads(r["labels"])) for r in rows], kind="multi")
    task, applies = crowd.field_task("auto"), one_tag(folder, "medical", "treats").truth
    yield "medical", task, crowd.answers, _of_tag(task.tree.names.index("treats"), applies)


def _against(task: FieldTask, has_truth: Bools, truth: Table) -> Marking:
    def marked(beliefs: Beliefs) -> tuple[Floats, Bools]:
        marks = task.marks(beliefs.result[has_truth], truth[has_truth])
        return beliefs.confidence[has_truth], marks == 1

    return marked


def _of_tag(tag: int, applies: Ints) -> Marking:
    def marked(beliefs: Beliefs) -> tuple[Floats, Bools]:
        chance = beliefs.probability[beliefs.label == tag][applies >= 0]
        return np.maximum(chance, 1 - chance), (chance > 0.5) == applies[applies >= 0]

    return marked


def in_shifts(answers: Answers, seed: int) -> Answers:
    """Return three answers a question, in an order in which workers come and go."""
    answers, rng = three_each(answers, seed), np.random.default_rng(seed)
    time = rng.random(answers.n_workers)[answers.worker] + 0.5 * rng.random(len(answers))
    return answers.take(np.argsort(time))


def chain(task: FieldTask, answers: Answers, marked: Marking) -> Floats:
    """Return (2, 2) the share right and the calibration error: from nothing, and warm."""
    warm, figures = None, []
    for link, share in enumerate(LINKS):
        some = answers.take(slice(round(share * len(answers))))
        warm = fit(task, some, start=warm)
        for fitted in (fit(task, some), warm) if link in COMPARED else ():
            confidence, is_right = marked(fitted.beliefs)
            figures.append([is_right.mean(), calibration_error(confidence, is_right)])
    return np.reshape(figures, (-1, 2, 2)).mean(axis=0)


def run(folder: Path) -> dict[str, str]:
    found = {
        f"`{name}`": np.mean([chain(task, in_shifts(answers, s), marked) for s in SEEDS], axis=0)
        for name, task, answers, marked in cases(folder)
    }
    found["Mean"] = np.mean(list(found.values()), axis=0)
    header = ["Set", "Right, from nothing", "Right, warm"]
    header += ["Calibration error, from nothing", "Calibration error, warm"]
    return {"chains": table(header, [[name, *each.T.ravel()] for name, each in found.items()])}


if __name__ == "__main__":
    print_tables(run, __doc__)
