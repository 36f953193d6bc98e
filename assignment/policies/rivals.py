"""The five policies that QASCA is compared with. None looks at who is asking."""

import numpy as np
from scipy.special import entr

from assignment.arrays import Floats, Ints, row_maxima, row_sums
from assignment.beliefs import Beliefs
from assignment.fitting import Fit
from assignment.policies.policy import Policy

# CDAS leaves a question alone once its likeliest label is this probable.
SETTLED = 0.9


class Random(Policy):
    summary = "Asks questions at random."
    uses_beliefs = False

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        return np.ones(len(count))


class Cdas(Policy):
    summary = f"CDAS: asks at random among the questions that are not yet {SETTLED:.0%} sure."

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        return (row_maxima(beliefs.probability) < SETTLED).astype(float)


class AskIt(Policy):
    summary = "AskIt!: asks the questions whose labels have the highest entropy."

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        unlisted = max(fit.task.tree.size - beliefs.label.shape[1], 1)
        entropy = row_sums(entr(beliefs.probability)) + unlisted * entr(beliefs.unlisted / unlisted)
        return np.maximum(entropy, 0)


class MaxMargin(Policy):
    summary = "Asks where an average worker's answer would raise the top probability most."

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        """Return Σ over answers a of max_y Q_y P(a | y), less max Q, for a one-coin worker.

        Only an answer that overturns the leading label adds anything to that difference.
        """
        size, accuracy = fit.task.tree.size, float(fit.model.accuracy.mean())
        accuracy = max(accuracy, 1 / size)
        to_beat = row_maxima(beliefs.probability) * (1 - accuracy) / max(size - 1, 1)
        listed = np.maximum(beliefs.probability * accuracy - to_beat[:, None], 0)
        unlisted = beliefs.unlisted * accuracy - (size - beliefs.label.shape[1]) * to_beat
        return np.maximum(row_sums(listed) - row_maxima(listed) + np.maximum(unlisted, 0), 0)


class ExpectedLoss(Policy):
    summary = "Asks the questions whose likeliest label is most often wrong."

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        return np.maximum(1 - row_maxima(beliefs.probability), 0)
