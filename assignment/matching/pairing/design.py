"""The measures of pairs, arranged for a regression and small enough to store."""

import numpy as np
from scipy.special import expit

from assignment.arrays import Bools, Floats, Ints
from assignment.matching.pairing import unaided
from assignment.matching.pairing.likeness import Comparer
from assignment.matching.pairing.neighbours import Neighbours
from assignment.matching.pairing.records import Records
from assignment.matching.pairs import UNIT

# The arrangement is worked out on this many pairs, and pairs are measured this many at a time.
SAMPLE = 50_000
# A record that is closer than this to its far neighbours is probably one of many copies.
HIGHEST_BACKGROUND = 0.4
# The contrast of the closest pairs, between tables that word things alike, and the most that a
# lower one is multiplied by to reach it.
USUAL_CLOSEST, MOST_STRETCH = 0.6, 4


class Designer:
    """It centres each measure halfway between the pairs that seem to match and the rest.

    A blank is 0 there, and so says nothing. Since a blank may itself be telling, each pattern of
    blanks gets a column. A measure that repeats another is dropped, and the last column is all 1.
    """

    def __init__(
        self, records: Records, neighbours: Neighbours, one: Ints, other: Ints, depth: Ints
    ) -> None:
        is_closest = depth == depth.min()
        self._comparer = Comparer(records, one[is_closest], other[is_closest])
        self.aligned = self._comparer.aligned
        background = np.zeros(len(records), np.float32)
        for far in neighbours.record.T[-2:]:
            rows = np.flatnonzero(far >= 0)
            background[rows] += self._comparer.closeness(rows, far[rows]) / 2
        self._background = np.minimum(background, HIGHEST_BACKGROUND)

        self._scale = 1.0
        if records.is_between:
            # Two tables are linked because they overlap. If even their closest records are unlike,
            # then each words things in its own way.
            rows = np.flatnonzero(is_closest)[:: is_closest.sum() // SAMPLE + 1]
            closest = float(np.quantile(self.contrast(one[rows], other[rows]), 0.95))
            self._scale = float(np.clip(USUAL_CLOSEST / max(closest, 1e-3), 1, MOST_STRETCH))

        step = len(one) // SAMPLE + 1
        measures = self._measures(one[::step], other[::step])
        is_blank, chance = np.isnan(measures), expit(unaided.first_guess(measures[-1]))
        values, sides = np.nan_to_num(measures), np.column_stack([chance, 1 - chance])
        self._centre = ((values @ sides) / (~is_blank @ sides + 1e-9)).mean(axis=1)[:, None]
        self._kept = _distinct(np.where(is_blank, 0, values * UNIT + 1).astype(np.uint8))
        self._blanks = _distinct(is_blank & ~is_blank.all(axis=1, keepdims=True))

    def contrast(self, one: Ints, other: Ints) -> Floats:
        """Return (pairs,) how far two records are from being like their far neighbours, up to 1."""
        return self._contrast(self._comparer.closeness(one, other), one, other)

    def likeness(self, one: Ints, other: Ints) -> Ints:
        """Return `Pairs.likeness`."""
        found = np.full((len(one), len(self._kept) + len(self._blanks) + 1), UNIT, np.int8)
        for start in range(0, len(one), SAMPLE):
            rows = slice(start, start + SAMPLE)
            measures = self._measures(one[rows], other[rows])
            centred = np.nan_to_num(measures[self._kept] - self._centre[self._kept])
            both = np.vstack([centred, np.isnan(measures[self._blanks]) / np.float32(2)])
            found[rows, :-1] = np.rint(both.T * UNIT)
        return found

    def _contrast(self, closeness: Floats, one: Ints, other: Ints) -> Floats:
        background = (self._background[one] + self._background[other]) / 2
        return (self._scale * (np.nan_to_num(closeness) - background) / (1 - background)).clip(0, 1)

    def _measures(self, one: Ints, other: Ints) -> Floats:
        """Return (measures, pairs), of which the last is the contrast."""
        measures = self._comparer.measures(one, other)
        return np.array([*measures, self._contrast(measures[0], one, other)], np.float32)


def _distinct(rows: Ints | Bools) -> list[int]:
    """Return the first of each set of equal rows, but for those that are all 0."""
    found = {row.tobytes(): at for at, row in reversed(list(enumerate(rows))) if row.any()}
    return sorted(found.values())
