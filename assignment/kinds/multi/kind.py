"""Any number of labels from a list or a taxonomy."""

import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignment.errors import InputError
from assignment.kinds.kind import MOST_COUNTS, Habit, Kind, Stored, likeliest
from assignment.kinds.label_inputs import entered_label, entries_under, label_entries, outline
from assignment.kinds.multi.model import MOST_TAGS, MultiTask
from assignment.kinds.schemas import Schema, label_of, listed
from assignment.task import Task, score
from assignment.tree import Tree

_NONE = "none"
#: How far beyond a typical worker one must be, in tags a question or as a share, for a badge.
_MARKED = 0.15


class Multi(Kind):
    """A value is stored as a sorted list of labels' ids. An empty list is the answer "none"."""

    title = "Tags"
    summary = "The worker ticks every label that applies, or says that none does."
    has_labels = has_habits = is_named = is_list = True
    rightness = "right in every tag"
    measure = "fscore"

    def task(self) -> MultiTask:
        return MultiTask(self.field.labels.tree)

    @classmethod
    def relabel(cls, public: Any, rename: Callable[[Any], Any]) -> list[Any]:
        return [rename(name) for name in _listed(public)]

    def clean(self, public: Any) -> list[int]:
        if isinstance(public, str) or not isinstance(public, Iterable):
            with suppress(InputError):  # It may be one label, even if it holds a separator.
                return [self.field.labels.find_id(public)]
        if isinstance(public, str):
            public = self.parse(public)
        if isinstance(public, Mapping) or not isinstance(public, Iterable):
            raise self.refusal("Give a list of labels, or an empty list for none.")
        self._check_size(names := list(public))
        return sorted(set(map(self.find_label, names)))

    @classmethod
    def parse(cls, cell: str) -> list[Any]:
        """A cell is a JSON list, or names parted by `;` or `|`."""
        with suppress(ValueError, RecursionError):
            if isinstance(listed := json.loads(cell), list):
                return listed
        return [name.strip() for name in re.split("[;|]", cell) if name.strip()]

    def read(self, text: str) -> list[int]:
        return self.clean(text)

    def recheck(self, stored: Stored) -> None:
        self._check_size(stored)
        self.check_labels(stored)

    def public(self, stored: Stored) -> list[str]:
        labels = self.field.labels
        return [labels.public[n] for n in sorted({labels.number[pk] for pk in stored})]

    def text(self, stored: Stored) -> str:
        return ", ".join(self.public(stored)) or "None"

    def typed(self, stored: Stored) -> str:
        names = self.public(stored)
        return names[0] if len(names) == 1 else json.dumps(names)

    def numeric(self, stored: Stored) -> list[int]:
        number = self.field.labels.number
        return [number[pk] for pk in stored if pk in number]

    def label_ids(self, stored: Stored) -> Iterable[int]:
        return stored

    def entries(self, stored: Stored) -> list[str]:
        return label_entries(self.field.labels, stored) or [_NONE]

    def from_entries(self, entries: list[str]) -> list[int]:
        if _NONE in entries:
            if len(entries) > 1:
                raise self.refusal(self.gettext("Tick either some labels or “None”."))
            return []
        tags = sorted({entered_label(self, entry) for entry in entries})
        self._check_size(tags)
        return tags

    def condition(self, wanted: Stored) -> dict[str, Any]:
        groups = [entries_under(self.field.labels, pk) for pk in wanted]
        return {"one_of_each": groups or [[_NONE]]}

    def schema(self) -> Schema:
        return {"type": "array", "items": label_of(self.field.labels)}

    def wanted(self) -> str:
        names = listed(self.field.labels)
        return f"A list of every label that applies, or [] if none does: {names}."

    def result(self, row: Any) -> list[int]:
        return sorted(self.field.labels.ids[number] for number in row[row >= 0])

    def details(self, beliefs: Any, row: int) -> dict[str, Any]:
        return {"distribution": likeliest(self.label_names(), beliefs, row, MOST_TAGS)}

    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        tree, is_ticked = self.field.labels.tree, table >= 0
        if not (numbers := self.numeric(wanted)):
            return np.asarray(~is_ticked.any(axis=1))
        found = [(is_ticked & tree.covers(number, table)).any(axis=1) for number in numbers]
        return np.asarray(np.all(found, axis=0))

    def filters(self) -> list[tuple[Stored, str]]:
        return [*(([pk], path) for pk, path in outline(self.field.labels)), ([], "None")]

    def habits(self, model: Any, worker: int) -> list[Habit]:
        (extra, missed), (usual_extra, usual_missed) = model.slips(worker), model.slips(-1)
        return [
            Habit(
                "Extra tags",
                f"In 100 questions they tick about {100 * extra:,.0f} that do not apply. "
                f"A typical worker ticks {100 * usual_extra:,.0f}.",
                "Ticks too much" if extra - usual_extra >= _MARKED else "",
            ),
            Habit(
                "Missed tags",
                f"Of 100 that apply they miss about {100 * missed:.0f}. "
                f"A typical worker misses {100 * usual_missed:.0f}.",
                "Ticks too little" if missed - usual_missed >= _MARKED else "",
            ),
        ]

    def counts(self, table: NDArray[Any]) -> list[tuple[Stored, int]]:
        """Each label on its own, and none."""
        ids, counts = self.field.labels.ids, np.bincount(table[table >= 0])
        commonest = np.argsort(-counts, kind="stable")[: MOST_COUNTS - 1]
        tags = [([ids[number]], int(counts[number])) for number in commonest]
        return [pair for pair in [*tags, ([], int((table < 0).all(axis=1).sum()))] if pair[1]]

    def score(self, beliefs: Any, truth: Sequence[Any], measure: str) -> float | None:
        """With a target label, this is its F-score. Without, it is the sets' mean F-score.

        A true label that nobody gave is not among the labels. It counts as missed all the same.
        """
        task, names = self.task(), set(self.label_names())
        true = [set(_listed(each)) for each in truth]
        listed = task.table([self.numeric(self.clean(each & names)) for each in true])
        found, real = task.ticks(beliefs.result), task.ticks(listed)
        if (target := self.field.labels.number.get(self.field.target_label_id)) is not None:
            is_found, is_real = (ticks[:, [target]].toarray()[:, 0] for ticks in (found, real))
            return score(Task(Tree.flat(2), "fscore", 1, self.field.f_alpha), is_found, is_real)
        sizes = found.sum(axis=1) + real.sum(axis=1) + [len(each - names) for each in true]
        shared = (found * real).sum(axis=1)
        return fmean(
            2 * both / size if size else 1 for both, size in zip(shared, sizes, strict=True)
        )

    def distribution(self, beliefs: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        return beliefs.label, beliefs.probability, np.zeros(len(beliefs.label))

    def _check_size(self, tags: list[Any]) -> None:
        if len(tags) > MOST_TAGS:
            raise self.refusal(
                self.gettext("Give at most %(number)s labels.") % {"number": MOST_TAGS}
            )


def _listed(public: Any) -> list[Any]:
    """Return the names in a value. A lone name stands for a list of one."""
    return [public] if isinstance(public, str) or not isinstance(public, Iterable) else list(public)
