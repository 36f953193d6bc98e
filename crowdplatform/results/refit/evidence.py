"""The facts as the arrays that `assignment` works on."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from assignment import Answers
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Answer, Project, Question, Worker

_QUESTION = [
    ("id", "i8"),
    ("number", "i4"),
    ("role", "U9"),
    ("last_reviewed", "f8"),
    ("settlement", "f8"),
    ("known", "json"),
]
_ANSWER = [
    ("id", "i8"),
    ("question_id", "i8"),
    ("worker_id", "i8"),
    ("confidence", "f8"),
    ("number", "f8"),
    ("is_aided", "?"),
    ("values", "json"),
]
_WORKER = [("id", "i8"), ("number", "i4"), ("kind", "U10"), ("left_out", "?")]


@dataclass(frozen=True)
class Evidence:
    """Some questions, renumbered from 0 in the order of their numbers, and their answers."""

    questions: QuerySet[Question]
    numbers: NDArray
    is_open: NDArray
    is_gold: NDArray
    is_settled: NDArray
    #: Every answer, in time order. Its `label` is a position in `values`, and its `known` one in
    #: `known_values`.
    everything: Answers
    values: list[Values]
    known_values: list[Values]
    #: For each answer: its id; whether its worker is left out; whether the requester has seen it.
    ids: NDArray
    is_left_out: NDArray
    is_seen: NDArray
    #: Whether it was given with a model's suggestion in view.
    is_aided: NDArray

    @classmethod
    def of_project(cls, project: Project) -> Self:
        """All of the project as it stood when `project` was read, whatever has come since."""
        return cls._load(project, Question.objects.numbered(project), Answer.objects.of(project))

    @classmethod
    def of_questions(cls, project: Project, questions: QuerySet[Question]) -> Self:
        return cls._load(project, questions, Answer.objects.to(project, questions))

    @classmethod
    def _load(cls, project: Project, questions: QuerySet, answers: QuerySet) -> Self:
        question, known_values = _read(questions, _QUESTION, by="number")
        answers = answers.annotate(is_aided=Q(suggestion__isnull=False))
        answer, values = _read(answers, _ANSWER, by="id")
        answer = answer[~(answer["number"] > project.last_answer)]  # An imported one has NaN.
        # Read last, so that it has everyone who has answered.
        worker, _ = _read(project.workers.all(), _WORKER, by="number")

        everything = Answers(
            _positions(question["id"], answer["question_id"]),
            _positions(worker["id"], answer["worker_id"]),
            answer["code"],
            answer["confidence"],
            n_questions=len(question),
            n_workers=len(worker),
            known=question["code"],
            machine=worker["kind"] == Worker.Kind.MODEL.value,
        )
        return cls(
            questions=questions,
            numbers=question["number"],
            is_open=question["role"] == Question.Role.OPEN.value,
            is_gold=question["role"] == Question.Role.GOLD.value,
            is_settled=~np.isnan(question["settlement"]),
            everything=everything,
            values=values,
            known_values=known_values,
            ids=answer["id"],
            is_left_out=worker["left_out"][everything.worker],
            is_seen=answer["id"] <= question["last_reviewed"][everything.question],
            is_aided=answer["is_aided"],
        )

    @cached_property
    def counted(self) -> Answers:
        """`everything` without the answers that are left out."""
        dropped = self.is_left_out
        return self.everything.take(~dropped) if dropped.any() else self.everything

    @cached_property
    def count(self) -> NDArray:
        """What r_min and r_max count: people's answers, unless they are left out."""
        return self.counted.count

    def with_room(self, r_max: int | None) -> NDArray:
        undecided = self.is_open & ~self.is_settled
        return undecided if r_max is None else undecided & (self.count < r_max)


def _read(rows: QuerySet, columns: list[tuple[str, str]], by: str) -> tuple[NDArray, list[Values]]:
    """A sorted structured array, filled without a list of tuples in between. NULL becomes NaN.

    A last column of JSON is read as `code`, a position in the list of the distinct values that is
    also returned. Most projects have few, so little is parsed or kept.
    """
    codes: dict[str | None, int] = {}
    *plain, (last, kind) = columns
    names: list[Any] = [name for name, _ in plain]
    if kind == "json":
        found = rows.values_list(*names, Cast(last, TextField())).iterator(chunk_size=20_000)
        coded = ((*row[:-1], codes.setdefault(row[-1], len(codes))) for row in found)
        table = np.fromiter(coded, [*plain, ("code", "i4")])
    else:
        table = np.fromiter(rows.values_list(*names, last).iterator(chunk_size=20_000), columns)
    return table[np.argsort(table[by])], [json.loads(text or "{}") for text in codes]


def _positions(ids: NDArray, wanted: NDArray) -> NDArray:
    order = np.argsort(ids)
    return order[np.searchsorted(ids[order], wanted).clip(max=len(ids) - 1)]
