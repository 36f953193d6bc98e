"""Many rows, held by column. A column lists each distinct cell once, so a rule that is written
for one cell runs once for each distinct value rather than once a row.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from crowdplatform.exchange.readers.uploads.source import BadRow


class Column(NamedTuple):
    #: Each is in use, and they come in the order of their first rows.
    values: list[Any]
    #: (rows,) places in `values`.
    codes: NDArray

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "Column":
        places: dict[Any, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(places.__getitem__, cells), np.int32)
        return cls(list(places), codes)

    @classmethod
    def coded(cls, codes: NDArray, value: Callable[[NDArray], list[Any]]) -> "Column":
        """Make a column from a code for each row.

        Rows with equal codes are equal. `value` gives the cells of the rows that it is given.
        """
        _, first, codes = np.unique(codes, return_index=True, return_inverse=True)
        order = np.argsort(first)
        return cls(value(first[order]), np.argsort(order).astype(np.int32)[codes])

    @classmethod
    def stacked(cls, parts: Sequence["Column"]) -> "Column":
        whole = cls.of(chain.from_iterable(part.values for part in parts))
        own = np.split(whole.codes, np.cumsum([len(part.values) for part in parts]))
        codes = [places[part.codes] for places, part in zip(own, parts, strict=False)]
        return cls(whole.values, np.concatenate([whole.codes[:0], *codes]))

    def cells(self, rows: NDArray | slice = slice(None)) -> list[Any]:
        return list(map(self.values.__getitem__, self.codes[rows].tolist()))

    def map(self, rule: Callable[[Any], Any]) -> "Column":
        values, codes = Column.of(map(rule, self.values))
        return Column(values, self.codes if len(values) == len(codes) else codes[self.codes])

    def where(self, test: Callable[[Any], object] = bool) -> NDArray:
        return np.fromiter(map(test, self.values), bool)[self.codes]


class Frame:
    """Some columns of a table. A column that it lacks reads as blank.

    `rows` are the numbers that a spreadsheet would give its rows.
    """

    def __init__(self, rows: NDArray, columns: Mapping[str, Column]) -> None:
        self.rows, self.columns = rows, dict(columns)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, name: str | Column) -> Column:
        if isinstance(name, Column):
            return name
        return self.columns.get(name) or Column([""][: len(self)], np.broadcast_to(0, len(self)))

    def key(self, *names: str | Column) -> NDArray:
        """Return (rows,) numbers that are equal where the rows are equal in these columns."""
        key, size = np.zeros(len(self), np.int64), 1
        for values, codes in map(self.__getitem__, names):
            if size * len(values) > 2**62:
                key, size = np.unique(key, return_inverse=True)[1], len(self)
            key, size = key * len(values) + codes, size * len(values)
        return key

    def distinct(self, *names: str) -> int:
        return int(np.count_nonzero(np.diff(np.sort(self.key(*names)), prepend=-1)))

    def apply(self, rule: Callable[..., Any], *names: str | Column) -> Column:
        """Return the rule's result for each row's cells in these columns.

        If the rule raises `ValueError`, that is reported as a fault of the first row with those
        cells.
        """
        varying = [self[name] for name in names if len(self[name].values) > 1] or [self[""]]
        codes = varying[0].codes if len(varying) == 1 else Column.coded(self.key(*names), list)[1]
        first = np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=-1))

        def checked(given: tuple[Any, ...]) -> Any:
            try:
                return rule(*given[1:])
            except ValueError as error:
                raise BadRow(getattr(error, "problem", str(error)), int(given[0])) from None

        rows = zip(self.rows[first], *(self[name].cells(first) for name in names), strict=True)
        return Column(list(rows), codes).map(checked)

    def take(self, kept: NDArray) -> "Frame":
        """Return the rows where `kept` is true."""
        if kept.all():
            return self
        left = {name: Column(each.values, each.codes[kept]) for name, each in self.columns.items()}
        return Frame(self.rows[kept], {n: Column.coded(c.codes, c.cells) for n, c in left.items()})
