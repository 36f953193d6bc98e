import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from numpy.typing import NDArray

from assignment.kinds.multi.model import MOST_TAGS, MultiTask
from crowdplatform.projects.kinds.choice import (
    check_labels,
    entered_label,
    entries_under,
    find_label,
    label_entries,
    outline,
)
from crowdplatform.projects.kinds.kind import MOST_COUNTS, Habit, Kind, Stored, likeliest

_NONE = "none"
#: How far beyond a typical worker one must be, in tags a question or as a share, for a badge.
_MARKED = 0.15


class Multi(Kind):
    """Stored as a sorted list of labels' ids. An empty list is the answer "none"."""

    title = "Tags"
    summary = "The worker ticks every label that applies, or says that none does."
    has_labels = has_habits = is_list = True
    rightness = "right in every tag"

    def task(self) -> MultiTask:
        return MultiTask(self.field.labels.tree)

    def clean(self, public: Any) -> list[int]:
        labels = self.field.labels
        if isinstance(public, str):
            with suppress(ValidationError):  # A label's own name may hold a separator.
                return [find_label(labels, public)]
            public = split_tags(public)
        if not isinstance(public, list):
            raise ValidationError("Give a list of labels, or an empty list for none.")
        self._check_size(public)
        return sorted({find_label(labels, name) for name in public})

    def recheck(self, stored: Stored) -> None:
        self._check_size(stored)
        check_labels(self.field.labels, stored)

    def public(self, stored: Stored) -> list[str]:
        labels = self.field.labels
        return [labels.names.shown[n] for n in sorted({labels.number[pk] for pk in stored})]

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
                raise ValidationError(_("Tick either some labels or “None”."))
            return []
        tags = sorted({entered_label(self.field.labels, entry) for entry in entries})
        self._check_size(tags)
        return tags

    def condition(self, wanted: Stored) -> dict[str, Any]:
        groups = [entries_under(self.field.labels, pk) for pk in wanted]
        return {"one_of_each": groups or [[_NONE]]}

    def result(self, row: Any) -> list[int]:
        return sorted(self.field.labels.ids[number] for number in row[row >= 0])

    def details(self, beliefs: Any, row: int) -> dict[str, Any]:
        return {"distribution": likeliest(self.label_names(), beliefs, row, MOST_TAGS)}

    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        ticks, numbers = self.task().ticks(table), sorted(set(self.numeric(wanted)))
        if not numbers:
            return ticks.sum(axis=1) == 0
        return ticks[:, numbers].sum(axis=1) == len(numbers)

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

    def label_names(self) -> Sequence[str]:
        return self.field.labels.names.shown

    def distribution(self, beliefs: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        return beliefs.label, beliefs.probability, np.zeros(len(beliefs.label))

    def _check_size(self, tags: list[Any]) -> None:
        if len(tags) > MOST_TAGS:
            raise ValidationError(_("Give at most %(number)s labels.") % {"number": MOST_TAGS})


def split_tags(cell: str) -> list[Any]:
    """A cell is a JSON list, or names parted by `;` or `|`."""
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(cell), list):
            return listed
    return [name.strip() for name in re.split("[;|]", cell) if name.strip()]
