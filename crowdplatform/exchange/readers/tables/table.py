"""A table: named columns of text, whatever file it came from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import islice
from typing import TypeVar

import numpy as np

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.tables.cells import listing, quoted
from crowdplatform.exchange.readers.tables.frames import Column, Frame
from crowdplatform.exchange.readers.uploads.source import BadFile, Source

Row = dict[str, str]
NumberedRows = Iterator[tuple[int, Row]]
T = TypeVar("T")


class Layout(StrEnum):
    """How a table holds its answers. `layouts.py` reshapes each into the first."""

    ROW_AN_ANSWER = "row-an-answer"
    COLUMN_A_WORKER = "column-a-worker"
    ROW_A_PERSON = "row-a-person"
    ROW_A_TAG = "row-a-tag"
    COLUMN_A_TAG = "column-a-tag"
    PARALLEL_LISTS = "parallel-lists"


@dataclass(frozen=True)
class Format:
    """What a tool or a layout says about a table's columns. Whatever it leaves out is guessed.

    The mappings go from the requester's name for a thing to the column that holds it.
    """

    tool: str = ""
    layout: Layout | None = None
    question: str = ""
    worker: str = ""
    #: Whose all the answers are taken to be, where the format has no place to say so.
    author: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    answers: Mapping[str, str] = field(default_factory=dict)
    gold: Mapping[str, str] = field(default_factory=dict)
    #: The columns that are kept from workers: those hidden in Excel, or that may be answers.
    hidden: Collection[str] = ()
    #: The answer columns that workers typed into, which are never taken for the label unasked.
    typed: Collection[str] = ()
    #: The column that is filled in where a row's answer is marked as the truth.
    truth_mark: str = ""
    #: The column of an answer's status, and why each status, in lower case, does not count.
    status: str = ""
    not_counted: Mapping[str, str] = field(default_factory=dict)
    #: Whether a person who ticked no tag leaves a blank, which then means none.
    blank_is_none: bool = False


class Table(ABC):
    """Named columns of text.

    A table can be read many times: row by row in bounded memory, or a few whole columns at once.
    """

    source: Source
    columns: list[str]
    #: About how many rows there are, to tell progress by.
    length: int
    #: Sentences on what reading it dropped, joined or assumed.
    notes: list[str]
    format = Format()

    @abstractmethod
    def __iter__(self) -> NumberedRows:
        """Yield each row that is not empty, with the number that a spreadsheet would give it."""

    def gather(self, names: Iterable[str], most: int = limits.ROWS) -> Frame:
        """Return these columns, for all rows or at least the first `most`. A name "" is ignored."""
        names, parts, rows = list(dict.fromkeys(filter(None, names))), [], [np.zeros(0, int)]
        for part in self._frames(names):
            parts.append(part)
            rows.append(part.rows)
            if (most := most - len(part)) <= 0:
                break
        whole = {name: Column.stacked([part[name] for part in parts]) for name in names}
        return Frame(np.concatenate(rows), whole)

    def _frames(self, names: Sequence[str]) -> Iterator[Frame]:
        remaining = iter(self)
        while step := list(first_rows(remaining, 2000, lambda row: row[1].values())):
            columns = {name: Column.of([row[name] for _, row in step]) for name in names}
            yield Frame(np.array([number for number, _ in step]), columns)

    @cached_property
    def sample(self) -> list[Row]:
        return list(first_rows((row for _, row in self), 500, dict.values))

    def first_cells(self, column: str) -> list[str]:
        return [row.get(column, "") for row in self.sample]

    def share(self, column: str, test: Callable[[str], object]) -> float:
        """Return the share of the column's first cells that pass the test, leaving out blanks."""
        counts = Counter(filter(None, self.first_cells(column)))
        return sum(count for cell, count in counts.items() if test(cell)) / (counts.total() or 1)

    def varies(self, column: str, question: str) -> bool:
        """Whether any of the first questions has two different values in the column."""
        given = {(row.get(question), row[column]) for row in self.sample if row[column]}
        return len(given) > len(dict(given))

    def find(self, *names: str) -> str:
        return columns.find(self.columns, names)

    def named(self, name: str) -> str:
        """Return the column that a person means by `name`, or by its number from 1."""
        if found := columns.meant(self.columns, name):
            return found
        raise self.lacks(quoted(name))

    def lacks(self, wanted: str) -> BadFile:
        problem = f"No column is called {wanted}. The columns are {listing(self.columns, 20)}."
        return self.source.fault(" ".join([problem, *self.notes]))


class GatheredTable(Table):
    """A table of rows that need not have the same keys.

    Unless `columns` are given, a first pass finds them. `read` is given a counter for what it
    leaves out, and each key of that counter begins a note.
    """

    def __init__(
        self,
        source: Source,
        read: Callable[[Counter[str]], NumberedRows],
        notes: Sequence[str] = (),
        columns: Sequence[str] = (),
    ) -> None:
        self.source, self._read, self.length = source, read, 0
        self._blank, counts = dict.fromkeys(columns, ""), Counter[str]()
        try:
            for self.length, row in () if columns else read(counts):
                check_cells(source, row.values(), self.length)
                self._blank |= dict.fromkeys(row, "")
                check_size(source, self.length, len(self._blank))
        except RecursionError as error:
            raise source.fault("The record is nested too deeply.", self.length + 1) from error
        if not self._blank:
            raise source.fault("The file is empty.")
        self.columns = list(self._blank)
        self.notes = [*notes, *(f"{what}: {count:,}." for what, count in counts.items() if count)]

    def __iter__(self) -> NumberedRows:
        return ((n, self._blank | row) for n, row in self._read(Counter()) if any(row.values()))


def first_rows(rows: Iterable[T], most: int, cells: Callable[[T], Iterable[str]]) -> Iterator[T]:
    """Yield the first `most` rows, or fewer where they are long."""
    characters = 0
    for count, row in enumerate(islice(rows, most), 1):
        yield row
        characters += sum(map(len, cells(row)))
        if characters > 5_000_000 and count > 2:
            return


def check_size(source: Source, length: int, width: int = 0) -> None:
    if width > limits.COLUMNS:
        raise source.fault(f"There are more than {limits.COLUMNS:,} columns.")
    if length > limits.ROWS:
        raise source.fault(f"There are more than {limits.ROWS:,} rows. Split the file.")


def check_cells(source: Source, cells: Collection[str], row: int) -> None:
    if max(map(len, cells), default=0) > limits.CELL_CHARACTERS:
        raise source.fault(f"A value is longer than {limits.CELL_CHARACTERS:,} characters.", row)
