"""Learning which measures tell a match, from the records alone. See docs/matching-model.md."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from assignment.arrays import Floats
from assignment.matching import exclusion
from assignment.matching.pairs import Pairs

ROUNDS = 8
CUT, SLOPE = 0.4, 12.0
SHARP = 1.25
SPREAD = 0.5
WORTH = 3000
MOST = 40_000


def first_guess(contrast: Floats) -> Floats:
    return SLOPE * (contrast - CUT)


def learn(pairs: Pairs, guess: Floats) -> Pairs:
    """Return the pairs with their `weights` and `rivalry`."""
    design = pairs.likeness.astype(np.float32)
    log_odds, weights = guess.astype(float), np.zeros(design.shape[1])
    rivalry = np.array([[3.0, 0.1]] * 2) if pairs.side.any() else exclusion.INDEPENDENT
    where = pairs.one, pairs.other, pairs.side
    for _ in range(ROUNDS):
        if pairs.one_each:
            rivalry = np.column_stack([rivalry[:, 0], [exclusion.NEVER] * 2])
        sent = exclusion.messages(log_odds, *where, rivalry)
        chance = expit(log_odds + sent.sum(axis=0))
        rivalry = exclusion.learnt(
            chance, *where, exclusion.matched(log_odds, sent, *where, rivalry)
        )
        target = expit(SHARP * (log_odds + sent.sum(axis=0)))
        weights = _regression(design, target, weights)
        log_odds = (design @ weights).clip(-15, 15)
    return replace(pairs, weights=weights, rivalry=rivalry)


def _regression(design: Floats, target: Floats, weights: Floats) -> Floats:
    precision = np.full(len(weights), SPREAD**-2) * max(len(design) / WORTH, 1) ** 0.5
    precision[-1] = 0.01
    for _ in range(3 if weights.any() else 6):
        chance = expit(design @ weights.astype(np.float32))
        gradient = (target - chance).astype(np.float32) @ design - precision * weights
        curvature = (design.T * (chance * (1 - chance))) @ design + np.diag(precision)
        weights = weights + np.linalg.solve(curvature, gradient)
    return weights
