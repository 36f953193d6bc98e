"""CSV and its relatives, with any of the usual separators."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import count, islice

from crowdplatform.exchange.formulas import unescape
from crowdplatform.exchange.readers import columns, limits
from crowdplatform.exchange.readers.cells import clean
from crowdplatform.exchange.readers.header import SAMPLE_ROWS, extent, find_header
from crowdplatform.exchange.readers.source import Text

SEPARATORS = "\t;,|"
_SAMPLE_CHARACTERS = 200_000

csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))


class DelimitedGrid:
    def __init__(self, text: Text) -> None:
        self.text, self.length = text, text.lines
        sample = text.head(_SAMPLE_CHARACTERS)
        self.separator = max(SEPARATORS, key=lambda separator: _plausibility(sample, separator))
        #: The first rows, read without complaint.
        self.sample = _split(sample, self.separator)

    def __iter__(self) -> Iterator[list[str]]:
        with self.text.open() as file:
            lines = _Lines(file)
            # Strictness is what notices an unclosed quote, which would swallow the rows below it.
            reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
            for row in count(1):
                first_line = reader.line_num + 1
                try:
                    cells = next(reader)
                except StopIteration:
                    return
                except csv.Error as error:
                    line = lines.last if reader.line_num == first_line else None
                    cells = self._as_typed(line, row, error)
                yield [unescape(cell) if cell[:1] == "'" else cell for cell in map(clean, cells)]

    def _as_typed(self, line: str | None, row: int, error: csv.Error) -> list[str]:
        """Read a line such as `1,"Yes" she said`, whose quotes are part of its text."""
        if "field limit" in str(error):
            raise self.text.source.fault(
                f"A cell is longer than {limits.CELL_CHARACTERS:,} characters, "
                "or a quote is never closed.",
                row,
            )
        if line is not None and line.count('"') % 2 == 0:
            literal = [cell.strip() for cell in line.split(self.separator)]
            unquoted = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
            if len(literal) == len(unquoted):
                pairs = zip(literal, unquoted, strict=True)
                return [bare if typed.endswith('"') else typed for typed, bare in pairs]
        raise self.text.source.fault(
            'A quote is opened and never closed. Close it, or write a quote inside text as "".', row
        )


class _Lines:
    """A file's lines without a Markdown fence around them, remembering the latest."""

    def __init__(self, lines: Iterable[str]) -> None:
        self.lines = lines
        self.last = ""

    def __iter__(self) -> Iterator[str]:
        fenced = None
        for line in self.lines:
            self.last = line
            if fenced is None:
                fenced = self.last.startswith("```")
            yield "\n" if fenced and self.last.startswith("```") else self.last


def _split(sample: str, separator: str) -> list[list[str]]:
    reader = csv.reader(_Lines(io.StringIO(sample)), delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in islice(reader, SAMPLE_ROWS)]


def _plausibility(sample: str, separator: str) -> tuple[int, bool, bool, int]:
    """How much the sample looks like a table when split at `separator`; larger is likelier.

    `csv.Sniffer` is misled by titles, by one-column files and by `1;red, round`.
    """
    rows = _split(sample, separator)
    if not any(map(any, rows)):
        return 0, False, False, 0
    at = find_header(rows)
    header = rows[at]
    width = extent(header)
    body = [row for row in rows[at + 1 :] if any(row)]
    fitting = sum(extent(row) <= len(header) and len(row) >= width for row in body)
    familiar = columns.count_familiar(header)
    # Below a one-column file's name, `red, round` is a phrase and not a header.
    phrase = at > 0 and width > 1 and not familiar and f"{separator} ".join(header) in sample
    named = familiar + (familiar > 0 and width > 1)
    return named, not phrase, fitting >= 0.6 * len(body), width
