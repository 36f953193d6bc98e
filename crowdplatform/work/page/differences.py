"""Which words of a record's cell the other records lack."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from crowdplatform.search.folding import fold

# Chinese, Japanese, Thai, Lao, Burmese and Khmer put no spaces between words, so each character
# counts as one. Digits are words of their own, so that `CX-120` and `CX120` agree.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# `\w` leaves out accents that are typed apart, and the vowel signs of Hebrew, Arabic and India.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0980-\u0dff"
_WORD = re.compile(rf"([{_UNSPACED}]|\d+|(?:[^\W\d_{_UNSPACED}]|[{_MARKS}])+)")

# A long number in groups, such as a phone number. How it is grouped makes no difference.
_GROUPED = re.compile(r"\(?(?:\d[ ()-]{0,2}){7,}")


class Piece(NamedTuple):
    text: str
    differs: bool


def marked(cells: Sequence[str]) -> list[list[Piece]]:
    """Return each cell in pieces. A word differs unless every filled cell has it, in any place.

    Case, accents and punctuation do not count.
    """
    filled = [cell for cell in cells if cell]
    if all(map(_GROUPED.fullmatch, filled)) and len({re.sub(r"\D", "", x) for x in filled}) == 1:
        return [[Piece(cell, False)] if cell else [] for cell in cells]
    split = [_WORD.split(cell) for cell in cells]
    words = [set(map(fold, parts[1::2])) for parts, cell in zip(split, cells, strict=True) if cell]
    shared = set.intersection(*words) if words else set()
    return [_pieces(parts, shared) for parts in split]


def _pieces(parts: list[str], shared: set[str]) -> list[Piece]:
    """Join the parts, which are gaps and words by turns. A gap differs between two that do."""
    differs = [at % 2 == 1 and fold(part) not in shared for at, part in enumerate(parts)]
    for at in range(2, len(parts) - 1, 2):
        differs[at] = differs[at - 1] and differs[at + 1]
    runs = groupby(zip(parts, differs, strict=True), key=lambda each: each[1])
    pieces = (Piece("".join(part for part, _ in run), is_marked) for is_marked, run in runs)
    return [piece for piece in pieces if piece.text]
