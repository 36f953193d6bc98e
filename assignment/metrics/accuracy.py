"""Accuracy: the share of results that are right."""

import numpy as np

from assignment.arrays import Bools, Floats, Ints
from assignment.beliefs import Beliefs
from assignment.metrics.expectation import chance_of_match
from assignment.metrics.metric import Metric


class Accuracy(Metric):
    title = "Accuracy"
    summary = "The share of results that are exactly right."

    def marks(self, result: Ints, truth: Ints) -> Floats:
        return self.is_right(result, truth).astype(float)

    def is_right(self, result: Ints, truth: Ints) -> Bools:
        return result == truth

    def expected_marks(self, result: Ints, beliefs: Beliefs) -> Floats:
        return chance_of_match(self.tree, result, beliefs)

    def payoff(self, result: Ints, truth: Ints, threshold: float | None) -> Floats:
        return self.marks(result, truth)

    def regret(self, beliefs: Beliefs, threshold: float | None) -> Floats:
        return np.maximum(1 - beliefs.confidence, 0)
