"""The facts as the arrays that `assignment` works on."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from numpy.typing import NDArray

from assignment import Answers
from assignment.arrays import Arrays
from crowdplatform import sql
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Answer, Project, Question, Worker
from crowdplatform.projects.models.answers import AnswerQuerySet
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
#: Most questions are like this, and so a refit that has met them need not read them again.
_IS_ORDINARY = Q(role=Question.Role.OPEN, settlement=None, known__isnull=True)
_ORDINARY = (0, 0, Question.Role.OPEN.value, True, np.nan, 0)


class Loaded(NamedTuple):
    """What an earlier refit read of a project that has only been added to since."""

    last_answer: int
    last_batch: int
    last_imported: int
    question_ids: NDArray
    #: The columns `id`, `confidence` and `is_aided`, and as positions `question`, `worker`, `code`.
    answers: Arrays
    values: list[str]


@dataclass(frozen=True)
class Evidence:
    """Some questions, renumbered from 0 in the order of their numbers, and their answers."""

    questions: QuerySet[Question]
    question_ids: NDArray
    numbers: NDArray
    is_open: NDArray
    #: Whether any field is gold. `decided` tells which.
    is_gold: NDArray
    is_withdrawn: NDArray
    is_settled: NDArray
    #: Every answer, in time order. Its `label` is a position in `values`, and its `known` one in
    #: `known_values`.
    everything: Answers
    #: Each distinct `Answer.values`, as JSON. `value_tables` parses them.
    values: list[str]
    known_values: list[Values]
    #: By row, for each question that has known values: its decisions by field key.
    decisions: dict[int, dict[str, Decision]]
    #: For each answer: its id; whether its worker is left out.
    ids: NDArray
    is_left_out: NDArray
    #: The highest id of an imported answer. Imports run one at a time, so a later one's are higher.
    last_imported: int
    #: Whether it was given with a model's suggestion in view.
    is_aided: NDArray
    #: By answer's id, `Answer.confidences` where there are any.
    confidences: dict[int, dict[str, float | None]]
    #: As `Project.needed_keys`.
    needed_keys: frozenset[str]

    @classmethod
    def of_project(cls, project: Project, earlier: Loaded | None = None) -> Self:
        """Load all of the project as it stood when `project` was read, whatever has come since."""
        questions, answers = Question.objects.numbered(project), Answer.objects.of(project)
        return cls._load(project, questions, answers, earlier)

    @classmethod
    def of_questions(cls, project: Project, questions: QuerySet[Question]) -> Self:
        return cls._load(project, questions, Answer.objects.to(project, questions))

    @classmethod
    def _load(
        cls,
        project: Project,
        questions: QuerySet,
        answers: AnswerQuerySet,
        earlier: Loaded | None = None,
    ) -> Self:
        question, known = _read_questions(project, questions, earlier)
        known_values = [json.loads(text) for text in known]
        with_own: Any = answers.filter(confidences__isnull=False).values_list("pk", "confidences")
        confidences = dict(with_own) if project.last_batch and len(project.fields) > 1 else {}
        new = _since(earlier, project, answers) if earlier else answers
        new = new.annotate(is_aided=Q(suggestion__isnull=False))
        answer, values = _read(new, _ANSWER, earlier.values if earlier else ())
        if project.arm:  # Its answers are limited by its purchases, and nothing settles for it.
            question["settlement"] = np.nan
        else:
            answer = answer[~(answer["number"] > project.last_answer)]  # An imported one has NaN.
        imported = answer["id"][np.isnan(answer["number"])]
        # Read last, so that it has everyone who has answered.
        worker = np.sort(_read(project.workers.all(), _WORKER)[0], order="number")

        columns = {name: answer[name].copy() for name in ("id", "code", "confidence", "is_aided")}
        columns["question"] = _positions(question["id"], answer["question_id"])
        columns["worker"] = _positions(worker["id"], answer["worker_id"])
        if earlier:
            columns = {name: np.append(earlier.answers[name], new) for name, new in columns.items()}
        if (np.diff(columns["id"]) < 0).any():
            in_time = np.argsort(columns["id"], kind="stable")
            columns = {name: column[in_time] for name, column in columns.items()}
        everything = Answers(
            *(columns[name] for name in ("question", "worker", "code", "confidence")),
            n_questions=len(question),
            n_workers=len(worker),
            known=question["code"],
            machine=worker["kind"] == Worker.Kind.MODEL.value,
        )
        return cls(
            questions=questions,
            question_ids=question["id"],
            numbers=question["number"],
            is_open=question["is_open"],
            is_withdrawn=question["role"] == Question.Role.WITHDRAWN.value,
            is_gold=question["role"] == Question.Role.GOLD.value,
            is_settled=~np.isnan(question["settlement"]),
            everything=everything,
            values=values,
            known_values=known_values,
            ids=columns["id"],
            last_imported=int(imported.max(initial=earlier.last_imported if earlier else 0)),
            is_left_out=worker["left_out"][everything.worker],
            decisions=_decisions(questions, question["number"]) if any(known_values) else {},
            is_aided=columns["is_aided"],
            confidences=confidences,
            needed_keys=frozenset(project.needed_keys),
        )

    @cached_property
    def counted(self) -> Answers:
        """The answers that count: `everything`, without those that are left out."""
        dropped = self.is_left_out
        return self.everything.take(~dropped) if dropped.any() else self.everything

    @cached_property
    def count(self) -> NDArray:
        """Each question's complete answers by people who are not left out, which is what r_min and
        r_max count.
        """
        if needed := self.needed_keys:
            is_complete = [json.loads(each).keys() >= needed for each in self.values]
            if not all(is_complete):
                return self.counted.take(np.array(is_complete)[self.counted.label]).count
        return self.counted.count

    @property
    def all_values(self) -> list[str]:
        """The `values` and then the `known_values`, all as JSON."""
        return [*self.values, *map(json.dumps, self.known_values)]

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


def _read(
    rows: QuerySet, columns: list[tuple[str, str]], met: Sequence[str] = ()
) -> tuple[NDArray, list[str]]:
    """Return the rows as a structured array, in which NULL is NaN.

    A last column of JSON is read as `code`, a position in the list of the distinct texts that is
    also returned, and that begins with those already `met`. Most projects have few.
    """
    codes = {text: code for code, text in enumerate(met)}
    *plain, (last, kind) = columns
    names: list[Any] = [name for name, _ in plain]
    if kind != "json":
        return np.array(list(rows.values_list(*names, last)), columns), []
    parts = [np.empty(0, coded := [*plain, ("code", "i4")])]
    for chunk in sql.chunks(rows.values_list(*names, Cast(last, TextField())), 20_000):
        part = np.array(chunk, [*plain, ("code", object)])
        part["code"] = [codes.setdefault(text or "{}", len(codes)) for text in part["code"]]
        parts.append(part.astype(coded))
    return np.concatenate(parts), list(codes)


def _read_questions(
    project: Project, questions: QuerySet, earlier: Loaded | None
) -> tuple[NDArray, list[str]]:
    """Return what `_read` does, in the order of the questions' numbers."""
    if earlier:
        questions = questions.filter(~_IS_ORDINARY | Q(number__gte=len(earlier.question_ids)))
    read, known = _read(questions, _QUESTION, met=["{}"])
    if not earlier:
        return read.take(np.argsort(read["number"])), known
    every = np.array([_ORDINARY], read.dtype).repeat(project.question_count)
    every["id"][: len(earlier.question_ids)] = earlier.question_ids
    every["number"] = np.arange(len(every))
    every[read["number"]] = read
    return every, known


def _since(earlier: Loaded, project: Project, answers: QuerySet) -> QuerySet:
    given = answers.filter(number__gt=earlier.last_answer)
    if project.last_batch == earlier.last_batch:
        return given
    # The batch alone would do, but only the id has an index. With OR, SQLite would use neither.
    imported = answers.filter(pk__gt=earlier.last_imported, batch__gt=earlier.last_batch)
    return Answer.objects.filter(pk__in=given.values("pk").union(imported.values("pk"), all=True))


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
