"""Counting runs of characters, which needs no knowledge of a script or of where its words end."""

import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

#: Runs are hashed into this many columns, so that there is no vocabulary to build.
COLUMNS = 2**20
LONGEST_RUN = 5
#: Characters read of each text.
LONGEST_TEXT = 4_000
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def folded(text: str) -> str:
    """Return the text without differences of case, width or spacing."""
    return " ".join(unicodedata.normalize("NFKC", text[:LONGEST_TEXT]).casefold().split())


def count(texts: Sequence[str], places: NDArray | None = None) -> sparse.csr_array:
    """Return (n, COLUMNS) how often each run of characters occurs in each text.

    With `places`, which `places_of` makes, there is a column only for each run that it keeps.
    """
    width = COLUMNS if places is None else int(places[-1])
    padded = [f" {text} " if text else "" for text in map(folded, texts)]
    points = np.frombuffer("".join(padded).encode("utf-32-le", "replace"), np.uint32)
    points = points + np.uint64(1)
    # Short numbers sort in half the time.
    number = np.int32 if (len(texts) + 1) * width < 2**31 else np.int64
    firsts: NDArray = np.arange(len(texts) + 1, dtype=number) * width
    first = firsts[:-1].repeat([len(text) for text in padded])
    hashed, cells = np.zeros(len(points), np.uint64), []
    for length in range(1, LONGEST_RUN + 1):
        size = len(last := points[length - 1 :])
        hashed = (hashed[:size] + last) * MULTIPLIER
        column = (hashed >> np.uint64(44)).view(np.int64)
        column = column if places is None else places.take(column)
        is_counted = (first[:size] == first[length - 1 :]) & (column >= 0)
        cells.append((first[:size] + column)[is_counted])
    cell, times = np.unique(np.concatenate(cells), return_counts=True)
    starts = np.searchsorted(cell, firsts)
    columns = cell - firsts[:-1].repeat(np.diff(starts))
    return sparse.csr_array((times.astype(np.float32), columns, starts), (len(texts), width))


def places_of(runs: NDArray) -> NDArray:
    """Return each column's place among these, or -1, and last of all how many they are."""
    places = np.full(COLUMNS + 1, -1, np.int32)
    places[runs], places[-1] = np.arange(len(runs)), len(runs)
    return places
