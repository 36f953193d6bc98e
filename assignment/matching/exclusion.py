"""What a record's other pairs say about one of them, by belief propagation.

The chance of a set of matches is the product of their odds, and of a factor for each record: 1 if
it has no match, `first` if it has one, and `further` again for each more. With both at 1 the pairs
are independent. With `further` at 0 a record has at most one match, and this is the propagation
of Bayati, Shah and Sharma (2008). `rivalry` is (2, 2): [first, further] for each table.
"""

import numpy as np
from scipy.special import expit

from assignment.arrays import Bools, Floats, Ints, sum_by

#: The `further` of a record that has at most one match.
NEVER = 1e-12
PASSES = 30
# Without a limit, records that have no match would be pushed into one, which raises `first` again.
HIGHEST_FIRST = 30.0
INDEPENDENT = np.ones((2, 2))


def messages(log_odds: Floats, one: Ints, other: Ints, side: Bools, rivalry: Floats) -> Floats:
    """Return (2, pairs) what each of a pair's two records adds to its log odds."""
    sent = np.zeros((2, len(one)))
    if (rivalry == 1).all():
        return sent
    records = np.stack([one, other])
    first, further = rivalry.T[:, side[records].astype(int)]
    scale, ratio = np.log(first), first / further
    shifted = log_odds + np.log(further)
    for _ in range(PASSES):
        own = np.log1p(np.exp(shifted + sent[::-1]))
        rivals = np.maximum(sum_by(records.ravel(), own.ravel(), len(side))[records] - own, 0)
        step = scale - np.log1p((1 - ratio) * np.expm1(-rivals)) - sent
        sent += 0.7 * step
        if np.abs(step).max(initial=0) < 0.02:
            break
    return sent


def learnt(chance: Floats, one: Ints, other: Ints, side: Bools, counted: Floats) -> Floats:
    """Return the rivalry of records that have so many matches.

    Were the pairs independent, the number of a record's matches would be Poisson's. The factors are
    how far the numbers with none, one and more depart from that. `counted` is (records,) each
    record's chance of having a match at all.
    """
    records = np.concatenate([one, other])
    degree = sum_by(records, np.tile(chance, 2), len(side))
    is_paired = np.bincount(records, minlength=len(side)) > 0
    rivalry = np.ones((2, 2))
    for table in range(2):
        rows = is_paired & (side == table)
        matches, matched = degree[rows].sum() + 2, counted[rows].sum() + 1
        mean = matches / (rows.sum() + 2)
        further = min(2 * max(matches - matched, 1) / matched / mean, 1)
        first = matched / (rows.sum() + 2 - matched) / mean
        rivalry[table] = np.clip(first, 1, HIGHEST_FIRST) ** (1 - further), further
    return rivalry


def matched(
    log_odds: Floats, sent: Floats, one: Ints, other: Ints, side: Bools, rivalry: Floats
) -> Floats:
    """Return (records,) the chance that each record has any match."""
    records = np.stack([one, other])
    first, further = rivalry.T[:, side.astype(int)]
    own = np.log1p(np.exp(log_odds + sent[::-1]) * further[records])
    total = sum_by(records.ravel(), own.ravel(), len(side)).clip(1e-300, 100)
    return expit(np.log(first / further) + np.log(np.expm1(total)))
