"""Measured quality: what a sample of true labels says about the results that it was drawn from.

`sample` is (m,) distinct question numbers, and `truth` (m,) their labels, or -1 for none yet.
A question whose result is -1 has none, and counts for nothing. A truth of `NOT_ASKED`
says that the question should have no result, so any result that it has is a mistake.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from assignment.arrays import Bools, Floats, Ints
from assignment.beliefs import Beliefs
from assignment.errors import InputError
from assignment.metrics.metric import Metric
from assignment.quality.sampling import OUTSIDE
from assignment.task import Task

NOT_ASKED = -2
LEVEL = 0.95
# Intervals are quantiles of this many seeded draws, which is exact to about 0.002.
DRAWS = 20_000


@dataclass(frozen=True)
class Audit:
    """The metric of `covers` results with its 95% interval, from `size` audited questions."""

    value: float | None
    low: float | None
    high: float | None
    size: int
    covers: int = 0
    #: Results that the sample says nothing about.
    uncovered: int = 0
    #: `(question, result)` for each audited result that the metric counts as a mistake.
    differences: list[tuple[int, Any]] = field(default_factory=list)
    #: `[side, results, audited, differences]` for each stratum on each side of the metric.
    tally: list[list[int]] = field(default_factory=list)


def measure(
    task: Task,
    beliefs: Beliefs,
    sample: ArrayLike,
    truth: ArrayLike,
    strata: Ints | None = None,
    *,
    parts: Floats | None = None,
    draws: int = DRAWS,
) -> Audit:
    """The audit covers the results in those `strata` (n,) that have a labelled one.

    Without `strata`, the sample is a simple random one of all the questions. With `parts`, which
    is (2, m) as `FieldTask.audited_parts` gives it, the figure is the ratio of their totals.
    """
    metric, result = task.scoring, beliefs.result
    strata = np.zeros(len(result), np.intp) if strata is None else strata
    counted = _counted(beliefs, sample, truth)
    sample, truth, is_asked = _labelled(beliefs, sample, truth)
    if (strata[sample] == OUTSIDE).any():
        raise InputError("Each audited question must be in a stratum.")
    covered = (result >= 0) & np.isin(strata, strata[sample])
    uncovered = int((~covered & (result >= 0)).sum())
    if not len(sample):
        return Audit(None, None, None, 0, uncovered=uncovered)

    # Results may have changed sides since the draw, so each stratum is split by today's sides.
    shape = (len(metric.rises), strata.max() + 1)
    cell = metric.sides(result.clip(0)) * shape[1] + strata

    def by_cell(questions: Ints | Bools, weights: Floats | Bools | None = None) -> Floats:
        return np.bincount(cell[questions], weights, shape[0] * shape[1]).reshape(shape)

    differs = metric.is_mistake(result[sample], truth) | ~is_asked
    sizes, seen = by_cell(covered), by_cell(sample)
    marks = by_cell(sample, metric.marks(result[sample], truth) * is_asked)
    tally = np.stack([np.indices(shape)[0], sizes, seen, by_cell(sample, differs)], axis=-1)
    if parts is None:
        figures = _estimate(metric, sizes, seen, marks, draws)
    else:
        figures = _ratio(parts[:, counted], cell[sample], sizes.ravel(), draws)
    return Audit(
        *figures,
        size=len(sample),
        covers=int(covered.sum()),
        uncovered=uncovered,
        differences=np.column_stack([sample, result[sample]])[differs].tolist(),
        tally=tally[sizes > 0].astype(int).tolist(),
    )


def verdicts(
    task: Task, beliefs: Beliefs, sample: ArrayLike, truth: ArrayLike, parts: Floats | None = None
) -> tuple[Floats, Floats]:
    """Return each audited result's confidence and how far it is right, for `Fit.audited`."""
    counted = _counted(beliefs, sample, truth)
    sample, truth, is_asked = _labelled(beliefs, sample, truth)
    marks = (task.scoring.is_right(beliefs.result[sample], truth) & is_asked).astype(float)
    if parts is not None:
        earned, possible = parts[:, counted]
        np.divide(earned, possible, out=marks, where=possible > 0)
    return beliefs.confidence[sample], marks


