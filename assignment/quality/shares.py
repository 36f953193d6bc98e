"""Each label's true share of the questions, with its precision and recall, from an audit.

The results split each of the audit's strata in two: those that say the label, and the rest. The
audit tells how many in each part truly have it. Where results are good, each part is nearly pure,
so the interval is narrower than the sample alone would give. This is post-stratification. For a
yes-or-no prediction it gains what the best-tuned prediction-powered inference does (Angelopoulos et
al., 2023), and it needs no large sample.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from assignment.arrays import Bools, Floats, Ints
from assignment.quality.audit import LEVEL

#: Each end of an interval supposes this many more audited results against it, on each side.
SUPPOSED = 0.5


class Shares(NamedTuple):
    """Each member is (labels,). NaN stands for a figure that is not defined."""

    share: Floats
    low: Floats
    high: Floats
    precision: Floats
    recall: Floats


def tally(says: Bools, strata: Ints, n_strata: int, weights: Bools | Ints | None = None) -> Floats:
    """Return one label's (2, strata) part of a count that `measure` takes. The rest are (k,)."""
    cell = ~says * n_strata + strata
    return np.bincount(cell, weights, 2 * n_strata).reshape(2, n_strata).astype(float)


def measure(
    sizes: Floats, seen: Floats, true: Floats, known: Floats | int = 0, n_known: int = 0
) -> Shares:
    """Return the figures from three (labels, 2, strata) counts.

    They count the results, the audited ones, and the audited ones that truly have the label. The
    middle axis holds the results that say the label, and then the rest. Beside those, `n_known`
    questions have a known value, of which `known` (labels,) have each label.
    """
    total, unseen = sizes[0].sum() + n_known, sizes - seen
    # A part with no audited result is like its side of the other strata, or else as results say.
    side_seen = seen.sum(axis=2, keepdims=True)
    side_rate = _ratio(true.sum(axis=2, keepdims=True), side_seen, np.array([[1.0], [0.0]]))
    found, missed = (true + unseen * _ratio(true, seen, side_rate)).sum(axis=2).T
    share = (known + found + missed) / total

    # A label in the audit stands for many results, and so takes more of what is supposed.
    weight = unseen / (seen + 1)
    extra = SUPPOSED * _ratio(weight, weight.sum(axis=2, keepdims=True), 0)
    certain = known + true.sum(axis=(1, 2))
    low = certain + _quantile(unseen, true, seen - true + extra, (1 - LEVEL) / 2)
    high = certain + _quantile(unseen, true + extra, seen - true, (1 + LEVEL) / 2)

    precision = np.where(side_seen[:, 0, 0] > 0, _ratio(found, sizes[:, 0].sum(axis=1)), np.nan)
    recall = np.where(true.any(axis=(1, 2)), _ratio(found, found + missed), np.nan)
    ends = np.minimum(low / total, share), np.maximum(high / total, share)
    return Shares(share, *ends, precision, recall)


def _quantile(unseen: Floats, have: Floats, lack: Floats, level: float) -> Floats:
    """Return (labels,) a quantile of the number of unaudited results that have the label.

    In each part that number is beta-binomial. Their sum is taken to be a beta with its moments.
    """
    count, rate = have + lack, _ratio(have, have + lack, 0)
    most = unseen.sum(axis=(1, 2))
    mean = _ratio((unseen * rate).sum(axis=(1, 2)), most, 0)
    spread = (unseen * rate * (1 - rate) * (count + unseen) / (count + 1)).sum(axis=(1, 2))
    strength = (_ratio(mean * (1 - mean) * most**2, spread, 0) - 1).clip(1e-6)
    quantile = betaincinv(mean * strength, (1 - mean) * strength, level)
    return most * np.where(spread > 0, quantile, mean)


def _ratio(part: Floats, whole: Floats, otherwise: Floats | float = np.nan) -> Floats:
    return np.where(whole > 0, part / np.where(whole > 0, whole, 1), otherwise)
