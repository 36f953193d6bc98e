"""Finding the column names among a grid's first rows, below any title or export details."""

import re
from collections import Counter
from collections.abc import Sequence

from crowdplatform.exchange.readers import columns

SAMPLE_ROWS = 60
_LATEST_HEADER = 20
_NUMBER = re.compile(r"-?[\d.,]+")
_CONTENT = re.compile(r"://|[.!?]$|\.\w{3,4}$|^.{50}|\n|^(\S+ ){4}")


def extent(row: Sequence[str]) -> int:
    """The width of a row without the empty cells at its end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1]), 0)


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The index of the header among rows of which at least one is not empty."""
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


def is_content(cell: str) -> bool:
    """Whether the top of a one-column file is a sentence, URL or file, and so not a name."""
    return bool(_CONTENT.search(cell))
