"""The public sets of recorded answers, read from a folder as docs/results/flat.md describes."""

import csv
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from assignment import Answers, Task, Tree, score
from assignment.arrays import Ints

# The flat sets with enough answers a question to compare budgets of up to five.
SIX = ("bluebird", "dog", "rte", "sentiment", "web", "zencrowd")
FLAT = (*SIX, "product", "trec")
BY_FSCORE = ("product", "zencrowd")


@dataclass(frozen=True)
class Dataset:
    name: str
    task: Task  # with the data set's own metric
    answers: Answers
    truth: Ints  # -1 where it is not known

    def with_task(self, **changes: Any) -> "Dataset":
        return replace(self, task=replace(self.task, **changes))

    def with_predictions(self, label: Ints, probability: ArrayLike, copies: int = 1) -> "Dataset":
        """With a model's label for every question, given by each of `copies` models."""
        answers, n = self.answers, self.answers.n_questions
        for _ in range(copies):
            machine = np.append(answers.machine, True)
            rows = np.arange(n), np.full(n, answers.n_workers), label, probability
            added = Answers(*rows, n_questions=n, n_workers=len(machine), machine=machine)
            answers = answers.followed_by(added)
        return replace(self, answers=answers)

    def score(self, result: Ints, metric: str | None = None) -> float:
        task = replace(self.task, metric=metric or self.task.metric)
        return score(task, result, self.truth) or 0.0


def load(folder: Path | str, name: str) -> Dataset:
    """Questions and workers are numbered as they first appear, and flat labels by value."""
    path = Path(folder) / name
    rows = read_rows(path / "label.csv")
    if (path / "taxonomy.csv").exists():
        nodes = read_rows(path / "taxonomy.csv")
        names = [node["label"] for node in nodes]
        tree = Tree([names.index(n["parent"]) if n["parent"] else -1 for n in nodes], names)
    else:
        names = sorted({row["label"] for row in rows})
        tree = Tree.flat(sorted(names, key=int) if names[0].isdigit() else names)
    label = {label: number for number, label in enumerate(tree.names)}
    question, worker = _numbers(rows, "item"), _numbers(rows, "worker")
    answers = Answers(
        [question[row["item"]] for row in rows],
        [worker[row["worker"]] for row in rows],
        [label[row["label"]] for row in rows],
        [float(row.get("confidence", 1)) for row in rows],
        n_questions=len(question),
        n_workers=len(worker),
    )
    truth = np.full(len(question), -1)
    for row in read_rows(path / "truth.csv"):
        if row["item"] in question:
            truth[question[row["item"]]] = label[row["truth"]]
    task = Task(tree, "fscore", label["1"]) if name in BY_FSCORE else Task(tree)
    return Dataset(name, task, answers, truth)


def one_tag(folder: Path, name: str, tag: str) -> Dataset:
    """A set whose answers are lists of tags, as the yes/no question of whether one applies."""
    rows = read_rows(folder / name / "label.csv")
    question, worker = _numbers(rows, "item"), _numbers(rows, "worker")
    answers = Answers(
        [question[row["item"]] for row in rows],
        [worker[row["worker"]] for row in rows],
        [tag in json.loads(row["labels"]) for row in rows],
        n_questions=len(question),
        n_workers=len(worker),
    )
    truth = np.full(len(question), -1)
    for row in read_rows(folder / name / "truth.csv"):
        if row["label"] == tag and row["item"] in question:
            truth[question[row["item"]]] = int(row["applies"])
    return Dataset(name, Task(Tree.flat(["no", "yes"]), "fscore", 1), answers, truth)


def question_ids(folder: Path, name: str) -> list[str]:
    """In the order in which `load` numbers them."""
    return list(_numbers(read_rows(folder / name / "label.csv"), "item"))


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def _numbers(rows: list[dict[str, str]], column: str) -> dict[str, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(r[column] for r in rows))}
