"""Counting runs of characters, which needs no knowledge of a script or of where its words end."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from scipy import sparse

#: Runs are hashed into this many columns, so that there is no vocabulary to build.
COLUMNS = 2**20
LONGEST_RUN = 5
#: Characters read of each text.
LONGEST_TEXT = 4_000
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def folded(text: str) -> str:
    """Return the text without differences of case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text[:LONGEST_TEXT]).casefold().split())


def count(texts: Sequence[str], shortest: int = 1) -> sparse.csr_array:
    """Return (n, COLUMNS) how often each run of characters occurs in each text."""
    padded = [f" {text} " if text else "" for text in map(folded, texts)]
    points = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32)
    row = np.arange(len(texts)).repeat([len(text) for text in padded])
    hashed, cells = np.zeros(len(points), np.uint64), []
    for length in range(1, LONGEST_RUN + 1):
        last = points[length - 1 :]
        hashed = (hashed[: len(last)] + last + np.uint64(1)) * _MULTIPLIER
        if length >= shortest:
            within_a_text = row[: len(last)] == row[length - 1 :]
            column = (hashed >> np.uint64(44)).astype(np.int64)
            cells.append((row[: len(last)] * COLUMNS + column)[within_a_text])
    cell, times = np.unique(np.concatenate(cells), return_counts=True)
    starts = np.searchsorted(cell, np.arange(len(texts) + 1) * COLUMNS)
    return sparse.csr_array(
        (times.astype(np.float32), cell % COLUMNS, starts), shape=(len(texts), COLUMNS)
    )
