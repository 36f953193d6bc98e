"""What the answers teach about the measures: a Bayesian logistic regression on noisy labels.

The prior is centred on the weights that the records alone gave. How far to trust those is not
known, so several spreads are tried, and the one is kept that makes the answers likeliest.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit

from assignment.arrays import Floats, Ints
from assignment.matching.pairs import Pairs

SPREADS = (0.25, 0.5, 1.0, 2.0, 4.0)
USUAL, WIDTH = 1.5, 0.7
SCALE_SPREAD, BIAS_SPREAD = 0.3, 1.5
MOST_TAUGHT = 1000
ANCHOR = 0.7


class Lesson(NamedTuple):
    log_odds: Floats  # (pairs,) by their likeness, drawn towards 0 where the weights are in doubt
    unheard: Floats  # (rows,) the same with the rivals, as if the pair's own answers were not known


def taught(pairs: Pairs, rows: Ints, rivals: Floats, heard: Floats) -> Lesson:
    """Learn from the pairs in `rows`. `heard` is the log-likelihood ratio of each one's answers."""
    design, share = pairs.likeness[rows].astype(float), min(MOST_TAUGHT / len(rows), 1)
    first, further = pairs.rivalry.T
    held = 1 - ANCHOR * ((1 - further) * (1 - 1 / first)).mean()
    shape = np.eye(design.shape[1]) + SCALE_SPREAD**2 * np.outer(pairs.weights, pairs.weights)
    shape[-1, -1] += BIAS_SPREAD**2
    inverse = np.linalg.inv(shape) / held**2
    offset = design @ pairs.weights + rivals

    def climbed(change: Floats, precision: Floats) -> tuple[float, Floats, Floats]:
        for _ in range(10):
            log_odds = design @ change + offset
            chance, after = expit(log_odds), expit(log_odds + heard)
            gradient = share * (after - chance) @ design - precision @ change
            information = np.maximum(chance * (1 - chance) - after * (1 - after), 0)
            bound = np.maximum(information, chance * (1 - chance) / 2)
            step = np.linalg.solve(share * (design.T * bound) @ design + precision, gradient)
            longest = np.abs(design @ step).max()
            change = change + step / max(longest / 3, 1)
            if longest < 0.1:
                break
        curvature = share * (design.T * information) @ design + precision
        likelihood = share * (log_expit(-log_odds) - log_expit(-log_odds - heard)).sum()
        occam = np.linalg.slogdet(precision)[1] - np.linalg.slogdet(curvature)[1]
        return likelihood + (occam - change @ precision @ change) / 2, change, curvature

    fits, change = [], np.zeros(design.shape[1])
    for spread in SPREADS:
        evidence, change, curvature = climbed(change, inverse / spread**2)
        fits.append((evidence - (np.log(spread / USUAL) / WIDTH) ** 2 / 2, change, curvature))
    _, change, curvature = max(fits, key=lambda each: each[0])

    covariance = np.linalg.inv(curvature).astype(np.float32)
    variance = np.concatenate([((x @ covariance) * x).sum(axis=1) for x in pairs.blocks()])
    # MacKay's approximation to the mean of a logistic over a normal.
    moderation = 1 / np.sqrt(1 + np.pi * variance / 8)
    log_odds = design @ change + offset
    pull = share * variance[rows] * (expit(log_odds + heard) - expit(log_odds))
    unheard = (log_odds - rivals - pull) * moderation[rows] + rivals
    return Lesson(pairs.log_odds(pairs.weights + change) * moderation, unheard)
