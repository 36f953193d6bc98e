"""From records to the pairs that are worth asking about."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.special import expit
from sparse_dot_topn import sp_matmul_topn

from assignment.arrays import Floats, Ints
from assignment.errors import InputError
from assignment.matching import exclusion, unaided
from assignment.matching.likeness import Comparer
from assignment.matching.neighbours import NEIGHBOURS, Neighbours, depth_for, nearest
from assignment.matching.pairs import Pairs, ends, keys
from assignment.matching.records import Records

# Farther neighbours are paired if their score is this share of the way from the last to the first.
NEAR = 0.4
# The neighbours of its likely matches are added, up to this many in each of two rounds.
FRIENDS = 100
LIKELY, POSSIBLE = 0.3, 0.03


def propose(records: Records, earlier: Pairs | None = None) -> Pairs:
    """Return the pairs that may match, those most in doubt first.

    `earlier` are the pairs of the same records before more were added. They keep their numbers.
    """
    kept = keys(earlier.one, earlier.other) if earlier else np.empty(0, np.int64)
    if len(records) and not records.columns and not len(kept):
        raise InputError("There is nothing to compare: no cell has a letter or a digit.")
    if not records.columns:
        return _uncompared(records, kept)
    neighbours = nearest(records)
    found, depth = _nearest_pairs(neighbours)
    found, depth = _with(found, depth, kept)
    if not len(found):
        return _uncompared(records, kept)

    measurer = _Measurer(records, neighbours, found, depth)
    pairs = measurer.learnt
    for _ in range(2):
        new = np.setdiff1d(_friends(pairs), keys(pairs.one, pairs.other))
        pairs = measurer.extended(pairs, new)
    doubt = np.abs(pairs.log_odds(pairs.weights))
    own = keys(pairs.one, pairs.other)
    new = np.flatnonzero(~np.isin(own, kept))
    return pairs.select(np.append(pairs.find(*ends(kept)), new[np.argsort(doubt[new])]))


def given_pairs(records: Records, one: ArrayLike, other: ArrayLike) -> Pairs:
    """Return the pairs that somebody else has chosen, in their order. One may be listed twice."""
    if not records.columns:
        raise InputError("There is nothing to compare: no cell has a letter or a digit.")
    found, place = np.unique(keys(one, other), return_inverse=True)
    neighbours = nearest(records)
    near, depth = _nearest_pairs(neighbours)
    near, depth = _with(near, depth, found)
    depth = depth[np.searchsorted(near, found)]
    return _Measurer(records, neighbours, found, depth).learnt.select(place)


class _Measurer:
    """It measures the first pairs, learns from them, and measures later ones in the same way."""

    def __init__(self, records: Records, neighbours: Neighbours, found: Ints, depth: Ints) -> None:
        self.records = records
        one, other = self._oriented(found)
        closest = depth == depth.min()
        self.comparer = Comparer(records, one[closest], other[closest])
        self.background = self._background(neighbours)
        measures = self._measures(one, other)
        guess = unaided.first_guess(measures[:, -1].astype(float))
        chance = expit(guess)
        self.centre = np.array([_midpoint(each, chance) for each in measures.T], np.float16)
        blank = np.isnan(measures[:: len(measures) // 20_000 + 1])
        _, first = np.unique(np.packbits(blank, axis=0), axis=1, return_index=True)
        self.blanks = first[blank[:, first].any(axis=0)]
        pairs = Pairs(
            records.side,
            records.one_each,
            one,
            other,
            depth,
            self._centred(measures),
            np.zeros(0),
            exclusion.INDEPENDENT,
            np.array(self.comparer.aligned, str),
        )
        self.learnt = unaided.learn(pairs, guess)

    def extended(self, pairs: Pairs, new: Ints) -> Pairs:
        if not len(new):
            return pairs
        one, other = self._oriented(new)
        return replace(
            pairs,
            one=np.append(pairs.one, one),
            other=np.append(pairs.other, other),
            depth=np.append(pairs.depth, np.full(len(new), NEIGHBOURS, np.uint8)),
            likeness=np.vstack([pairs.likeness, self._centred(self._measures(one, other))]),
        )

    def _oriented(self, found: Ints) -> tuple[Ints, Ints]:
        low, high = ends(found)
        is_swapped = self.records.side[low] & ~self.records.side[high]
        return np.where(is_swapped, high, low), np.where(is_swapped, low, high)

    def _background(self, neighbours: Neighbours) -> Floats:
        """Return (records,) how close each record is to its farthest neighbours."""
        total = np.zeros(len(self.records), np.float32)
        for far in neighbours.record.T[-2:]:
            rows = np.flatnonzero(far >= 0)
            total[rows] += self.comparer.closeness(rows, far[rows]) / 2
        return np.minimum(total, 0.5)

    def _measures(self, one: Ints, other: Ints) -> Floats:
        measures = self.comparer.likeness(one, other)
        background = (self.background[one] + self.background[other]) / 2
        contrast = (np.nan_to_num(measures[:, 0]) - background) / (1 - background)
        return np.column_stack([measures, contrast.astype(np.float16)])

    def _centred(self, measures: Floats) -> Floats:
        blank = np.isnan(measures[:, self.blanks])
        measures -= self.centre
        ones = np.ones(len(measures), np.float16)
        return np.column_stack([np.nan_to_num(measures, copy=False), blank / np.float16(2), ones])


def _midpoint(measure: Floats, chance: Floats) -> float:
    has = ~np.isnan(measure)
    values, chance = measure[has].astype(float), chance[has]
    return sum(values @ w / (w.sum() + 1e-9) for w in (chance, 1 - chance)) / 2


def _nearest_pairs(neighbours: Neighbours) -> tuple[Ints, Ints]:
    """Return the sorted keys of the pairs of near neighbours, and each one's depth."""
    score = neighbours.score
    is_near = score - score[:, -1:] >= NEAR * (score[:, :1] - score[:, -1:])
    is_near &= score >= 2 * score[:, -1:]
    is_near[:, : depth_for(len(score))] = True
    rank, record = np.nonzero((is_near & (neighbours.record >= 0)).T)
    found, first = np.unique(keys(record, neighbours.record[record, rank]), return_index=True)
    return found, rank[first].astype(np.uint8)


