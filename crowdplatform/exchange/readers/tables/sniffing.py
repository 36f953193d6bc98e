"""Guessing from a file's first rows what its separator is, and which row is its header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.tables.cells import is_content

SAMPLE_ROWS = 60
SEPARATORS = "\t;,|"
_LATEST_HEADER = 20
_NUMBER = re.compile(r"-?[\d.,]+")
_DIGITS = re.compile(r"\d+")


def extent(row: Sequence[str]) -> int:
    """Return the width of a row without the empty cells at its end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """Return the index of the table's first row, among rows of which at least one is not empty."""
    fullest = 0
    candidates = []
    for at, row in enumerate(rows[:_LATEST_HEADER]):
        filled = sum(map(bool, row))
        starts_a_block = filled > fullest or not any(rows[at - 1])
        if starts_a_block and not any(map(_NUMBER.fullmatch, row)):
            candidates.append(at)
        fullest = max(fullest, filled)
    best = max(candidates, key=lambda at: columns.count_familiar(rows[at]), default=None)
    if best is not None and columns.count_familiar(rows[best]):
        return best
    widths = Counter(extent(row) for row in rows if any(row))
    usual = max(widths, key=lambda width: (widths[width], width))
    return next(at for at, row in enumerate(rows) if extent(row) >= usual)


def is_header(top: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether a table's first row names its columns, rather than looking like the rows below."""
    votes = [
        _is_like(cell, [row[at] for row in body if any(row[at : at + 1])])
        for at, cell in enumerate(top)
        if cell
    ]
    is_numbering = [cell for cell in top if cell] == [str(at) for at in range(len(votes))]
    if False in votes or (is_numbering and len(votes) > 1):  # pandas numbers unnamed columns.
        return True
    if columns.count_familiar(top):  # A label may be `text` or `image`, but no header is a number.
        return not any(map(_NUMBER.fullmatch, top)) or votes.count(True) < len(votes)
    return True not in votes


def _is_like(cell: str, below: list[str]) -> bool | None:
    """Whether the cell is one more of the values below it. None means that this is unsure."""
    if not below:
        return is_content(cell) or None
    patterns = {_DIGITS.sub("0", value[:40]) for value in below}
    if all(map(_NUMBER.fullmatch, below)):
        return bool(_NUMBER.fullmatch(cell))
    if len(patterns) == 1 and "0" in (pattern := patterns.pop()) and len(set(below)) > 1:
        return _DIGITS.sub("0", cell[:40]) == pattern
    if cell in below or (is_content(cell) and not cell.endswith("?")):
        return True
    if is_content(cell):  # A survey's header asks what the rows answer.
        return any(value.endswith("?") for value in below) or None
    is_name = len(cell.split()) == 1
    return False if is_name and len(below) > 1 and all(map(is_content, below)) else None


def split(sample: str, separator: str) -> list[list[str]]:
    """Return the sample's first rows, split at `separator`. Bad quoting is no error here."""
    lines = ("\n" if line.startswith("```") else line for line in io.StringIO(sample))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in islice(reader, SAMPLE_ROWS)]


def find_separator(sample: str) -> str:
    """Return the separator with which the sample looks most like a table.

    `csv.Sniffer` is misled by titles, by one-column files and by `1;red, round`.
    """
    return max(SEPARATORS, key=lambda separator: _plausibility(sample, separator))


def _plausibility(sample: str, separator: str) -> tuple[int, bool, bool, int]:
    """Score how much the sample looks like a table when split at `separator`. More is likelier."""
    rows = split(sample, separator)
    if not any(map(any, rows)):
        return 0, False, False, 0
    at = find_header(rows)
    header = rows[at]
    width = extent(header)
    body = [row for row in rows[at + 1 :] if any(row)]
    # Many programs leave off the empty cells at the end of a row.
    fitting = sum(extent(row) <= len(header) and len(row) >= min(width, 2) for row in body)
    familiar = columns.count_familiar(header)
    # Below a one-column file's name, `red, round` is a phrase and not a header.
    phrase = at > 0 and width > 1 and not familiar and f"{separator} ".join(header) in sample
    named = familiar + (familiar > 0 and width > 1)
    return named, not phrase, fitting >= 0.6 * len(body), width


def is_plain_lines(sample: str, separator: str, *, is_txt: bool) -> bool:
    """Whether this is a list with no header, whose commas and quotes belong to its sentences."""
    rows = [row for row in split(sample, separator) if any(row)]
    if not rows or columns.count_familiar(top := rows[find_header(rows)]):
        return False
    if extent(top) == 1:
        return is_txt or (len(top[0].split()) > 2 and '"' not in sample)
    is_punctuation = separator in ",;" and sample.count(separator) == sample.count(f"{separator} ")
    is_ragged = len({len(row) for row in rows}) > 1
    if is_txt and separator != "\t":
        return is_punctuation or (is_ragged and any(" " in cell for cell in top))
    return is_punctuation and '"' not in sample and " " in top[0] and is_ragged
