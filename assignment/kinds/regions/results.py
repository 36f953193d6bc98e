"""From candidates to the result that has the highest expected F-score."""

from bisect import bisect
from dataclasses import dataclass

import numpy as np

from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.beliefs import Beliefs
from assignment.kinds.regions import priors
from assignment.kinds.regions.geometry import FURTHEST, distinct
from assignment.kinds.regions.marks import Marks
from assignment.tables import Table


@dataclass(frozen=True, eq=False)
class Objects(Beliefs):
    """`label` holds a question's candidates as marks, and `probability` their confidences.

    A question's own `confidence` is the F-score that its result is expected to earn.
    """

    #: For each candidate: the chances that it is a lure, and an object; the chance that its label
    #: and edges are right if it is one; and its mean difficulty as a lure, and as an object.
    doubts: Table
    unseen: Floats  # (n, classes) as in `Detection`
    objects: Floats  # (n,) how many true objects a question is expected to have, found or not


def best_cut(confidence: Floats, objects: float) -> float:
    """Return the confidence above which a candidate raises the expected F-score of all results.

    That is half the highest F-score to be had (Zheng et al., 2015). A few usual objects are
    counted in, or a project that has found nothing yet would take any candidate at all.
    """
    right = np.append(priors.PRIOR_MARKS * priors.USUAL_FSCORE, np.sort(confidence)[::-1]).cumsum()
    return float((right / (np.arange(len(right)) + objects + 2 * priors.PRIOR_MARKS)).max())


def chosen(candidates: Marks, cut: float, may_overlap: Bools) -> Ints:
    """Return the candidates above the cut, in the order of their places and with no repeats.

    `may_overlap` (questions,) is false where, of two spans that overlap, only the surer stays.
    """
    above = np.flatnonzero(candidates.confidence > cut)
    above = above[np.argsort(-candidates.confidence[above].round(9), kind="stable")]
    kept = candidates.take(above)
    above = above[distinct(kept.row, *kept.edges.T, kept.label)[0]]
    kept = candidates.take(above)
    is_kept = np.ones(len(kept.row), bool)
    clashing = np.flatnonzero(~may_overlap[kept.row])
    clashing = clashing[overlaps_another(kept.row[clashing], kept.edges[clashing])]
    taken: list[tuple[int, float, float]] = []
    for at in clashing[np.lexsort((-kept.confidence[clashing].round(9), kept.row[clashing]))]:
        row, start, end = span = kept.row[at], *kept.edges[at]
        place = bisect(taken, span)
        beside = taken[max(place - 1, 0) : place + 1]
        if any(row == other and start < until and since < end for other, since, until in beside):
            is_kept[at] = False
        else:
            taken.insert(place, span)
    return above[is_kept]


def overlaps_another(group: Ints, spans: Floats) -> Bools:
    """Return whether each span overlaps another of its group."""
    order = np.lexsort((spans[:, 0], group))
    start, end = (spans[order, :2].astype(np.int64) + 2 * FURTHEST * group[order, None]).T
    overlaps = np.zeros(len(order), bool)
    overlaps[order[1:]] = start[1:] < np.maximum.accumulate(end)[:-1]
    overlaps[order[:-1]] |= end[:-1] > start[1:]
    return overlaps


def expected_fscore(candidates: Marks, exists: Floats, result: Ints, unseen: Floats) -> Floats:
    """Return (n,) that of each question's result. `unseen` (n,) counts the objects nobody marked.

    Each object of the result earns 2 / (objects given + true objects) if it is right, in which
    case it is one of the true ones. An empty result earns 1 if there are none.
    """
    n, row = len(unseen), candidates.row
    given = np.bincount(row[result], minlength=n)
    mean, variance = (sum_by(row, x, n) + unseen for x in (exists, exists * (1 - exists)))
    total = (given + 1 + mean)[row] - exists
    spread = (variance[row] - exists * (1 - exists)) / total**2
    earned = sum_by(row[result], (2 * candidates.confidence / total * (1 + spread))[result], n)
    is_empty = np.exp(sum_by(row, np.log((1 - exists).clip(1e-300)), n) - unseen)
    return np.where(given > 0, earned, is_empty).clip(0, 1)
