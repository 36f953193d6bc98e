"""CSV and its relatives, in the usual ways of quoting. `sniffing` finds the separator."""

import csv
import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import count, dropwhile

import numpy as np

from crowdplatform.exchange.formulas import unescape
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean, tidied
from crowdplatform.exchange.readers.tables.frames import Column, Frame
from crowdplatform.exchange.readers.tables.sniffing import SAMPLE_ROWS
from crowdplatform.exchange.readers.tables.table import check_cells
from crowdplatform.exchange.readers.uploads.source import Text

_QUOTED = re.compile(r' *"((?:[^"]|"")*+)" *')
_BACKSLASHED = re.compile(r'\\(["\\])')
_UNCLOSED = 'A quote is opened and never closed. Close it, or write a quote inside text as "".'

csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))


class DelimitedGrid:
    """The rows of a CSV file. If the separator is a line feed, each line is one cell, as typed."""

    def __init__(self, text: Text, separator: str) -> None:
        self.text, self.separator, self.notes = text, separator, list(text.notes)
        self.length, self._has_backslashes = text.lines - 1, False
        self._has_bare_quotes = separator == "\n"
        cell = re.compile(rf'"(?<![^{separator}\n]")(?:[^"\n]++|"")*+"(?![^{separator}\n])')
        #: Whether each line is a row, quoted as the standard says, so that any parser reads it.
        self.is_regular = not (self._has_bare_quotes or text.start.startswith("```")) and all(
            len(block) < limits.CELL_CHARACTERS and '"' not in cell.sub("", block)
            for block in text.blocks()
        )
        padded = re.compile(f'[{separator}\\n] +"(?!"[^{separator}\\n])')
        #: Whether a space after a separator is there for looks, and so is no part of a cell.
        self._has_padding = f"{separator} " in text.start.partition("\n")[0] or (
            not self.is_regular and any(padded.search(f"\n{block}") for block in text.blocks())
        )
        if not (self.is_regular or self._has_bare_quotes):
            self.length = self._survey()

    def __iter__(self) -> Iterator[list[str]]:
        for cells in self._line_rows() if self._has_bare_quotes else self._rows(self._as_typed):
            yield cells if self.separator == "\n" else list(map(_cell, cells))

    def frame(self, skipped: int, header: Sequence[str], names: Sequence[str], most: int) -> Frame:
        """Read these columns of a regular grid through Arrow. A ragged row raises `ValueError`."""
        import pyarrow as pa  # Importing it takes longer than reading a small file.
        import pyarrow.csv

        coded = dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string()))
        parse = pa.csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False)
        convert = pa.csv.ConvertOptions(column_types=coded, include_columns=names)
        read = pa.csv.ReadOptions(column_names=header, use_threads=False, block_size=4 * limits.MB)
        parts: list[pa.Table] = []
        for block in self.text.blocks():
            lines = block if parts else block.split("\n", skipped)[skipped]
            parts.append(pa.csv.read_csv(pa.py_buffer(lines.encode()), read, parse, convert))
            if sum(map(len, parts)) >= most:
                break
        table, columns = pa.concat_tables(parts), {}
        for name in names:
            array = table[name].combine_chunks()
            codes = np.frombuffer(array.indices.buffers()[1], np.int32, len(array))
            columns[name] = Column(array.dictionary.to_pylist(), codes).map(_cell)
        return Frame(skipped + 1 + np.arange(len(table)), columns)

    def _survey(self) -> int:
        """Learn how the file is quoted, and return the number of its last row that is not empty."""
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
        """Yield the rows, parsed as CSV.

        `mend` gets the lines of a row that is not valid CSV. `joined` collects doubtful rows.
        """
        lines: list[str] = []
        with closing(self._lines(lines)) as feed:
            # Strictness is what notices an unclosed quote, which would swallow the rows below it.
            reader = csv.reader(
                feed, delimiter=self.separator, skipinitialspace=self._has_padding, strict=True
            )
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

    def _lines(self, taken: list[str] | None = None) -> Generator[str, None, None]:
        """Yield the lines, without a Markdown fence around them. Each is also put in `taken`."""
        is_fenced, size = self.text.start.startswith("```"), 0
        with self.text.open(newline="") as file:
            for line in iter(partial(file.readline, limits.RECORD_CHARACTERS + 1), ""):
                size = len(line) + (size if taken else 0)
                if size > limits.RECORD_CHARACTERS:
                    raise self.text.source.fault(
                        f"A row is longer than {limits.RECORD_CHARACTERS:,} characters."
                    )
                if self._has_backslashes:
                    line = _BACKSLASHED.sub(lambda m: '""' if m[1] == '"' else "\\", line)
                if taken is not None:
                    taken.append(line)
                yield "\n" if is_fenced and line.startswith("```") else line

    def _look_like_rows(self, lines: list[str], cells: list[str]) -> bool:
        parts = len(cells) - 1
        return parts > 0 and all(line.count(self.separator) == parts for line in lines)

    def _is_even(self) -> bool:
        """Whether every line below the title has as many separators as the others."""
        counts = (line.count(self.separator) for line in self._lines() if line.strip())
        return len(set(dropwhile(lambda parts: not parts, counts))) == 1

    def _line_rows(self) -> Iterator[list[str]]:
        """Yield a row for each line, as for a plain list or TSV that has no quoting."""
        for row, line in enumerate(self._lines(), 1):
            cells = line.rstrip("\r\n").split(self.separator)
            check_cells(self.text.source, cells, row)
            yield list(map(clean if self.separator == "\n" else _unquoted, cells))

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


def _cell(text: str) -> str:
    if (cell := clean(text)) == text and text[:1] != "'" and "\r" not in text:
        return text
    return tidied(unescape(text), unescape(re.sub(r"\r\n?", "\n", cell)))


def _unquoted(cell: str) -> str:
    return found[1].replace('""', '"') if (found := _QUOTED.fullmatch(cell)) else cell
