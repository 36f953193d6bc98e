"""Which two labels workers cannot tell apart, judged from their answers with no result."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from assignment.agreement.levels import Points
from assignment.arrays import Ints, places_in_groups

#: Pairs of answers grow with the square of a question's answers, so only its first ones are used.
MOST_ANSWERS = 20


class Confused(NamedTuple):
    first: int
    second: int
    #: On which one worker gave the first and not the second, and another did the opposite.
    questions: int
    #: Of all such swaps. As in alpha, a question counts by its answers, and not by their pairs.
    share: float


def confused(question: Ints, ticks: Points, most: int) -> list[Confused]:
    """Return the most confused pairs of labels, commonest first. `ticks` is (answers, labels)."""
    rows = np.flatnonzero(places_in_groups(question) < MOST_ANSWERS)
    rows = rows[np.argsort(question[rows], kind="stable")]
    question, ticks = question[rows], ticks[rows]
    starts = [np.flatnonzero(question[gap:] == question[:-gap]) for gap in range(1, MOST_ANSWERS)]
    earlier = np.concatenate(starts)
    later = np.concatenate([start + gap for gap, start in enumerate(starts, 1)])

    difference, of_pair = ticks[earlier] - ticks[later], question[earlier]
    only_earlier, only_later = ((side > 0).astype(float) for side in (difference, -difference))
    weight = 1 / (np.bincount(question)[of_pair] - 1)
    swaps = only_earlier.T @ (only_later * weight[:, None])
    swaps = sparse.coo_array(sparse.triu(swaps + swaps.T))
    commonest = np.lexsort((swaps.col, swaps.row, -swaps.data.round(9)))[:most]

    def described(at: int) -> Confused:
        labels = int(swaps.row[at]), int(swaps.col[at])
        is_swap = difference[:, list(labels)].toarray().prod(axis=1) < 0
        share = float(swaps.data[at] / swaps.data.sum())
        return Confused(*labels, len(np.unique(of_pair[is_swap])), share)

    return [described(at) for at in commonest]
