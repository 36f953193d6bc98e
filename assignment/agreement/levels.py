"""Levels of measurement. Each gives sparse points (answers, dimensions)."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Points: TypeAlias = sparse.csr_array


class Level(NamedTuple):
    name: str
    points: Points
    #: Whether the dimensions are the field's labels, with a 1 for each that an answer gives.
    has_labels: bool = False


def nominal(labels: NDArray[Any], size: int) -> Points:
    """Return points at which any two labels are equally far apart."""
    rows = np.arange(len(labels) + 1)
    return Points((np.ones(len(labels)), labels, rows), shape=(len(labels), size))


def interval(numbers: NDArray[Any]) -> Points:
    """Return the numbers less the first, so that large ones lose no precision when squared."""
    return Points((numbers - numbers[:1]).astype(float)[:, None])


def ordinal(numbers: NDArray[Any]) -> Points:
    """Return the mid-ranks, whose difference is Krippendorff's ordinal distance."""
    _, which, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    return interval((counts.cumsum() - counts / 2)[which])