def _estimate(
    metric: Metric, sizes: Floats, seen: Floats, marks: Floats, draws: int
) -> tuple[float | None, float | None, float | None]:
    """Return (value, low, high) from each cell's results, audited results and marks."""
    whole = sizes.sum(axis=1).astype(np.intp)
    if not metric.ratio(marks.sum(axis=1), whole)[1]:
        return None, None, None

    rng, extra = np.random.default_rng(0), 1 / len(whole)
    bounds = [
        _possible_totals(sizes[side], seen[side], marks[side], extra, draws, rng)
        for side in range(len(whole))
    ]
    bounds = [
        ends if rises else ends[::-1] for ends, rises in zip(bounds, metric.rises, strict=True)
    ]
    worst, best = metric.quotient(np.array(bounds), whole)
    low, high = np.quantile(worst, (1 - LEVEL) / 2), np.quantile(best, (1 + LEVEL) / 2)

    # A cell with no label is taken to be like the rest of its side. A side with none has no value.
    sampled = (sizes * (seen > 0)).sum(axis=1)
    if ((sampled == 0) & (whole > 0)).any():
        return None, float(low), float(high)
    totals = (marks * sizes / seen.clip(1)).sum(axis=1) * whole / sampled.clip(1)
    value = float(metric.quotient(totals, whole))
    return value, min(float(low), value), max(float(high), value)


def _possible_totals(
    sizes: Floats, seen: Floats, marks: Floats, extra: float, draws: int, rng: np.random.Generator
) -> Floats:
    """Return (2, draws) what one side's marks may add up to. The arrays are (strata,).

    The first row supposes that `extra` more questions were audited and earned 0; the second, that
    they earned 1. For one stratum and one question, that is Clopper and Pearson's interval. Strata
    share the extra by how many questions a label stands for (Tiwari, Clegg and Zou, 2006), so a
    large stratum in which no mistake was found still widens the interval.
    """
    total, unseen = np.full((2, draws), float(marks.sum())), (sizes - seen).astype(np.intp)
    weight = unseen / (seen + 1)
    for each in np.flatnonzero(unseen):
        supposed = extra * weight[each] / weight.sum() * np.array([[0.0], [1.0]])
        good, bad = marks[each] + supposed, seen[each] - marks[each] + supposed[::-1]
        share = rng.beta(good.clip(1e-9), bad.clip(1e-9), total.shape)
        total += rng.binomial(unseen[each], share)
    return total


def _ratio(
    parts: Floats, stratum: Ints, sizes: Floats, draws: int
) -> tuple[float | None, float | None, float | None]:
    """Return (value, low, high) of all that the results earn, over all that they could.

    Questions are the unit, since the parts of one go wrong together. A stratum's unseen questions
    are a random mixture of its audited ones: the Bayesian bootstrap, in a finite population. As in
    `_possible_totals`, one more question is supposed, which earned nothing or all that it could.
    """
    seen = np.bincount(stratum, minlength=len(sizes))
    earned, possible = parts @ (sizes / seen.clip(1))[stratum]
    if not possible:
        return None, None, None
    # The supposed question is as large as the one that a part picked at random belongs to.
    supposed = parts[1] @ parts[1] / parts[1].sum() * np.array([[0, 1], [1, 1]])
    rng, unseen, draws = np.random.default_rng(0), sizes - seen, draws // 5
    weight, totals = unseen / (seen + 1), np.tile(parts.sum(axis=1), (2, draws, 1))
    for each in np.flatnonzero(unseen):
        kinds, times = np.unique(parts[:, stratum == each].T, axis=0, return_counts=True)
        shares = rng.dirichlet([*times, weight[each] / weight.sum()], draws)
        counts = rng.multinomial(int(unseen[each]), shares)
        totals += counts[:, :-1] @ kinds + counts[:, -1:] * supposed[:, None]
    worst, best = totals[..., 0] / totals[..., 1]
    value = float(earned / possible)
    low, high = np.quantile(worst, (1 - LEVEL) / 2), np.quantile(best, (1 + LEVEL) / 2)
    return value, min(float(low), value), max(float(high), value)


def _labelled(beliefs: Beliefs, sample: ArrayLike, truth: ArrayLike) -> tuple[Ints, Ints, Bools]:
    """Return the questions that count, their labels, and whether each should have a result."""
    counted = _counted(beliefs, sample, truth)
    sample, truth = (np.asarray(each, dtype=np.intp)[counted] for each in (sample, truth))
    return sample, truth.clip(min=0), truth >= 0


def _counted(beliefs: Beliefs, sample: ArrayLike, truth: ArrayLike) -> Bools:
    """Return (m,) which of the sample have both a label and a result."""
    sample, truth = np.asarray(sample, dtype=np.intp), np.asarray(truth, dtype=np.intp)
    if sample.ndim != 1 or sample.shape != truth.shape:
        raise InputError("An audit needs one true label for each sampled question.")
    if len(np.unique(sample)) < len(sample) or ((sample < 0) | (sample >= len(beliefs))).any():
        raise InputError(f"Audited questions must be distinct, from 0 to {len(beliefs) - 1}.")
    counted: Bools = ((truth >= 0) | (truth == NOT_ASKED)) & (beliefs.result[sample] >= 0)
    return counted
