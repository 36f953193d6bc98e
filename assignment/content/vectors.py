"""The questions' vectors: (n, d), of any float type, with a row of zeros where there is none yet.

A million of them fit in memory only at half precision, so they are read in blocks.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from assignment.arrays import Bools, Floats, Ints, largest
from assignment.errors import InputError

# A block of this many numbers stays in the processor's cache.
BLOCK_CELLS = 500_000


def check_vectors(vectors: ArrayLike, n_questions: int) -> Floats:
    """Return the vectors as an array with a row for each question. `blocks` checks the values."""
    try:
        array = np.asarray(vectors)
    except ValueError:
        raise InputError("The vectors must all be equally long.") from None
    if array.dtype.kind not in "fiub":
        raise InputError("The vectors must hold numbers.")
    if array.ndim != 2 or len(array) != n_questions or not array.shape[1]:
        raise InputError(
            f"The vectors need one row for each of {n_questions:,} questions, "
            f"but their shape is {array.shape}."
        )
    return array


def by_question(vectors: ArrayLike, questions: Ints, n_questions: int) -> Floats:
    """Return an (n_questions, d) array that holds these questions' vectors, and zeros elsewhere."""
    listed = check_vectors(vectors, len(questions))
    if np.array_equal(questions, np.arange(n_questions)):
        return listed
    placed = np.zeros((n_questions, listed.shape[1]), listed.dtype)
    placed[questions] = listed
    return placed


def rows_of(vectors: Floats, rows: Ints | slice) -> Floats:
    """Return some rows as a new array at single precision."""
    with np.errstate(over="ignore", invalid="ignore"):
        block = vectors[rows].astype(np.float32)
        if not np.isfinite(squared_lengths(block)).all():
            raise InputError("A vector holds NaN, infinity or a number too large to work with.")
    return block


def blocks(vectors: Floats) -> Iterator[tuple[slice, Floats]]:
    """Yield each run of rows, with where it stands."""
    step = max(BLOCK_CELLS // vectors.shape[1], 1)
    for first in range(0, len(vectors), step):
        rows = slice(first, min(first + step, len(vectors)))
        yield rows, rows_of(vectors, rows)


def squared_lengths(block: Floats) -> Floats:
    return np.vecdot(block, block)


def is_encoded(block: Floats) -> Bools:
    return squared_lengths(block) > 0


def similar(vectors: Floats, question: int, count: int) -> Ints:
    """Return up to `count` other questions, nearest first by the cosine between their vectors."""
    own = rows_of(vectors, np.array([question]))[0]
    cosine = np.full(len(vectors), -np.inf)
    if own.any():
        for rows, block in blocks(vectors):
            lengths = np.sqrt(squared_lengths(block))
            np.divide(block @ own, lengths, out=cosine[rows], where=lengths > 0)
    cosine[question] = -np.inf
    nearest = largest(cosine, count)
    return nearest[np.isfinite(cosine[nearest])]