def _with(found: Ints, depth: Ints, more: Ints) -> tuple[Ints, Ints]:
    found, first = np.unique(np.append(found, more), return_index=True)
    return found, np.append(depth, np.full(len(more), NEIGHBOURS, np.uint8))[first]


def _friends(pairs: Pairs) -> Ints:
    """Return the keys of the pairs that would match if a likely and a possible match both held."""
    log_odds = pairs.log_odds(pairs.weights).clip(-15, 15)
    sent = exclusion.messages(log_odds, pairs.one, pairs.other, pairs.side, pairs.rivalry)
    chance = expit(log_odds + sent.sum(axis=0)).astype(np.float32)

    def graph(least: float) -> sparse.csr_matrix:
        rows, size = chance >= least, pairs.n_records
        half = sparse.csr_matrix((chance[rows], (pairs.one[rows], pairs.other[rows])), (size, size))
        return half + half.T

    likely, reached = graph(LIKELY), graph(POSSIBLE)
    for _ in range(2 if pairs.side.any() else 1):
        reached = sp_matmul_topn(likely, reached, FRIENDS, threshold=0.0)
    one, other = reached.nonzero()
    return keys(one, other)[one != other]


def _uncompared(records: Records, kept: Ints) -> Pairs:
    none = np.empty(0, np.int32)
    likeness, weights = np.zeros((0, 1), np.float16), np.zeros(1)
    empty = Pairs(
        records.side,
        records.one_each,
        none,
        none,
        none.astype(np.uint8),
        likeness,
        weights,
        exclusion.INDEPENDENT,
        np.empty(0, str),
    )
    return empty.extended(*ends(kept))
