"""The one table reader: CSV, TSV, xlsx, JSON and JSON Lines all become rows of text."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, Protocol

from crowdplatform.exchange.readers import columns, label_studio, limits
from crowdplatform.exchange.readers.cells import quoted
from crowdplatform.exchange.readers.delimited import DelimitedGrid
from crowdplatform.exchange.readers.flatten import as_cell, flatten
from crowdplatform.exchange.readers.header import SAMPLE_ROWS, extent, find_header, is_content
from crowdplatform.exchange.readers.records import read_records
from crowdplatform.exchange.readers.source import Source, Text

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", *JSON_SUFFIXES}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')

Row = dict[str, str]


class Grid(Protocol):
    """Rows of cells, before anything is known about a header."""

    length: int

    def __iter__(self) -> Iterator[list[str]]: ...


class Table(ABC):
    """Named columns of text. It can be read many times, and never holds more than a few rows."""

    source: Source
    columns: list[str]
    #: About how many rows there are, to tell progress by.
    length: int

    @abstractmethod
    def __iter__(self) -> Iterator[tuple[int, Row]]:
        """Each row that is not empty, with the number that a spreadsheet would give it."""

    @cached_property
    def sample(self) -> list[Row]:
        return [row for _, row in islice(self, SAMPLE_ROWS)]

    def find(self, names: Sequence[str]) -> str | None:
        return columns.find(self.columns, names)

    def require(self, names: Sequence[str], wanted: str) -> str:
        if found := self.find(names):
            return found
        present = ", ".join(map(quoted, self.columns[:20]))
        raise self.source.fault(f"No column is called {wanted}. The columns are {present}.")

    def _check_width(self, width: int) -> None:
        if width > limits.COLUMNS:
            raise self.source.fault(f"There are more than {limits.COLUMNS:,} columns.")

    def _check_length(self, length: int) -> None:
        if length > limits.ROWS:
            raise self.source.fault(f"There are more than {limits.ROWS:,} rows. Split the file.")


def read_table(source: Source) -> Table:
    source.check_size(limits.TABLE_BYTES)
    if is_workbook(source):
        return GridTable(source, sheet(source))
    text = Text(source)
    return RecordTable(text) if is_json(text) else GridTable(source, DelimitedGrid(text))


def sheet(source: Source) -> Grid:
    # Importing openpyxl takes as long as reading a large CSV, so it waits until it is needed.
    from crowdplatform.exchange.readers.workbook import WorkbookGrid

    return WorkbookGrid(source)


def is_json(text: Text) -> bool:
    return text.source.suffix in JSON_SUFFIXES or bool(_JSON_START.match(text.head(1000)))


def is_workbook(source: Source) -> bool:
    """Whether this is a spreadsheet program's own format, readable or not."""
    return source.head(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class GridTable(Table):
    """A CSV file or a sheet. `header` is the index of its header, where the caller knows it."""

    def __init__(self, source: Source, grid: Grid, header: int | None = None) -> None:
        self.source = source
        self.grid, self.length = grid, grid.length
        top = list(islice(grid, SAMPLE_ROWS))
        if not any(map(any, top)):
            raise source.fault("The file is empty.")
        at = find_header(top) if header is None else header
        self.header, self.header_row = top[at], at + 1
        if max(map(extent, top)) == 1 and is_content(self.header[0]):
            self.header, self.header_row = ["text"], at
        self._check_width(extent(self.header))
        self.names = self._names(top[self.header_row :])
        self.columns = [name for name in self.names if name]

    def _names(self, body: list[list[str]]) -> list[str]:
        """A name for each position, or "" where there is neither a name nor a value."""
        names, seen = [], set()
        for at, name in enumerate(self.header):
            if not name and any(any(row[at : at + 1]) for row in body):
                name = f"column {at + 1}"
            if name and name.casefold() in seen:
                raise self.source.fault(f"Two columns are called {quoted(name)}.", self.header_row)
            seen.add(name.casefold())
            names.append(name)
        return names[: extent(names)]

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        names, width, gaps = self.names, len(self.names), "" in self.names
        for number, cells in islice(enumerate(self.grid, 1), self.header_row, None):
            # Files that were joined end to end repeat their header.
            if not any(cells) or (width > 1 and cells == self.header):
                continue
            self._check_length(number - self.header_row)
            if len(cells) != width or gaps:
                cells = self._fitted(number, cells)
            row = dict(zip(names, cells, strict=True))
            if gaps:
                del row[""]
            yield number, row

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        width = len(self.names)
        for at, cell in enumerate(cells):
            if cell and not (at < width and self.names[at]):
                raise self.source.fault(
                    f"{quoted(cell)} is in column {at + 1}, which has no name. Name the column, "
                    "or put quotes around a text or number that contains the separator.",
                    number,
                )
        return cells[:width] + [""] * (width - len(cells))


class RecordTable(Table):
    """JSON, whose columns are the keys of all its records. A record's row is its position."""

    def __init__(self, text: Text) -> None:
        self.source = text.source
        self.text = text
        self.blank: Row = {}
        for number, row in self._rows():
            self.length = number
            if not row.keys() <= self.blank.keys():
                self.blank.update(dict.fromkeys(row, ""))
                self._check_width(len(self.blank))
        if not self.blank:
            raise self.source.fault("The file is empty.")
        self.columns = list(self.blank)

    def __iter__(self) -> Iterator[tuple[int, Row]]:
        return ((number, self.blank | row) for number, row in self._rows() if any(row.values()))

    def _rows(self) -> Iterator[tuple[int, Row]]:
        for number, record in enumerate(read_records(self.text), 1):
            self._check_length(number)
            try:
                rows = list(_record_rows(record))
            except RecursionError as error:
                raise self.source.fault("The record is nested too deeply.", number) from error
            for row in rows:
                if max(map(len, row.values()), default=0) > limits.CELL_CHARACTERS:
                    raise self.source.fault(
                        f"A value is longer than {limits.CELL_CHARACTERS:,} characters.", number
                    )
                yield number, row


def _record_rows(record: Any) -> Iterable[Row]:
    if not isinstance(record, dict):
        return [{"text": as_cell(record)}]
    return label_studio.task_rows(record) if label_studio.is_task(record) else [flatten(record)]
