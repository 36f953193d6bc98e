"""What the kinds `spans` and `boxes` share: a value is a list of labelled marks."""

import json
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from assignment.errors import InputError, unknown_name
from assignment.kinds.field import Cell
from assignment.kinds.kind import MOST_COUNTS, Habit, Kind, Stored
from assignment.kinds.label_inputs import entered_label, outline
from assignment.kinds.regions.habits import habits
from assignment.kinds.regions.marks import CONFIDENCE, LABEL, Marks
from assignment.kinds.regions.task import RegionsTask

MOST_MARKS = 5000
#: The longest JSON that is read as one value, in characters.
LONGEST = 400 * MOST_MARKS
#: The confidence from which a candidate that is not in the result is still reported.
DOUBTFUL = 0.1
_MOST_NAMED = 5
_NUMBERS, _NOT_NAMES = (int, float, np.integer, np.floating), (list, dict, type(None))
#: Each label that a filter lists also gets a share, which takes a pass over all the marks.
_MOST_LISTED = 40


class Regions(Kind):
    """A value is stored as a sorted list of marks. An empty list is the answer "nothing here".

    A mark is a list: the numbers that `keys` names, and its label's id. Two more may follow: the
    confidence of a result's object, or else 0, and the fingerprint of a span's words.
    """

    has_labels = has_habits = reads_question = True
    measure = audited_metric = "fscore"
    #: The names of a mark's numbers.
    keys: ClassVar[tuple[str, ...]]

    @abstractmethod
    def task(self) -> RegionsTask: ...

    @abstractmethod
    def place(self, numbers: list[Any]) -> list[Any]:
        """Return a mark's numbers as they are stored, or refuse them."""

    @abstractmethod
    def edges(self, mark: list[Any]) -> Sequence[float]:
        """Return a stored mark's edges, as the maths has them."""

    @abstractmethod
    def from_edges(self, edges: list[float]) -> list[Any]:
        """Return the stored numbers of the region that has these edges."""

    def columns(self) -> Mapping[str, bool]:
        return {self.field.options["column"]: True}

    def cell(self, question: Mapping[str, Cell]) -> Cell | None:
        """Return what the marks are made on, if it is known."""
        return question.get(self.field.options["column"])

    # Single values

    @classmethod
    def parse(cls, cell: str) -> list[Any]:
        if len(cell) > LONGEST:
            raise InputError(f"Give at most {MOST_MARKS} marks.")
        with suppress(ValueError, RecursionError):
            if _is_marks(listed := json.loads(cell)):
                return list(listed)
        raise InputError(cls._form())

    @classmethod
    def relabel(cls, public: Any, rename: Callable[[Any], Any]) -> list[Any]:
        names = {name: rename(name) for name in cls.labels_in([public])}
        marks = cls.parse(public) if isinstance(public, str) else public
        return [{**mark, "label": names[mark["label"]]} for mark in marks]

    @classmethod
    def labels_in(cls, values: Iterable[Any]) -> list[Any]:
        names: dict[Any, None] = {}
        for public in values:
            if not _is_marks(marks := cls.parse(public) if isinstance(public, str) else public):
                raise InputError(cls._form())
            names |= {mark["label"]: None for mark in marks}
        return list(names)

    def clean(self, public: Any) -> list[list[Any]]:
        """Keys that a mark has beyond its own, such as a result's `confidence`, are dropped."""
        return self._cleaned(public, self.find_label)

    def recheck(self, stored: Stored) -> None:
        self.check_labels(self.label_ids(stored))

    def public(self, stored: Stored) -> Any:
        if isinstance(stored, int):
            return self.field.labels.public[self.field.labels.number[stored]]
        return self._objects(stored, self.field.labels.public)

    def text(self, stored: Stored) -> str:
        """Return how many marks each label has, such as "Cat × 2, Dog"."""
        if isinstance(stored, int):
            return str(self.public(stored))
        names = [str(mark["label"]) for mark in self.public(stored)]
        counts = {name: names.count(name) for name in list(dict.fromkeys(names))[:_MOST_NAMED]}
        parts = [name if count == 1 else f"{name} × {count}" for name, count in counts.items()]
        parts += ["…"] * (sum(counts.values()) < len(names))
        return ", ".join(parts) or self.gettext("None")

    def numeric(self, stored: Stored) -> list[tuple[float, ...]]:
        number, at = self.field.labels.number, len(self.keys)
        return [
            (*self.edges(mark), number[mark[at]], *(*mark[at + 1 :], 0, 0)[:2])
            for mark in stored
            if mark[at] in number
        ]

    def label_ids(self, stored: Stored) -> Iterable[int]:
        return {mark[len(self.keys)] for mark in stored}

    # The widget has one entry: the public form as JSON, with each label's id in place of its name.

    def entries(self, stored: Stored) -> list[str]:
        return [json.dumps(self._objects(stored, self.field.labels.ids), separators=(",", ":"))]

    def from_entries(self, entries: list[str]) -> list[list[Any]]:
        def find(label: Any) -> int:
            is_id = type(label) is int
            return entered_label(self, str(label)) if is_id else self.find_label(label)

        return self._cleaned(entries[-1], find)

    # Results

    def result(self, row: Any) -> list[list[Any]]:
        """Objects that have no confidence were given by the requester, and are sure."""
        ids = self.field.labels.ids
        return sorted(
            [*self.from_edges(mark[:LABEL]), ids[int(mark[LABEL])], _rounded(mark[CONFIDENCE])]
            for mark in row.tolist()
        )

    def details(self, beliefs: Any, row: int) -> dict[str, Any]:
        """Return the candidates that were left out of the result, and yet may well be objects."""
        chosen = {tuple(mark[:CONFIDENCE]) for mark in beliefs.result[row].tolist()}
        doubtful = [
            mark
            for mark in beliefs.label[row].tolist()
            if mark[CONFIDENCE] >= DOUBTFUL and tuple(mark[:CONFIDENCE]) not in chosen
        ]
        return {"doubtful": self.public(self.result(np.array(doubtful)))}

    def habits(self, model: Any, worker: int) -> list[Habit]:
        return habits(model, worker, self.label_names())

    # In filters and charts, a label's id stands for the values that have a mark with that label.

    def read_filter(self, text: str) -> Stored:
        is_value = text.startswith("[") and text not in self.label_names()
        return self.read(text) if is_value else self.find_label(text)

    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        if wanted and not isinstance(wanted, int):
            return super().matches(table, wanted)
        marks, labels = Marks.of(table, self.task().axes), self.field.labels
        if wanted == []:
            return np.bincount(marks.row, minlength=len(table)) == 0
        is_under = labels.tree.covers(labels.number[wanted], marks.label)
        return np.bincount(marks.row[is_under], minlength=len(table)) > 0

    def filters(self) -> list[tuple[Stored, str]]:
        labels = self.field.labels
        return [*(outline(labels) if len(labels.ids) <= _MOST_LISTED else ()), ([], "None")]

    def counts(self, table: NDArray[Any]) -> list[tuple[Stored, int]]:
        """Return how many rows have each label, and how many have no mark."""
        marks, ids = Marks.of(table, self.task().axes), self.field.labels.ids
        counts = np.bincount(np.unique(marks.row * len(ids) + marks.label) % len(ids))
        commonest = np.argsort(-counts, kind="stable")[: MOST_COUNTS - 1]
        found: list[tuple[Stored, int]] = [
            (ids[number], int(counts[number])) for number in commonest
        ]
        found.append(([], int(self.matches(table, []).sum())))
        return [pair for pair in found if pair[1]]

    def score(self, beliefs: Any, truth: Sequence[Any], measure: str) -> float | None:
        """A true label that nobody gave is not among the labels. It counts as missed."""
        if measure != self.measure:
            raise unknown_name("metric", measure, [self.measure])
        task, number = self.task(), {name: at for at, name in enumerate(self.label_names())}
        values = [self._marks(each, lambda name: number.get(name, len(number))) for each in truth]
        rows = [[(*self.edges(mark), mark[-1], 0, 0) for mark in value] for value in values]
        return task.score(beliefs, task.table(rows))

    def distribution(self, beliefs: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Return, for each label, the confidence of the result's surest object that has it."""
        n, width = len(beliefs), max(map(len, beliefs.result), default=0)
        width = max(min(width, len(self.label_names())), 1)
        label, probability = np.tile(np.arange(width), (n, 1)), np.zeros((n, width))
        for row, objects in enumerate(beliefs.result):
            ranked = sorted(objects.tolist(), key=lambda mark: mark[CONFIDENCE])
            surest = dict.fromkeys(range(width), 0.0)
            surest |= {int(mark[LABEL]): mark[CONFIDENCE] for mark in ranked}
            label[row] = sorted(surest, key=surest.__getitem__, reverse=True)[:width]
            probability[row] = [surest[each] for each in label[row]]
        return label, probability, np.zeros(n)

    def _cleaned(self, public: Any, find: Callable[[Any], int]) -> list[list[Any]]:
        marks = self._marks(public, find)
        self.recheck(marks)
        return marks

    def _marks(self, public: Any, find: Callable[[Any], int]) -> list[list[Any]]:
        """Return the marks in order, each of them once, with the label that `find` gives."""
        if isinstance(public, str):
            try:
                public = self.parse(public)
            except InputError as error:
                raise self.refusal(str(error)) from None
        if isinstance(public, list | tuple) and len(public) > MOST_MARKS:
            message = self.gettext("Give at most %(number)s marks.")
            raise self.refusal(message % {"number": MOST_MARKS})
        if not _is_marks(public):
            raise self.refusal(self._form())
        ids = {name: find(name) for name in dict.fromkeys(mark["label"] for mark in public)}
        marks = {(*self.place(list(map(x.get, self.keys))), ids[x["label"]]) for x in public}
        return list(map(list, sorted(marks)))

    def _objects(self, stored: Stored, labels: Sequence[Any]) -> list[dict[str, Any]]:
        keys, number = (*self.keys, "label", "confidence"), self.field.labels.number
        objects = [dict(zip(keys, mark, strict=False)) for mark in stored]
        for each in objects:
            each["label"] = labels[number[each["label"]]]
            if each.get("confidence") == 0:
                del each["confidence"]
        return objects

    @classmethod
    def _form(cls) -> str:
        return f"Give a JSON list of objects with {', '.join(cls.keys)} and label, or [] for none."


def _rounded(confidence: float) -> float:
    return max(round(confidence, 4), 0.0001) if confidence else 1.0


def _is_marks(value: Any) -> bool:
    """Return whether it is a list of objects that each have a label."""
    return isinstance(value, list | tuple) and all(
        isinstance(mark, dict) and not isinstance(mark.get("label"), _NOT_NAMES) for mark in value
    )


def is_number(value: Any) -> bool:
    return isinstance(value, _NUMBERS) and type(value) is not bool
