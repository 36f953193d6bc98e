"""What the answers teach about the measures: a Bayesian logistic regression on noisy labels.

The prior is centred on the weights that the records alone gave. How far to trust those is not
known, so several spreads are tried, and the one is kept that makes the answers likeliest.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from assignment.arrays import Floats, Ints, largest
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
    plain, verdict = _plain_pairs(pairs)
    weight = np.append(np.full(len(rows), share), np.ones(len(plain)))
    design = np.vstack([design, pairs.design(plain)])
    rivals, heard = np.append(rivals, np.zeros(len(plain))), np.append(heard, verdict)
    scaling = constants.SCALE_SPREAD * pairs.weights
    shape = np.eye(len(scaling)) + np.outer(scaling, scaling)
    shape[-1, -1] += constants.BIAS_SPREAD**2
    precision, before = np.linalg.inv(shape) / freedom**2, design @ pairs.weights

    best, change = _Posterior(-np.inf, scaling * 0, precision), scaling * 0
    for spread in constants.SPREADS:
        found = _climbed(design, before + rivals, heard, weight, precision / spread**2, change)
        oddness = np.log(spread / constants.USUAL_SPREAD) / constants.SPREAD_OF_SPREADS
        found, change = found._replace(evidence=found.evidence - oddness**2 / 2), found.change
        best = max(best, found, key=lambda each: each.evidence)

    # Doubt about the size of all the weights together changes no verdict, and is left out.
    weights = pairs.weights + best.change
    size = np.outer(weights, weights) / (weights @ best.curvature @ weights)
    covariance = (np.linalg.inv(best.curvature) - size).astype(np.float32)
    variance = np.concatenate([((x @ covariance) * x).sum(axis=1) for x in pairs.blocks()])
    # This is MacKay's approximation to the mean of a logistic over a normal.
    moderation = 1 / np.sqrt(1 + np.pi * variance / 8)
    after, heard = (before + rivals + design @ best.change)[: len(rows)], heard[: len(rows)]
    pull = share * variance[rows] * (expit(after + heard) - expit(after))
    log_odds = pairs.log_odds(weights).clip(-constants.SUREST, constants.SUREST)
    return Lesson(log_odds, moderation, (after - pull) * moderation[rows])


def _plain_pairs(pairs: Pairs) -> tuple[Ints, Floats]:
    """Return some pairs that nobody needs to ask about, and the log odds that each is taught with.

    Only doubtful pairs are asked. Weights that fit those alone could make any nonsense of the rest.
    """
    log_odds, found = pairs.log_odds(pairs.weights), []
    for sign, (most, share) in (-1, constants.PLAINLY_DIFFERENT), (1, constants.PLAINLY_SAME):
        rows = np.flatnonzero(sign * log_odds > constants.PLAIN)
        rows = rows[largest(sign * log_odds[rows], int(share * len(rows)))]
        found.append(rows[:: len(rows) // most + 1])
    return np.concatenate(found), constants.PLAIN_TEACHES * np.repeat(
        [-1, 1], list(map(len, found))
    )


def _climbed(
    design: Floats, offset: Floats, heard: Floats, weight: Floats, precision: Floats, change: Floats
) -> _Posterior:
    """Return the posterior of the change in the weights, by Newton's method from `change`."""
    for _ in range(MOST_STEPS):
        log_odds = design @ change + offset
        chance, after = expit(log_odds), expit(log_odds + heard)
        gradient = (weight * (after - chance)) @ design - precision @ change
        information = np.maximum(chance * (1 - chance) - after * (1 - after), 0)
        # Noisy labels make the likelihood flat in places, where a true step would be too long.
        cautious = np.maximum(information, chance * (1 - chance) / 2)
        step = np.linalg.solve((design.T * (weight * cautious)) @ design + precision, gradient)
        longest = np.abs(design @ step).max()
        change = change + step / max(longest / LONGEST_STEP, 1)
        if longest < CONVERGED:
            break
    curvature = (design.T * (weight * information)) @ design + precision
    likelihood = weight @ (log_expit(-log_odds) - log_expit(-log_odds - heard))
    occam = np.linalg.slogdet(precision)[1] - np.linalg.slogdet(curvature)[1]
    return _Posterior(likelihood + (occam - change @ precision @ change) / 2, change, curvature)
