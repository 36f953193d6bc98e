"""The records to match, and their cells without the differences that never matter."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from assignment.arrays import Bools, Ints
from assignment.errors import InputError

#: Characters read of each cell.
LONGEST_CELL = 1_000
# The accents of Latin, Greek and Cyrillic, and the optional vowels of Hebrew and Arabic.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0655\u0640]")


class _Spelling(dict[int, str | None]):
    """A table for `str.translate` that drops punctuation, and writes all digits as 0 to 9."""

    def __missing__(self, point: int) -> str | None:
        character = chr(point)
        if character.isdecimal():
            self[point] = str(int(character))
        elif character.isspace() or character in ",;|()[]@":
            self[point] = " "
        elif unicodedata.category(character)[0] in "LMN" and not _OPTIONAL_MARKS.match(character):
            self[point] = character
        else:
            self[point] = None
        return self[point]


_SPELLING = _Spelling()


def folded(cell: str) -> str:
    """Return the cell's words without case, accents or punctuation: "Café K-9" is "cafe k9"."""
    plain = unicodedata.normalize("NFKD", cell[:LONGEST_CELL]).casefold()
    return " ".join(plain.translate(_SPELLING).split())


class Column(NamedTuple):
    """One column of all the records. Work is done once for each distinct cell."""

    cells: list[str]  # as they were written; the first is the blank
    texts: list[str]  # the same, folded
    codes: Ints  # (records,) each record's place in those lists

    @classmethod
    def of(cls, cells: Sequence[Any]) -> Self:
        places: dict[str, int] = {"": 0}
        # NaN, a data frame's blank, is the one value that is unequal to itself.
        written = ("" if cell is None or cell != cell else str(cell) for cell in cells)
        codes = np.fromiter((places.setdefault(x, len(places)) for x in written), np.int32)
        texts = list(map(folded, places))
        has_text = np.fromiter(map(bool, texts), bool)
        return cls(list(places), texts, codes * has_text[codes])


@dataclass(frozen=True, eq=False)
class Records:
    """The rows of one table, or of two, numbered from 0. An empty row matches nothing.

    `is_right` marks the rows of the second table, where there is one. `one_each` promises that a
    record has at most one match. Without that promise, the data shows how far it holds.
    """

    rows: Sequence[Mapping[str, Any]]
    is_right: Sequence[bool] | Bools | None = None
    one_each: bool = False

    def __post_init__(self) -> None:
        if self.is_right is not None and len(self.is_right) != len(self.rows):
            raise InputError("`is_right` needs one entry for each record.")

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_between(self) -> bool:
        return self.is_right is not None

    @cached_property
    def side(self) -> Bools:
        """The (records,) array of `is_right`, which is all False for one table."""
        return np.zeros(len(self), bool) if self.is_right is None else np.array(self.is_right, bool)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """The columns that are not wholly blank, by name."""
        names = dict.fromkeys(name for row in self.rows for name in row)
        columns = {name: Column.of([row.get(name) for row in self.rows]) for name in names}
        return {name: column for name, column in columns.items() if column.codes.any()}

    @property
    def is_filled(self) -> Bools:
        """For each record, whether it has anything to compare."""
        return np.any([each.codes for each in self.columns.values()] or [self.side * 0], axis=0)

    @cached_property
    def characters(self) -> int:
        """The length of all the records' folded cells."""
        lengths = (np.fromiter(map(len, x.texts), int)[x.codes] for x in self.columns.values())
        return int(sum(each.sum() for each in lengths))

    def column(self, left: str, right: str) -> Column:
        """Return the column that has one name in the first table, and another in the second."""
        a, b = self.columns[left], self.columns[right]
        if a is b:
            return a
        codes = np.where(self.side, (b.codes + len(a.cells)) * (b.codes > 0), a.codes)
        return Column(a.cells + b.cells, a.texts + b.texts, codes)
