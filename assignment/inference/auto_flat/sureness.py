"""What a stated confidence, or a machine's probability, says about an answer being right.

Only how it varies within a worker counts, so one who always claims certainty gains nothing.
"""

import numpy as np
from scipy.special import expit, logit

from assignment.arrays import Bools, Floats, Ints, row_sums

# Confidence is taken as log-odds, rounded to one of these levels.
STEP = 0.5
LEVELS = np.arange(-4, 9) * STEP
# Squeezing it first makes 0 and 1 finite.
SQUEEZE = 0.02

# The prior on a slope, where 1 is a calibrated worker and 0 is one whose confidence means nothing.
SLOPE = 0.3
GROUP_SPREAD = 0.3
OWN_SPREAD = 0.3
NEWTON_STEPS = 4


def level_of(confidence: Floats) -> Ints:
    odds = logit(SQUEEZE + (1 - 2 * SQUEEZE) * confidence)
    return np.maximum(np.rint((odds - LEVELS[0]) / STEP), 0).astype(np.intp)


def lifts(right: Floats, given: Floats, machine: Bools) -> Floats:
    """(workers, levels) P(level | right) / P(level | wrong).

    `given` counts each worker's answers at each level, and `right` those that were right.
    The fit is a logistic regression for each worker, whose slopes are pooled among people and,
    apart from them, among machines.
    """
    total = row_sums(given)
    usual = (given @ LEVELS + 1e-9 * LEVELS.mean()) / (total + 1e-9)
    surer = LEVELS - usual[:, None]
    base = logit(((row_sums(right) + 1e-9) / (total + 2e-9)).clip(1e-6, 1 - 1e-6))[:, None]
    offset, slope = np.zeros((len(total), 1)), np.full((len(total), 1), SLOPE)
    for _ in range(NEWTON_STEPS):
        chance = expit(base + offset + slope * surer)
        surplus, weight = right - given * chance, given * chance * (1 - chance)
        mass = row_sums(weight)[:, None] + 1
        # Measuring from the weighted centre lets the two parameters be solved for in turn.
        centre = row_sums(weight * surer)[:, None] / mass
        gradient = row_sums(surplus * (surer - centre))
        curvature = row_sums(weight * (surer - centre) ** 2)
        change = _pooled(slope[:, 0], gradient, curvature, machine)[:, None] - slope
        change = change.clip(-0.5, 0.5)
        offset += (row_sums(surplus)[:, None] / mass - centre * change).clip(-1, 1)
        slope += change
    # Nothing is known of how a newcomer uses the scale.
    return np.exp((offset + slope * surer) * (total > 0)[:, None])


def _pooled(slope: Floats, gradient: Floats, curvature: Floats, machine: Bools) -> Floats:
    """(workers,) slopes after a Newton step on them and on their groups' means together."""
    pull, shrink = curvature * slope + gradient, 1 / (1 + curvature * OWN_SPREAD**2)
    evidence = np.bincount(machine, pull * shrink, 2) + SLOPE / GROUP_SPREAD**2
    precision = np.bincount(machine, curvature * shrink, 2) + 1 / GROUP_SPREAD**2
    return shrink * ((evidence / precision)[machine.astype(np.intp)] + pull * OWN_SPREAD**2)
