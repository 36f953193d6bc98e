"""Rows of cells, as CSV files and sheets have them, made into a table."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Protocol

import numpy as np

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.mapping.columns import count_familiar
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.tables.delimited import DelimitedGrid
from crowdplatform.exchange.readers.tables.frames import Frame
from crowdplatform.exchange.readers.tables.sniffing import (
    SAMPLE_ROWS,
    extent,
    find_header,
    is_header,
)
from crowdplatform.exchange.readers.tables.table import (
    Format,
    NumberedRows,
    Table,
    check_size,
    first_rows,
)
from crowdplatform.exchange.readers.uploads.source import Source

#: From this many rows, importing Arrow pays.
MANY_ROWS = 20_000


class Grid(Protocol):
    """Rows of cells, before anything is known about a header."""

    length: int
    notes: list[str]

    def __iter__(self) -> Iterator[list[str]]: ...


class GridTable(Table):
    """A table that is read from a grid of cells.

    `start` is the index of the table's first row. Both it and `has_header` can be guessed. `hidden`
    are the places of the columns that a spreadsheet hides.
    """

    def __init__(
        self,
        source: Source,
        grid: Grid,
        start: int | None = None,
        has_header: bool | None = None,
        hidden: Collection[int] = (),
    ) -> None:
        self.source, self.grid = source, grid
        top = list(first_rows(grid, SAMPLE_ROWS, iter))
        if not any(map(any, top)):
            raise source.fault("The file is empty.")
        at = find_header(top) if start is None else start
        self.is_header_sure = has_header is None and count_familiar(top[at]) > 1
        if has_header is None:
            has_header = is_header(top[at], top[at + 1 :])
        self.has_header = has_header
        if has_header:
            self._header, self._skipped = top[at], at + 1
        else:
            # Without a header, only an empty row sets a title apart from the first short rows.
            self._skipped = next((n for n in range(at, 0, -1) if not any(top[n - 1])), 0)
            width = max(map(extent, top))
            self._header = ["text"] if width == 1 else [f"column {n + 1}" for n in range(width)]
        check_size(source, grid.length - self._skipped, extent(self._header))
        self._names, self.length, self.notes = self._name_positions(), grid.length, list(grid.notes)
        self.columns = [name for name in self._names if name]
        self.format = Format(hidden=[n for at, n in enumerate(self._names) if at in hidden])
        if title_rows := sum(map(any, top[: self._skipped])) - has_header:
            self.notes.append(f"Rows above the table, left out as its title: {title_rows}.")
        if not has_header:
            self.notes.append("There is no header, so the first row is read like the others.")

    def gather(self, names: Iterable[str], most: int = limits.ROWS) -> Frame:
        names, grid = list(dict.fromkeys(filter(None, names))), self.grid
        if isinstance(grid, DelimitedGrid) and grid.is_regular and self.length >= MANY_ROWS:
            with suppress(ValueError, IndexError):  # Row by row, a ragged one is mended or named.
                frame = grid.frame(self._skipped, self._names, names, most)
                is_filled = np.any([frame[name].where() for name in names], axis=0)
                is_header = np.all([frame[name].where(name.__eq__) for name in names], axis=0)
                return frame.take(is_filled & ~is_header)
        return super().gather(names, most)

    def _name_positions(self) -> list[str]:
        """Return a name for each position, or "" where there is neither a name nor a value."""
        names = list(self._header)
        unnamed = {at for at, name in enumerate(names) if not name}
        for cells in islice(self.grid, self._skipped, None) if unnamed else ():
            for at in [at for at in unnamed if any(cells[at : at + 1])]:
                names[at] = f"column {at + 1}"
                unnamed.remove(at)
            if not unnamed:
                break
        seen = set()
        for name in filter(None, names):
            if name.casefold() in seen:
                raise self.source.fault(f"Two columns are called {quoted(name)}.", self._skipped)
            seen.add(name.casefold())
        check_size(self.source, 0, extent(names))
        return names[: extent(names)]

    def __iter__(self) -> NumberedRows:
        names, width, gaps = self._names, len(self._names), "" in self._names
        for number, cells in islice(enumerate(self.grid, 1), self._skipped, None):
            # Files that were joined end to end repeat their header.
            if not any(cells) or (width > 1 and cells == self._header):
                continue
            check_size(self.source, number - self._skipped)
            if len(cells) != width:
                cells = self._fitted(number, cells)
            row = dict(zip(names, cells, strict=True))
            if gaps:
                del row[""]
            yield number, row

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        width = len(self._names)
        if (last := extent(cells)) > width:
            raise self.source.fault(
                f"{quoted(cells[last - 1])} is in column {last}, which has no name. Name the "
                "column, or put quotes around a text or number that contains the separator.",
                number,
            )
        return cells[:width] + [""] * (width - len(cells))
