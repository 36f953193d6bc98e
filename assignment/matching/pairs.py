"""The proposed pairs: the questions of a matching project, with all that their records say."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assignment.arrays import Bools, Floats, Ints, Storable

#: The entry of `Pairs.likeness` that stands for 1.
UNIT = 100
#: The depth of a pair that was not found as a pair of neighbours.
UNRANKED = 255
_BLOCK = 20_000


@dataclass(frozen=True, eq=False)
class Pairs(Storable):
    """Pair i is question i. Between two tables, `one` is the record of the first."""

    side: Bools  # (records,) whether each is in the second table
    one_each: bool  # the requester's promise that a record has at most one match
    one: Ints  # (pairs,)
    other: Ints  # (pairs,)
    depth: Ints  # (pairs,) how many neighbours of either record came before the other
    likeness: Ints  # (pairs, measures) in hundredths, as `pairing.design` arranges it
    # What was learnt with no answers.
    weights: Floats  # (measures,) a pair's log odds are its likeness times these
    rivalry: Floats  # (2, 2) as in `exclusion`
    aligned: NDArray[np.str_]  # (columns, 2) each compared column's name in the two tables

    @classmethod
    def none(cls, side: Bools, one_each: bool) -> Self:
        """Return no pairs of these records, with a model to which any pair is unlikely."""
        no_records, likeness = np.empty(0, np.int32), np.empty((0, 1), np.int8)
        model = np.array([-3.0]), np.ones((2, 2)), np.empty((0, 2), str)
        return cls(side, one_each, no_records, no_records, np.empty(0, np.uint8), likeness, *model)

    def __len__(self) -> int:
        return len(self.one)

    @property
    def n_records(self) -> int:
        return len(self.side)

    def find(self, one: ArrayLike, other: ArrayLike) -> Ints:
        """Return the number of the pair of each two records, in either order, or -1."""
        own, wanted = keys(self.one, self.other), keys(one, other)
        order = np.argsort(own, kind="stable")
        found = np.append(order, -1)[np.searchsorted(own[order], wanted)]
        return np.where(np.append(own, -1)[found] == wanted, found, -1)

    def extended(self, one: ArrayLike, other: ArrayLike, likeness: Ints | None = None) -> Self:
        """Return these pairs and then some more, such as a requester's joins.

        Without their `likeness`, each is taken to be like the least alike pair.
        """
        one, other = in_order(self.side, np.atleast_1d(one), np.atleast_1d(other))
        if not len(one):
            return self
        if likeness is None:
            least = self.likeness[self.log_odds(self.weights).argmin()] if len(self) else [UNIT]
            likeness = np.tile(np.array(least, np.int8), (len(one), 1))
        return replace(
            self,
            one=np.append(self.one, one),
            other=np.append(self.other, other),
            depth=np.append(self.depth, np.full(len(one), UNRANKED, np.uint8)),
            likeness=np.vstack([self.likeness, likeness]),
        )

    def select(self, rows: Ints | Bools | slice) -> Self:
        names = "one", "other", "depth", "likeness"
        chosen: dict[str, Any] = {name: getattr(self, name)[rows] for name in names}
        return replace(self, **chosen)

    def log_odds(self, weights: Floats) -> Floats:
        """Return (pairs,) the likeness times the weights."""
        weights = weights.astype(np.float32)
        return np.concatenate([block @ weights for block in self.blocks()], dtype=float)

    def design(self, rows: Ints | slice) -> Floats:
        """Return (rows, measures) the likeness of some pairs, as numbers from -1 to 1."""
        return self.likeness[rows] * np.float32(1 / UNIT)

    def blocks(self) -> Iterator[Floats]:
        """Yield the `design` of all the pairs, a run at a time."""
        for start in range(0, len(self) or 1, _BLOCK):
            yield self.design(slice(start, start + _BLOCK))


def in_order(side: Bools, one: Ints, other: Ints) -> tuple[Ints, Ints]:
    """Return the same pairs of records, with that of the first table first."""
    both = np.array([one, other], np.int32)
    one, other = np.where(side[both[0]] & ~side[both[1]], both[::-1], both)
    return one, other


def keys(one: ArrayLike, other: ArrayLike) -> Ints:
    """Return a number for each pair of records, which is the same in either order."""
    low, high = np.minimum(one, other).astype(np.int64), np.maximum(one, other)
    return (low << 32) + high


def ends(keys: Ints) -> tuple[Ints, Ints]:
    """Return the lower and the higher record of each key."""
    return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
