"""A table: named columns of text, whatever file it came from."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.uploads.source import BadFile, Source

Row = dict[str, str]
NumberedRows = Iterator[tuple[int, Row]]
T = TypeVar("T")

_SAMPLE_ROWS = 500
_SAMPLE_CHARACTERS = 5_000_000


@dataclass(frozen=True)
class Layout:
    """What another tool's export says about its own columns. A plain table's says nothing.

    The mappings go from the requester's name for a thing to the column that holds it.
    """

    tool: str = ""
    #: The tool's own id for a question.
    question: str = ""
    worker: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    answers: Mapping[str, str] = field(default_factory=dict)
    gold: Mapping[str, str] = field(default_factory=dict)
    #: The input columns that may be answers after all, and so are hidden from workers.
    unsure: Collection[str] = ()
    #: The answer columns that workers typed into, which are never taken for the label unasked.
    typed: Collection[str] = ()
    #: The column that is filled in where a row's answer is marked as the truth.
    truth_mark: str = ""
    #: Why a row's answer does not count, or "" if it does.
    left_out: Callable[[Row], str] | None = None


class Table(ABC):
    """It can be read many times, and never holds more than a few rows."""

    source: Source
    layout = Layout()

    @property
    @abstractmethod
    def columns(self) -> list[str]: ...

    @property
    @abstractmethod
    def length(self) -> int:
        """About how many rows there are, to tell progress by."""

    @property
    @abstractmethod
    def notes(self) -> list[str]:
        """Sentences on what reading it dropped, joined or assumed."""

    @abstractmethod
    def __iter__(self) -> NumberedRows:
        """Each row that is not empty, with the number that a spreadsheet would give it."""

    @cached_property
    def sample(self) -> list[Row]:
        return list(first_rows((row for _, row in self), _SAMPLE_ROWS, dict.values))

    def share(self, column: str, test: Callable[[str], object]) -> float:
        """How many of the column's first values pass the test, from 0 to 1. Blanks do not count."""
        counts = Counter(filter(None, (row[column] for row in self.sample)))
        return sum(count for cell, count in counts.items() if test(cell)) / (counts.total() or 1)

    def find(self, names: Sequence[str]) -> str | None:
        return columns.find(self.columns, names)

    def named(self, name: str) -> str:
        """The column that a person means by `name`, or by its number from 1."""
        spelling = columns.spelling(name)
        if found := (name if name in self.columns else self.find([spelling, f"column{spelling}"])):
            return found
        raise self.lacks(quoted(name))

    def lacks(self, wanted: str) -> BadFile:
        present = ", ".join(map(quoted, self.columns[:20]))
        problem = f"No column is called {wanted}. The columns are {present}."
        return self.source.fault(" ".join([problem, *self.notes]))


class GatheredTable(Table):
    """Rows that need not have the same keys, so that a first pass must gather the columns.

    `read` is given a counter for what it leaves out, whose keys begin the notes.
    """

    def __init__(
        self,
        source: Source,
        read: Callable[[Counter[str]], NumberedRows],
        notes: Sequence[str] = (),
    ) -> None:
        self.source, self._read, self._notes = source, read, notes

    @property
    def columns(self) -> list[str]:
        return list(self._survey[0])

    @property
    def length(self) -> int:
        return self._survey[1]

    @property
    def notes(self) -> list[str]:
        counts = self._survey[2]
        return [*self._notes, *(f"{what}: {count:,}." for what, count in counts.items() if count)]

    def __iter__(self) -> NumberedRows:
        blank = self._survey[0]
        return ((number, blank | row) for number, row in self._read(Counter()) if any(row.values()))

    @cached_property
    def _survey(self) -> tuple[Row, int, Counter[str]]:
        blank: Row = {}
        counts: Counter[str] = Counter()
        number = 0
        try:
            for number, row in self._read(counts):
                check_length(self.source, number)
                check_cells(self.source, row.values(), number)
                if not row.keys() <= blank.keys():
                    blank.update(dict.fromkeys(row, ""))
                    check_width(self.source, len(blank))
        except RecursionError as error:
            raise self.source.fault("The record is nested too deeply.", number + 1) from error
        if not blank:
            raise self.source.fault("The file is empty.")
        return blank, number, counts


def first_rows(rows: Iterable[T], most: int, cells: Callable[[T], Iterable[str]]) -> Iterator[T]:
    """Fewer than `most` where the rows are long."""
    characters = 0
    for count, row in enumerate(rows, 1):
        yield row
        characters += sum(map(len, cells(row)))
        if count == most or (characters > _SAMPLE_CHARACTERS and count > 2):
            return


def check_width(source: Source, width: int) -> None:
    if width > limits.COLUMNS:
        raise source.fault(f"There are more than {limits.COLUMNS:,} columns.")


def check_length(source: Source, length: int) -> None:
    if length > limits.ROWS:
        raise source.fault(f"There are more than {limits.ROWS:,} rows. Split the file.")


def check_cells(source: Source, cells: Collection[str], row: int) -> None:
    if max(map(len, cells), default=0) > limits.CELL_CHARACTERS:
        raise source.fault(f"A value is longer than {limits.CELL_CHARACTERS:,} characters.", row)
