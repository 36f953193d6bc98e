"""The built-in encoder: latent semantic analysis of character n-grams (Deerwester et al., 1990)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse

from crowdplatform.learning.encoders import ngrams
from crowdplatform.learning.encoders.encoder import Content, unit_rows
from crowdplatform.learning.encoders.likeness import likeness

DIMENSIONS = 256
#: Questions that are enough to fit the encoder to.
SAMPLE = 10_000
_MOST_RUNS = 40_000
_BATCH = 1_000


@dataclass(frozen=True, eq=False)
class BuiltIn:
    """The text encoder that needs no download.

    It is fitted once to a sample and then frozen, so that later questions get comparable vectors.
    """

    reads: ClassVar[str] = "text"

    runs: NDArray  # (v,) the columns of `ngrams.count` that are kept
    rarity: NDArray  # (v,) inverse document frequency
    topics: NDArray  # (v, DIMENSIONS)

    @classmethod
    def fit(cls, questions: Sequence[Content]) -> Self:
        texts = [questions[row].text(ngrams.LONGEST_TEXT) for row in sample_rows(len(questions))]
        counts = sparse.vstack(
            [ngrams.count(texts[i : i + _BATCH]) for i in range(0, len(texts), _BATCH)], "csr"
        )
        texts_with = np.bincount(counts.indices, minlength=ngrams.COLUMNS)
        commonest = np.argsort(-texts_with, kind="stable")[:_MOST_RUNS]
        runs = np.sort(commonest[texts_with[commonest] > 0])
        rarity = np.log((1 + len(texts)) / texts_with[runs]).astype(np.float32)
        topics = _main_directions(_weighted(counts[:, runs], rarity))
        # Rounded as it will be stored, so that a stored encoder gives the same vectors.
        return cls(runs, rarity, topics.astype(np.float16).astype(np.float32))

    def encode(self, questions: Sequence[Content]) -> NDArray[np.float32]:
        texts = [question.text(ngrams.LONGEST_TEXT) for question in questions]
        topics = unit_rows(_weighted(ngrams.count(texts, self._places), self.rarity) @ self.topics)
        return np.hstack([topics, likeness(questions)])

    @cached_property
    def _places(self) -> NDArray:
        return ngrams.places_of(self.runs)

    def to_arrays(self) -> dict[str, NDArray]:
        return {"runs": self.runs, "rarity": self.rarity, "topics": self.topics.astype(np.float16)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray]) -> Self:
        return cls(arrays["runs"], arrays["rarity"], arrays["topics"].astype(np.float32))


def sample_rows(n_questions: int, size: int = SAMPLE) -> list[int]:
    """Return the rows of a sample. They are spread evenly, since files are often sorted."""
    return np.linspace(0, n_questions - 1, min(n_questions, size)).astype(int).tolist()


def _weighted(kept: sparse.csr_array, rarity: NDArray) -> sparse.csr_array:
    """Return (n, v) TF-IDF with logarithmic counts, each row of length 1. It works in place."""
    kept.data = (1 + np.log(kept.data)) * rarity.take(kept.indices)
    lengths = np.sqrt(kept.power(2).sum(axis=1))
    kept.data /= lengths.repeat(np.diff(kept.indptr))
    return kept


def _main_directions(matrix: sparse.csr_array) -> NDArray:
    """Return (v, DIMENSIONS) the first right singular vectors (Halko, Martinsson and Tropp,
    2011).
    """
    directions = np.zeros((matrix.shape[1], DIMENSIONS), np.float32)
    if not matrix.nnz:
        return directions
    rng = np.random.default_rng(0)
    basis = rng.standard_normal((matrix.shape[0], DIMENSIONS + 32), np.float32)
    for _ in range(3):
        basis = linalg.qr(matrix @ (matrix.T @ basis), mode="economic")[0]
    projected = matrix.T @ basis
    squares, rotation = np.linalg.eigh((projected.T @ projected).astype(float))
    kept = np.flatnonzero(squares > 1e-5 * squares[-1])[::-1][:DIMENSIONS]
    scaled = rotation[:, kept] / np.sqrt(squares[kept])
    directions[:, : len(kept)] = projected @ scaled.astype(np.float32)
    return directions
