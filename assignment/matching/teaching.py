"""What the answers teach about the measures: a Bayesian logistic regression on noisy labels.

The prior is centred on the weights that the records alone gave. How far to trust those is not
known, so several spreads are tried, and the one is kept that makes the answers likeliest.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from assignment.arrays import Floats, Ints
from assignment.matching import constants
from assignment.matching.pairs import Pairs

MOST_STEPS, LONGEST_STEP, CONVERGED = 10, 3.0, 0.1


class Lesson(NamedTuple):
    log_odds: Floats  # (pairs,) by likeness
    moderation: Floats  # (pairs,) up to 1: what is left of any log odds, given the weights' doubt
    unheard: Floats  # (rows,) with the rivals, as if the pair's own answers had taught nothing


class _Posterior(NamedTuple):
    """Laplace's approximation, under one spread."""

    evidence: float
    change: Floats  # (measures,) in the weights
    curvature: Floats  # (measures, measures)


def taught(pairs: Pairs, rows: Ints, rivals: Floats, heard: Floats, freedom: float) -> Lesson:
    """Learn from the pairs in `rows`, to whose log odds their rivals and answers add so much.

    `freedom`, up to 1, scales how far the weights may move.
    """
    design, share = pairs.design(rows).astype(float), min(constants.MOST_TAUGHT / len(rows), 1)
    scaling = constants.SCALE_SPREAD * pairs.weights
    shape = np.eye(len(scaling)) + np.outer(scaling, scaling)
    shape[-1, -1] += constants.BIAS_SPREAD**2
    precision, before = np.linalg.inv(shape) / freedom**2, design @ pairs.weights

    best, change = _Posterior(-np.inf, scaling * 0, precision), scaling * 0
    for spread in constants.SPREADS:
        found = _climbed(design, before + rivals, heard, share, precision / spread**2, change)
        oddness = np.log(spread / constants.USUAL_SPREAD) / constants.SPREAD_OF_SPREADS
        found, change = found._replace(evidence=found.evidence - oddness**2 / 2), found.change
        best = max(best, found, key=lambda each: each.evidence)

    covariance = np.linalg.inv(best.curvature).astype(np.float32)
    variance = np.concatenate([((x @ covariance) * x).sum(axis=1) for x in pairs.blocks()])
    # This is MacKay's approximation to the mean of a logistic over a normal.
    moderation = 1 / np.sqrt(1 + np.pi * variance / 8)
    after = before + rivals + design @ best.change
    pull = share * variance[rows] * (expit(after + heard) - expit(after))
    log_odds = pairs.log_odds(pairs.weights + best.change).clip(-constants.SUREST, constants.SUREST)
    return Lesson(log_odds, moderation, (after - pull) * moderation[rows])


def _climbed(
    design: Floats, offset: Floats, heard: Floats, share: float, precision: Floats, change: Floats
) -> _Posterior:
    """Return the posterior of the change in the weights, by Newton's method from `change`."""
    for _ in range(MOST_STEPS):
        log_odds = design @ change + offset
        chance, after = expit(log_odds), expit(log_odds + heard)
        gradient = share * (after - chance) @ design - precision @ change
        information = np.maximum(chance * (1 - chance) - after * (1 - after), 0)
        # Noisy labels make the likelihood flat in places, where a true step would be too long.
        cautious = np.maximum(information, chance * (1 - chance) / 2)
        step = np.linalg.solve(share * (design.T * cautious) @ design + precision, gradient)
        longest = np.abs(design @ step).max()
        change = change + step / max(longest / LONGEST_STEP, 1)
        if longest < CONVERGED:
            break
    curvature = share * (design.T * information) @ design + precision
    likelihood = share * (log_expit(-log_odds) - log_expit(-log_odds - heard)).sum()
    occam = np.linalg.slogdet(precision)[1] - np.linalg.slogdet(curvature)[1]
    return _Posterior(likelihood + (occam - change @ precision @ change) / 2, change, curvature)
