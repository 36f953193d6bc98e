"""How alike a question's texts are, for questions such as "are these one product?"."""

import itertools
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from crowdplatform.learning.encoders.encoder import Content
from crowdplatform.learning.encoders.ngrams import folded

#: The first so many text columns are compared, each with each.
MOST_COLUMNS = 3
_MEASURES = 7
_WORD = re.compile(r"\w+")
_PUNCTUATION = re.compile(r"[^\w ]")
_DIGIT = re.compile(r"\d")


def likeness(questions: Sequence[Content]) -> NDArray[np.float32]:
    """Return how alike each pair of a question's columns is, by seven measures from 0 to 1."""
    n_columns = min(len(questions[0].texts), MOST_COLUMNS) if questions else 0
    pairs = list(itertools.combinations(range(n_columns), 2))
    rows = [[_compare(q.texts[a], q.texts[b]) for a, b in pairs] for q in questions]
    return np.array(rows, np.float32).reshape(len(questions), len(pairs) * _MEASURES)


def _compare(first: str, second: str) -> list[float]:
    a, b = folded(first), folded(second)
    runs, words = (_runs(a), _runs(b)), (set(_WORD.findall(a)), set(_WORD.findall(b)))
    codes = _codes(a), _codes(b)
    code_runs = _runs(" ".join(sorted(codes[0]))), _runs(" ".join(sorted(codes[1])))
    longest = [max(sorted(side), key=len, default="") for side in codes]
    return [
        _cosine(*runs),
        _containment(*runs),
        _cosine(*words),
        _cosine(*codes),
        _containment(*codes),
        _cosine(*code_runs),
        float(longest[0] in codes[1] or longest[1] in codes[0]),
    ]


def _runs(text: str) -> set[str]:
    padded = f" {text} "
    return {padded[i : i + 3] for i in range(len(text))}


def _codes(text: str) -> set[str]:
    """Return the words with a digit: model numbers, dates and amounts, where near is not the
    same.
    """
    return {word for word in _PUNCTUATION.sub("", text).split() if _DIGIT.search(word)}


def _cosine(a: set[str], b: set[str]) -> float:
    return len(a & b) / ((len(a) * len(b)) ** 0.5 or 1)


def _containment(a: set[str], b: set[str]) -> float:
    return len(a & b) / (min(len(a), len(b)) or 1)
