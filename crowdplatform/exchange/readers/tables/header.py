"""Finding the column names among a grid's first rows, below any title or export details."""

import re
from collections import Counter
from collections.abc import Sequence

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.tables.cells import is_content

SAMPLE_ROWS = 60
_LATEST_HEADER = 20
_NUMBER = re.compile(r"-?[\d.,]+")
_DIGITS = re.compile(r"\d+")


def extent(row: Sequence[str]) -> int:
    """The width of a row without the empty cells at its end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The index of the table's first row, among rows of which at least one is not empty."""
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
    """True if the cell is surely one more of the values below it, and False if it surely is not."""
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
