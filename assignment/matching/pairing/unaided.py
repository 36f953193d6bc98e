"""Learning which measures tell a match, from the records alone.

A first guess labels the pairs. Rivalry corrects those labels, a logistic regression learns from
them, and its predictions are the next guess.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from assignment.arrays import Floats
from assignment.matching import constants
from assignment.matching.exclusion import Rivals
from assignment.matching.pairs import Pairs

ROUNDS = 8
# The regression sees at most this many pairs.
MOST_LEARNT = 60_000
# `UNAIDED_SPREAD` is for this many. The labels are its own, so they count alike however few they
# are, and beyond this many only as their square root.
WORTH = 3_000


def first_guess(contrast: Floats) -> Floats:
    """Return the log odds of pairs that stand out so far from their records' far neighbours."""
    return constants.FIRST_SLOPE * (contrast - constants.FIRST_CUT)


def learn(pairs: Pairs, log_odds: Floats) -> Pairs:
    """Return the pairs with their `weights` and `rivalry`, starting from a guess."""
    rows = slice(None, None, len(pairs) // MOST_LEARNT + 1)
    design, weights = pairs.design(rows), pairs.weights
    if pairs.side.any():
        pairs = replace(pairs, rivalry=np.array([constants.FIRST_RIVALRY] * 2))
    rivals = Rivals(pairs)
    for _ in range(ROUNDS):
        believed = log_odds + rivals.added(log_odds)
        rivals.learn(log_odds)
        weights = _regression(design, expit(constants.SHARPENING * believed[rows]), weights)
        log_odds = pairs.log_odds(weights).clip(-constants.SUREST, constants.SUREST)
    return replace(pairs, weights=weights, rivalry=rivals.rivalry)


def _regression(design: Floats, target: Floats, weights: Floats) -> Floats:
    """Return the weights after some of Newton's steps. The last column is the intercept's."""
    tightening = min(len(design) / WORTH, (len(design) / WORTH) ** 0.5)
    precision = np.full(len(weights), tightening / constants.UNAIDED_SPREAD**2)
    precision[-1] = 0.01
    for _ in range(2 if weights.any() else 6):
        chance = expit(design @ weights.astype(np.float32))
        gradient = (target - chance).astype(np.float32) @ design - precision * weights
        curvature = (design.T * (chance * (1 - chance))) @ design + np.diag(precision)
        weights = weights + np.linalg.solve(curvature, gradient)
    return weights
