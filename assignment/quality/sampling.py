"""Choosing the questions to audit: a stratified sample, with Neyman's allocation.

`strata` (n,) is each question's stratum, or `OUTSIDE`. A question keeps its stratum for good, and
each stratum is sampled at random. The model only decides where the labels go, so an audit stays
valid however wrong the model is, and whatever happens to the results afterwards.
"""

import numpy as np

from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.metrics.metric import Metric

#: The stratum of a question that the sample was not drawn from.
OUTSIDE = -1
#: Strata on each side of the metric. More would leave few labels to each in a sample of 100.
BANDS = 3
#: Models are overconfident, so the draw takes no mark to be nearer to 0 or 1 than this.
LEAST_DOUBT = 0.05
#: No side counts for less than this share of the other, in case the metric is changed later.
LEAST_LEVERAGE = 0.1


def draw(
    metric: Metric,
    result: Ints,
    guess: Floats,
    size: int,
    rng: np.random.Generator,
    *,
    strata: Ints,
    drawn: Ints,
    admitted: Bools,
) -> tuple[Ints, Ints]:
    """Return the strata, and up to `size` questions beyond those `drawn`, in labelling order.

    `result` (n,) is -1 where there is none, and `guess` (n,) is `metric.guess_marks`. Questions
    that are `admitted` and still outside form new strata. Those with no result are drawn last.
    """
    guess = LEAST_DOUBT + (1 - 2 * LEAST_DOUBT) * guess
    side = np.where(result >= 0, metric.sides(result.clip(0)), -1)
    spread = _spread(metric, side, guess)

    strata, new = strata.copy(), admitted & (strata == OUTSIDE)
    for each in np.unique(side[new]):
        rows = np.flatnonzero(new & (side == each))
        strata[rows] = strata.max() + 1 + _bands(guess[rows], spread[rows])

    sample = _in_turn(strata, spread, drawn, rng)[:size]
    # A new stratum that the draw did not reach is left for a later draw to form again.
    strata[new & ~np.isin(strata, strata[sample])] = OUTSIDE
    return strata, sample


def _spread(metric: Metric, side: Ints, guess: Floats) -> Floats:
    """Return (n,) in proportion, the standard deviation that each mark gives the metric."""
    inside, count = side >= 0, len(metric.rises)
    totals = sum_by(side[inside], guess[inside], count)
    sizes = np.bincount(side[inside], minlength=count)
    # The metric as it is guessed to be, and then with one more mark on each side in turn.
    value = metric.quotient(totals[:, None] + np.eye(count, count + 1, 1), sizes)
    leverage = np.abs(value[1:] - value[0])
    leverage = np.maximum(leverage / (leverage.max() or 1), LEAST_LEVERAGE)
    return inside * leverage[side] * np.sqrt(guess * (1 - guess))


def _bands(guess: Floats, spread: Floats) -> Ints:
    """Return (n,) runs of `guess` with equal sums of `spread`. Equal guesses stay together."""
    if not spread.any():
        return np.zeros(len(guess), np.intp)
    cuts = np.quantile(guess, np.arange(1, BANDS) / BANDS, weights=spread, method="inverted_cdf")
    return np.searchsorted(cuts, guess)


def _in_turn(strata: Ints, spread: Floats, drawn: Ints, rng: np.random.Generator) -> Ints:
    """Order the questions not yet drawn so that the sample is well allocated wherever it stops.

    A stratum's share is its sum of `spread`, and its k-th question is due at about k / share. Each
    stratum's first is due at once. The jitter keeps an auditor from telling strata by the order.
    """
    inside = strata != OUTSIDE
    share = sum_by(strata[inside], spread[inside], strata.max(initial=0) + 1)
    inside[drawn] = False
    left = rng.permutation(np.flatnonzero(inside))
    left = left[np.argsort(strata[left], kind="stable")]

    stratum = strata[left]
    earlier = np.bincount(strata[drawn], minlength=len(share))[stratum]
    k = earlier + np.arange(len(left)) - np.searchsorted(stratum, stratum)
    due = np.full(len(left), np.inf)
    np.divide(k - rng.random(len(left)), share[stratum], out=due, where=share[stratum] > 0)
    return left[np.argsort(due, kind="stable")]
