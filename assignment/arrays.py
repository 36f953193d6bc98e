"""Names for the array types, and the few array idioms that several modules share."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]

# Scores closer than this are tied, so that the order of a sum never picks a winner.
TOLERANCE = 1e-9


def sum_by(group: Ints, values: Floats | Bools, size: int) -> Floats:
    """Return (size,) the sum of the values in each group."""
    return np.bincount(group, values, size).astype(float, copy=False)


def row_sums(matrix: Floats) -> Floats:
    # On narrow rows a product is several times faster than sum(axis=1).
    return matrix @ np.ones(matrix.shape[1])


def row_maxima(matrix: Floats) -> Floats:
    if len(matrix) < 64 or matrix.shape[1] > 8:
        return matrix.max(axis=1)
    highest = matrix[:, 0].copy()
    for column in matrix.T[1:]:
        np.maximum(highest, column, out=highest)
    return highest


def softmax(logits: Floats) -> Floats:
    """Return (n, w) log-weights as rows that sum to 1."""
    weights = logits - row_maxima(logits)[:, None]
    np.exp(weights, out=weights)
    weights /= row_sums(weights)[:, None]
    return weights


def logistic(log_odds: Floats) -> Floats:
    """Turn log odds into probabilities in place, several times as fast as SciPy's `expit`."""
    with np.errstate(over="ignore"):
        against = np.exp(np.negative(log_odds, out=log_odds), out=log_odds)
    against += 1
    return np.reciprocal(against, out=against)


def largest(scores: Floats, count: int) -> Ints:
    """Return the positions of the `count` highest scores, highest first, in linear time."""
    if count >= len(scores):
        return np.argsort(-scores)
    leaders = np.argpartition(-scores, count)[:count]
    return leaders[np.argsort(-scores[leaders])]


def grouped(group: Ints) -> Ints:
    """Return the positions in the order of their groups, which are numbered from 0.

    It is a stable `argsort`, and several times as fast, since NumPy's plain sort is vectorised.
    """
    bits = len(group).bit_length()
    return np.sort(group.astype(np.int64) << bits | np.arange(len(group))) & (1 << bits) - 1


def places_in_groups(group: Ints) -> Ints:
    """Return, for each entry, how many earlier ones are in its group."""
    order = np.argsort(group, kind="stable")
    place = np.empty(len(group), np.intp)
    place[order] = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    return place


def narrowed(array: NDArray[Any]) -> NDArray[Any]:
    """Return whole numbers in the smallest signed type that holds them, and others as they are."""
    if array.dtype.kind != "i":
        return array
    return array.astype(np.min_scalar_type(min(array.min(initial=0), -1 - array.max(initial=0))))


@dataclass(frozen=True, eq=False)
class Storable:
    """A base for dataclasses of arrays and numbers, which are stored as one array a field."""

    def to_arrays(self) -> Arrays:
        return {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        stored: dict[str, Any] = {name: array[()] for name, array in arrays.items()}
        return cls(**stored)


def prefixed(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unprefixed(prefix: str, arrays: Arrays) -> Arrays:
    start = f"{prefix}."
    return {name.removeprefix(start): arrays[name] for name in arrays if name.startswith(start)}


def log_odds(chance: Floats, margin: float = 1e-12) -> Floats:
    """Return the log odds of each chance, taken to be at least `margin` from 0 and from 1."""
    chance = np.clip(chance, margin, 1 - margin, dtype=float)
    return np.log(chance / (1 - chance))
