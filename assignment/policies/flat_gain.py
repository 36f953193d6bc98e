"""What one more answer is worth over a short list of labels, in the project's metric."""

import numpy as np

from assignment.arrays import Floats
from assignment.fitting import Fit

# How many (question, state, answer) cells one visit may score.
VISIT_CELLS = 40_000


def candidates(n_labels: int) -> int:
    return min(VISIT_CELLS // (2 * n_labels**2), 500)


def gain(fit: Fit, states: Floats, channel: Floats) -> Floats:
    """(n,) the expected rise in the metric from one answer, and in what later ones can do.

    `states` (n, S) is each question's posterior, over the labels or several states for each,
    and `channel` (S, L) is P(the worker's answer | state).
    """
    n, n_labels = len(states), channel.shape[1]
    joint = (channel[:, :, None] * states.T[:, None]).reshape(-1, n_labels, n_labels, n).sum(axis=0)
    outcomes = _outcomes(fit, joint)
    return _value(outcomes).sum(axis=0) - _value(outcomes.sum(axis=1))


def _outcomes(fit: Fit, joint: Floats) -> Floats:
    """P(truth, answer), (L, L, n), as the stake on each result that the metric tells apart.

    Near its optimum, F-score is an accuracy in which a missed target costs 1 − threshold and a
    false one costs the threshold.
    """
    if fit.threshold is None:
        return joint
    target = joint[fit.task.target]
    cut = min(max(fit.threshold, 0.01), 0.99)
    return np.stack([target * (1 - cut), (joint.sum(axis=0) - target) * cut])


def _value(stakes: Floats) -> Floats:
    """The best result's stake, plus Brier's score, which also rises short of a change of result."""
    return stakes.max(axis=0) + (stakes**2).sum(axis=0) / (stakes.sum(axis=0) + 1e-300)
