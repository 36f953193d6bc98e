"""CSV and its relatives, with any of the usual separators and ways of quoting."""

import csv
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import count, dropwhile, islice

from crowdplatform.exchange.formulas import unescape
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.exchange.readers.tables.header import SAMPLE_ROWS, find_header
from crowdplatform.exchange.readers.tables.separators import find_separator, split
from crowdplatform.exchange.readers.tables.table import check_cells, check_length
from crowdplatform.exchange.readers.uploads.source import Text

SAMPLE_CHARACTERS = 200_000
_QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')
_BACKSLASHED = re.compile(r'\\(["\\])')
_UNCLOSED = 'A quote is opened and never closed. Close it, or write a quote inside text as "".'

csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))


class DelimitedGrid:
    """Opening it takes one quick pass, which checks the limits and learns how it is quoted."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.notes: list[str] = []
        sample = text.head(SAMPLE_CHARACTERS)
        self.separator = find_separator(sample)
        #: The first rows, read without complaint.
        self.sample = split(sample, self.separator)
        self._has_backslashes = self._has_bare_quotes = False
        if text.source.size > limits.ROWS and text.count("\n") > limits.ROWS:
            self._count_rows()
        self.length = self._survey()

    def __iter__(self) -> Iterator[list[str]]:
        for cells in self._line_rows() if self._has_bare_quotes else self._rows(self._as_typed):
            yield [unescape(cell) if cell[:1] == "'" else cell for cell in map(clean, cells)]

    def _count_rows(self) -> None:
        """With nothing but the C parser, which is several times quicker than the survey."""
        above = find_header(self.sample) + 1 if any(map(any, self.sample)) else 0
        with self.text.open() as file, suppress(csv.Error):  # The survey will name the fault.
            lines = iter(partial(file.readline, limits.RECORD_CHARACTERS), "")
            rows = filter(None, csv.reader(lines, delimiter=self.separator))
            if next(islice(rows, above + limits.ROWS, None), None):
                check_length(self.text.source, limits.ROWS + 1)

    def _survey(self) -> int:
        """The number of the last row that is not empty."""
        faults: list[str] = []
        joined: list[int] = []

        def note_fault(lines: list[str], row: int) -> list[str]:
            faults.append(lines[-1] if len(faults) < SAMPLE_ROWS else "")
            return []

        rows = enumerate(self._rows(note_fault, joined), 1)
        length = max((row for row, cells in rows if any(cells)), default=0)
        if not self._has_backslashes and any('\\"' in line for line in faults):
            self._has_backslashes = True
            self.notes.append('A quote after a backslash (\\") is read as a quote in the text.')
            return self._survey()
        if self.separator == "\t" and (faults or joined) and self._is_even():
            self._has_bare_quotes = True
            self.notes.append(
                "Each line is a row, and a quote with no partner is part of the text."
            )
        elif joined:
            self.notes.append(
                f"Rows that quotes join from several lines, each of which looks like a row: "
                f"{len(joined):,}. The first is row {joined[0]:,}. Check that its quotes are meant."
            )
        return length

    def _rows(
        self, mend: Callable[[list[str], int], list[str]], joined: list[int] | None = None
    ) -> Iterator[list[str]]:
        """`mend` gets the lines of a row that is not valid CSV. `joined` collects doubtful rows."""
        lines: list[str] = []
        with closing(self._lines(lines)) as feed:
            # Strictness is what notices an unclosed quote, which would swallow the rows below it.
            reader = csv.reader(feed, delimiter=self.separator, skipinitialspace=True, strict=True)
            for row in count(1):
                lines.clear()
                try:
                    cells = next(reader)
                except StopIteration:
                    return
                except csv.Error as error:
                    if "field limit" in str(error):
                        raise self.text.source.fault(
                            f"A cell is longer than {limits.CELL_CHARACTERS:,} characters, "
                            "or a quote is never closed.",
                            row,
                        ) from None
                    cells = mend(lines, row)
                if joined is not None and len(lines) > 1 and self._look_like_rows(lines, cells):
                    joined.append(row)
                yield cells

    def _lines(self, taken: list[str]) -> Generator[str, None, None]:
        """Without a Markdown fence around them. Each is also put in `taken`."""
        is_fenced, size = self.text.head(3) == "```", 0
        with self.text.open() as file:
            for line in iter(partial(file.readline, limits.RECORD_CHARACTERS + 1), ""):
                size = len(line) + (size if taken else 0)
                if size > limits.RECORD_CHARACTERS:
                    raise self.text.source.fault(
                        f"A row is longer than {limits.RECORD_CHARACTERS:,} characters."
                    )
                if self._has_backslashes:
                    line = _BACKSLASHED.sub(lambda m: '""' if m[1] == '"' else "\\", line)
                taken.append(line)
                yield "\n" if is_fenced and line.startswith("```") else line

    def _look_like_rows(self, lines: list[str], cells: list[str]) -> bool:
        parts = len(cells) - 1
        return parts > 0 and all(line.count(self.separator) == parts for line in lines)

    def _is_even(self) -> bool:
        """Whether every line below the title has as many separators as the others."""
        with self.text.open() as file:
            counts = (line.count(self.separator) for line in file if line.strip())
            return len(set(dropwhile(lambda parts: not parts, counts))) == 1

    def _line_rows(self) -> Iterator[list[str]]:
        """As programs write TSV that know nothing of quotes."""
        for cells in _split_lines(self.text, self.separator):
            yield [_unquoted(cell) for cell in cells]

    def _as_typed(self, lines: list[str], row: int) -> list[str]:
        """Read a line such as `1,"Yes" she said`, whose quotes are part of its text."""
        if len(lines) == 1 and (line := lines[0]).count('"') % 2 == 0:
            literal = [cell.strip() for cell in line.split(self.separator)]
            unquoted = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
            if len(literal) == len(unquoted):
                pairs = zip(literal, unquoted, strict=True)
                return [bare if typed.endswith('"') else typed for typed, bare in pairs]
        hint = " A backslash before a quote may be the cause." if self._has_backslashes else ""
        raise self.text.source.fault(_UNCLOSED + hint, row)


class LineGrid:
    """A plain list: each line is one cell, just as it was typed."""

    def __init__(self, text: Text) -> None:
        self.text = text
        self.notes: list[str] = []
        lines = enumerate(_split_lines(text, "\n"), 1)
        self.length = max((row for row, (line,) in lines if line), default=0)

    def __iter__(self) -> Iterator[list[str]]:
        return ([clean(line)] for (line,) in _split_lines(self.text, "\n"))


def _split_lines(text: Text, separator: str) -> Iterator[list[str]]:
    with text.open() as file:
        for row, line in enumerate(iter(partial(file.readline, limits.RECORD_CHARACTERS), ""), 1):
            cells = line.removesuffix("\n").split(separator)
            if len(line) > limits.CELL_CHARACTERS:
                check_cells(text.source, cells, row)
            if row > limits.ROWS + SAMPLE_ROWS and line.strip():
                check_length(text.source, row)
            yield cells


def _unquoted(cell: str) -> str:
    return found[1].replace('""', '"') if (found := _QUOTED.fullmatch(cell)) else cell
