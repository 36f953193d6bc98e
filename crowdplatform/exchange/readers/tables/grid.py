"""Rows of cells, as CSV files and sheets have them, made into a table."""

from collections.abc import Iterator
from itertools import islice
from typing import Protocol

from crowdplatform.exchange.readers.mapping.columns import count_familiar
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.tables.header import SAMPLE_ROWS, extent, find_header, is_header
from crowdplatform.exchange.readers.tables.table import (
    NumberedRows,
    Table,
    check_length,
    check_width,
    first_rows,
)
from crowdplatform.exchange.readers.uploads.source import Source


class Grid(Protocol):
    """Rows of cells, before anything is known about a header."""

    length: int

    @property
    def notes(self) -> list[str]: ...

    def __iter__(self) -> Iterator[list[str]]: ...


class GridTable(Table):
    """`start` is the index of the table's first row. Both it and `has_header` can be guessed."""

    def __init__(
        self, source: Source, grid: Grid, start: int | None = None, has_header: bool | None = None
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
        self._title_rows = sum(map(any, top[: self._skipped])) - has_header
        check_width(source, extent(self._header))
        check_length(source, grid.length - self._skipped)
        self._names = self._name_positions()

    @property
    def columns(self) -> list[str]:
        return [name for name in self._names if name]

    @property
    def length(self) -> int:
        return self.grid.length

    @property
    def notes(self) -> list[str]:
        notes = list(self.grid.notes)
        if self._title_rows:
            notes.append(f"Rows above the table, left out as its title: {self._title_rows}.")
        if not self.has_header:
            notes.append("There is no header, so the first row is read like the others.")
        return notes

    def _name_positions(self) -> list[str]:
        """A name for each position, or "" where there is neither a name nor a value."""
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
        check_width(self.source, extent(names))
        return names[: extent(names)]

    def __iter__(self) -> NumberedRows:
        names, width, gaps = self._names, len(self._names), "" in self._names
        for number, cells in islice(enumerate(self.grid, 1), self._skipped, None):
            # Files that were joined end to end repeat their header.
            if not any(cells) or (width > 1 and cells == self._header):
                continue
            check_length(self.source, number - self._skipped)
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
