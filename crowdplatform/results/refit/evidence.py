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
from crowdplatform.projects.models.questions import Decision

_QUESTION = [
    ("id", "i8"),
    ("number", "i4"),
    ("role", "U9"),
    ("is_open", "?"),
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
    #: Whether any field is gold. `decided` tells which.
    is_gold: NDArray
    is_withdrawn: NDArray
    is_settled: NDArray
    #: Every answer, in time order. Its `label` is a position in `values`, and its `known` one in
    #: `known_values`.
    everything: Answers
    values: list[Values]
    known_values: list[Values]
    #: By row, for each question that has known values: its decisions by field key.
    decisions: dict[int, dict[str, Decision]]
    #: For each answer: its id; whether its worker is left out.
    ids: NDArray
    is_left_out: NDArray
    #: Whether it was given with a model's suggestion in view.
    is_aided: NDArray
    #: By answer's id, `Answer.confidences` where there are any.
    confidences: dict[int, dict[str, float | None]]

    @classmethod
    def of_project(cls, project: Project) -> Self:
        """Load all of the project as it stood when `project` was read, whatever has come since."""
        return cls._load(project, Question.objects.numbered(project), Answer.objects.of(project))

    @classmethod
    def of_questions(cls, project: Project, questions: QuerySet[Question]) -> Self:
        return cls._load(project, questions, Answer.objects.to(project, questions))

    @classmethod
    def _load(cls, project: Project, questions: QuerySet, answers: QuerySet) -> Self:
        question, known_values = _read(questions, _QUESTION, by="number")
        with_own = answers.filter(confidences__isnull=False).values_list("pk", "confidences")
        confidences = dict(with_own) if project.last_batch and len(project.fields) > 1 else {}
        answers = answers.annotate(is_aided=Q(suggestion__isnull=False))
        answer, values = _read(answers, _ANSWER, by="id")
        if project.arm:  # Its answers are limited by its purchases, and nothing settles for it.
            question["settlement"] = np.nan
        else:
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
            is_open=question["is_open"],
            is_withdrawn=question["role"] == Question.Role.WITHDRAWN.value,
            is_gold=question["role"] == Question.Role.GOLD.value,
            is_settled=~np.isnan(question["settlement"]),
            everything=everything,
            values=values,
            known_values=known_values,
            ids=answer["id"],
            is_left_out=worker["left_out"][everything.worker],
            decisions=_decisions(questions, question["number"]) if any(known_values) else {},
            is_aided=answer["is_aided"],
            confidences=confidences,
        )

    @cached_property
    def counted(self) -> Answers:
        """The answers that count: `everything`, without those that are left out."""
        dropped = self.is_left_out
        return self.everything.take(~dropped) if dropped.any() else self.everything

    @cached_property
    def count(self) -> NDArray:
        """Each question's answers by people who are not left out, which is what r_min and r_max
        count.
        """
        return self.counted.count

    def decided(self, key: str) -> NDArray:
        """Return each question's `Decision` on one field, as records. Without one, all is zero."""
        found = np.zeros(len(self.numbers), [("gold", "?"), ("after", "i8"), ("seen", "?")])
        for row, by_field in self.decisions.items():
            if decision := by_field.get(key):
                found[row] = decision["gold"], decision["after"], decision["seen"]
        return found

    def confidence(self, key: str) -> NDArray:
        """Return each answer's confidence in its value for one field, or NaN."""
        own = {pk: each[key] for pk, each in self.confidences.items() if key in each}
        if not own:
            return self.everything.confidence
        found, rows = self.everything.confidence.copy(), np.isin(self.ids, list(own))
        found[rows] = np.array([own[pk] for pk in self.ids[rows].tolist()], float)
        return found

    def with_room(self, r_max: int | None) -> NDArray:
        undecided = self.is_open & ~self.is_settled
        return undecided if r_max is None else undecided & (self.count < r_max)


def _read(rows: QuerySet, columns: list[tuple[str, str]], by: str) -> tuple[NDArray, list[Values]]:
    """Return the rows as a sorted structured array, in which NULL is NaN.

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


def _decisions(questions: QuerySet, numbers: NDArray) -> dict[int, dict[str, Decision]]:
    """Open gold that was shown as a lesson is asked of workers who know it, so it marks nobody."""
    decided, found = questions.filter(known__isnull=False), {}
    for number, made, *both in decided.values_list(
        "number", "decisions", "is_open", "lesson__revealed"
    ):
        taught = Decision(gold=False, after=np.iinfo(np.int64).max, seen=True)
        found[number] = dict.fromkeys(made, taught) if all(both) else made
    rows = np.flatnonzero(np.isin(numbers, list(found)))
    return {row: found[int(numbers[row])] for row in rows.tolist()}


def _positions(ids: NDArray, wanted: NDArray) -> NDArray:
    order = np.argsort(ids)
    return order[np.searchsorted(ids[order], wanted).clip(max=len(ids) - 1)]
