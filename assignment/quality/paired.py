"""Scoring several sets of results on one audit, and telling whether they differ.

Every set is marked on the same questions. A hard question costs them all alike, so the difference
between two is known much better than either's score. The intervals come from a Bayesian bootstrap
within the audit's strata. As in `audit`, each end supposes one more question that goes against it,
so a few questions that all agree do not give a narrow interval.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assignment.arrays import Bools, Floats, Ints
from assignment.metrics.metric import Metric
from assignment.quality.audit import LEVEL

DRAWS = 8_000
#: Pairs of a number of answers and the quality that they gave, fewest first.
Curve = Sequence[tuple[int, float]]


class Sample(NamedTuple):
    strata: Ints  # (m,) of each audited question
    weight: Floats  # (m,) how many questions each stands for


class Marked(NamedTuple):
    """How one set of results did on each question of a sample. `Metric` explains the terms."""

    side: Ints  # (m,)
    mark: Floats  # (m,)


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def marked(metric: Metric, result: Ints, truth: Ints, has_result: Bools) -> Marked:
    """Return the marks of (m,) results. A missing one is a miss, or does not report the target."""
    result = np.where(has_result, result, 0)
    side = np.where(has_result, metric.sides(result), len(metric.rises) - 1)
    counts_for = np.array(metric.rises)[side]
    return Marked(side, metric.marks(result, truth) * (has_result | ~counts_for))


def score(metric: Metric, sample: Sample, one: Marked) -> float:
    """Return the metric of all the questions that the sample stands for."""
    return float(_scores(metric, sample.weight[None], one)[0])


def interval(metric: Metric, sample: Sample, one: Marked) -> Interval:
    """Return the score with its 95% interval, which closes as the audit nears every question."""
    rng, ends = np.random.default_rng(0), []
    for supposed, tail in (_miss(metric), (1 - LEVEL) / 2), (_HIT, (1 + LEVEL) / 2):
        counts, [kinds] = _populations(sample, [one], [supposed], rng, is_finite=True)
        ends.append(float(np.quantile(_scores(metric, counts, kinds), tail)))
    value = score(metric, sample, one)
    return Interval(value, min(ends[0], value), max(ends[1], value))


def lead(metric: Metric, sample: Sample, first: Marked, second: Marked, among: int) -> Interval:
    """Return by how much `first` scores above `second`, two of `among` sets.

    The interval is for questions like these, so even a whole audit leaves room for luck. It holds
    for all pairs together with 95% confidence (Bonferroni), since the pair is picked afterwards.
    """
    rng, miss, ends = np.random.default_rng(0), _miss(metric), []
    tail = (1 - LEVEL) / (among * (among - 1))
    for supposed, at in ([miss, _HIT], tail), ([_HIT, miss], 1 - tail):
        counts, kinds = _populations(sample, [first, second], supposed, rng, is_finite=False)
        scores = [_scores(metric, counts, each) for each in kinds]
        ends.append(float(np.quantile(scores[0] - scores[1], at)))
    value = score(metric, sample, first) - score(metric, sample, second)
    return Interval(value, min(ends[0], value), max(ends[1], value))


def saving(first: Curve, second: Curve) -> float | None:
    """Return by what share `first` needed fewer answers than `second` for the latter's quality.

    Answers that `second` bought after it had levelled off are not held against it.
    """
    needed, own = (_answers_to_reach(curve, second[-1][1]) for curve in (first, second))
    return 1 - needed / own if needed is not None and own else None


def _answers_to_reach(curve: Curve, quality: float) -> float | None:
    """Return the number of answers from which the curve stays at or above `quality`."""
    if curve[-1][1] < quality:
        return None
    for (later, above), (earlier, below) in pairwise(reversed(curve)):
        if below < quality:
            return earlier + (later - earlier) * (quality - below) / (above - below)
    return curve[0][0]


#: The side and the mark of a question that does the metric most good.
_HIT = 0, 1.0


def _miss(metric: Metric) -> tuple[int, float]:
    return len(metric.rises) - 1, float(not metric.rises[-1])


def _scores(metric: Metric, counts: Floats, kinds: Marked) -> Floats:
    """Return (draws,) the metric where there are `counts` (draws, k) of k kinds of question."""
    on_side = kinds.side == np.arange(len(metric.rises))[:, None]
    return metric.quotient((on_side * kinds.mark) @ counts.T, on_side @ counts.T)


def _populations(
    sample: Sample,
    sets: Sequence[Marked],
    supposed: Sequence[tuple[int, float]],
    rng: np.random.Generator,
    *,
    is_finite: bool,
) -> tuple[Floats, list[Marked]]:
    """Return (draws, k) how many questions there may be of each kind, and each set's k marks.

    Questions are of one kind if every set did the same on them. The last kind is the `supposed`
    question, which the strata share by how many questions one of their labels stands for.
    """
    rows = np.column_stack([column for each in sets for column in each])
    kinds, kind = np.unique(rows, axis=0, return_inverse=True)
    kinds = np.vstack([kinds, np.ravel(supposed)])
    strata, stratum = np.unique(sample.strata, return_inverse=True)
    seen = np.zeros((len(strata), len(kinds)))
    np.add.at(seen, (stratum, kind), 1)
    sizes = np.bincount(stratum, sample.weight)
    unseen = (sizes - seen.sum(axis=1) * is_finite).round().astype(np.intp)
    share = unseen / (seen.sum(axis=1) + 1)

    counts = np.tile(seen.sum(axis=0) * is_finite, (DRAWS, 1))
    for each in np.flatnonzero(unseen):
        prior = np.append(seen[each, :-1], share[each] / share.sum())
        chances = rng.dirichlet(prior[prior > 0], DRAWS)
        if is_finite:
            counts[:, prior > 0] += rng.multinomial(unseen[each], chances)
        else:
            counts[:, prior > 0] += rng.gamma(unseen[each], size=(DRAWS, 1)) * chances
    sides, marks = kinds.T[0::2].astype(np.intp), kinds.T[1::2]
    return counts, list(map(Marked, sides, marks))
