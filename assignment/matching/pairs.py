"""The proposed pairs: the questions of a matching project, with all that their records say."""

from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assignment.arrays import Arrays, Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Pairs:
    """Pair i is question i. Between two tables, `one` is the record of the first."""

    side: Bools  # (records,) whether each is in the second table
    one_each: bool  # the requester's promise that a record has at most one match
    one: Ints  # (pairs,)
    other: Ints  # (pairs,)
    depth: Ints  # (pairs,) how many neighbours of either record came before the other
    likeness: Floats  # (pairs, measures), centred, with 0 for a blank
    # What was learnt with no answers.
    weights: Floats  # (measures,) a pair's log odds are its likeness times these
    rivalry: Floats  # (2, 2) as in `exclusion`
    aligned: NDArray[np.str_]  # (columns, 2) each compared column's name in the two tables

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

    def extended(self, one: ArrayLike, other: ArrayLike) -> Self:
        """Return these pairs and then some that were never proposed, such as a requester's joins.

        Until the records are next compared, each is taken to be like the least alike pair.
        """
        one, other = np.atleast_1d(one), np.atleast_1d(other)
        is_swapped = self.side[one] & ~self.side[other]
        least = np.zeros(len(self.weights), self.likeness.dtype)
        if len(self):
            least = self.likeness[self.log_odds(self.weights).argmin()]
        return replace(
            self,
            one=np.append(self.one, np.where(is_swapped, other, one)).astype(np.int32),
            other=np.append(self.other, np.where(is_swapped, one, other)).astype(np.int32),
            depth=np.append(self.depth, np.full(len(one), 255, np.uint8)),
            likeness=np.vstack([self.likeness, np.tile(least, (len(one), 1))]),
        )

    def select(self, rows: Ints | Bools | slice) -> Self:
        names = "one", "other", "depth", "likeness"
        chosen: dict[str, Any] = {name: getattr(self, name)[rows] for name in names}
        return replace(self, **chosen)

    def log_odds(self, weights: Floats) -> Floats:
        """Return (pairs,) the likeness times the weights."""
        weights = weights.astype(np.float32)
        return np.concatenate([block @ weights for block in self.blocks()], dtype=float)

    def blocks(self) -> Iterator[Floats]:
        """Yield the likeness in runs of pairs, at a precision that is fit for arithmetic."""
        for block in np.array_split(self.likeness, len(self) // 100_000 + 1):
            yield block.astype(np.float32)

    def to_arrays(self) -> Arrays:
        return {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        stored: dict[str, Any] = {name: array[()] for name, array in arrays.items()}
        return cls(**stored)


def keys(one: ArrayLike, other: ArrayLike) -> Ints:
    """Return a number for each pair of records, which is the same in either order."""
    low, high = np.minimum(one, other).astype(np.int64), np.maximum(one, other)
    return (low << 32) + high


def ends(keys: Ints) -> tuple[Ints, Ints]:
    """Return the lower and the higher record of each key."""
    return (keys >> 32).astype(np.int32), (keys & 0xFFFFFFFF).astype(np.int32)
