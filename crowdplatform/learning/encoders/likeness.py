"""How alike a question's texts are, for questions such as "are these one product?"."""

import itertools
import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from crowdplatform.learning.encoders.encoder import Content
from crowdplatform.learning.encoders.ngrams import MULTIPLIER, folded

#: The first so many text columns are compared, each with each.
MOST_COLUMNS = 3
_WORD = re.compile(r"\w+")
_PUNCTUATION = re.compile(r"[^\w ]")
_DIGIT = re.compile(r"\d")
_WORD_WITH_DIGIT = re.compile(r"(?<!\S)[^\s\d]*+\d\S*")


def likeness(questions: Sequence[Content]) -> NDArray[np.float32]:
    """Return how alike each pair of a question's columns is, by seven measures from 0 to 1."""
    n_columns = min(len(questions[0].texts), MOST_COLUMNS) if questions else 0
    if n_columns < 2:
        return np.zeros((len(questions), 0), np.float32)
    columns = [[folded(q.texts[place]) for q in questions] for place in range(n_columns)]
    return np.hstack([_compare(*pair) for pair in itertools.combinations(columns, 2)], dtype="f4")


def _compare(first: list[str], second: list[str]) -> NDArray:
    """Return (n, 7) the measures of two columns of folded texts."""
    runs = _shared_runs(first, second)
    words = _shared((set(_WORD.findall(text)) for text in side) for side in (first, second))
    a, b = list(map(_codes, first)), list(map(_codes, second))
    codes = _shared([a, b])
    code_runs = _shared_runs(*([" ".join(sorted(each)) for each in side] for side in (a, b)))
    has_longest = [_longest(x) in y or _longest(y) in x for x, y in zip(a, b, strict=True)]
    by_text = _cosine(*runs), _containment(*runs), _cosine(*words)
    by_codes = _cosine(*codes), _containment(*codes), _cosine(*code_runs), has_longest
    return np.column_stack([*by_text, *by_codes])


def _shared(sides: Iterable[Iterable[set[str]]]) -> NDArray:
    """Return (3, n) the size of what each pair of sets shares, and the size of each."""
    return np.array([(len(a & b), len(a), len(b)) for a, b in zip(*sides, strict=True)]).T


def _shared_runs(first: list[str], second: list[str]) -> NDArray:
    """Return what `_shared` would for the texts' sets of runs of three characters."""
    row_bits = np.uint64(len(first).bit_length())

    def runs(texts: list[str]) -> NDArray:
        """Return a number for each distinct run of each text: its row, and then its hash."""
        padded = [f" {text} " for text in texts]
        points = np.frombuffer("".join(padded).encode("utf-32-le", "surrogatepass"), np.uint32)
        points = points.astype(np.uint64)
        row = np.arange(len(texts), dtype=np.uint64).repeat([len(text) for text in padded])
        hashed = (points[:-2] << 42 | points[1:-1] << 21 | points[2:]) * MULTIPLIER
        cells = np.sort((row[2:] << (64 - row_bits) | hashed >> row_bits)[row[:-2] == row[2:]])
        return np.delete(cells, np.flatnonzero(cells[1:] == cells[:-1]))

    a, b = runs(first), runs(second)
    rows = (each >> (64 - row_bits) for each in (np.intersect1d(a, b, assume_unique=True), a, b))
    return np.array([np.bincount(row.astype(np.intp), minlength=len(first)) for row in rows])


def _codes(text: str) -> set[str]:
    """Return the words with a digit: model numbers, dates and amounts, where near is not the
    same.
    """
    if not _DIGIT.search(text):
        return set()
    return set(_WORD_WITH_DIGIT.findall(_PUNCTUATION.sub("", text)))


def _longest(codes: set[str]) -> str:
    return max(sorted(codes), key=len, default="")


def _cosine(shared: NDArray, a: NDArray, b: NDArray) -> NDArray:
    return np.asarray(shared / np.sqrt(np.maximum(a * b, 1)))


def _containment(shared: NDArray, a: NDArray, b: NDArray) -> NDArray:
    return np.asarray(shared / np.minimum(a, b).clip(min=1))
