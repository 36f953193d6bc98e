"""BTSK's coherence: a hit earns its specificity, as a share of the truth's."""

import numpy as np

from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.metrics.decisions import Decision, Subtrees, likeliest_label
from assignment.metrics.expectation import chance_of_hit, chance_of_inner_truth
from assignment.metrics.metric import Metric, hits


class Coherence(Metric):
    title = "Coherence"
    summary = "Like accuracy, with part marks for a label that is right but more general."
    credits_ancestors = True

    def marks(self, result: Ints, truth: Ints) -> Floats:
        specificity = self.tree.specificity
        ratio = specificity[result] / specificity.take(truth, mode="clip")
        return hits(self.tree, result, truth) * ratio

    def decide(self, label: Ints, probability: Floats, threshold: float | None) -> Decision:
        if self.tree.is_flat:
            return likeliest_label(label, probability)
        subtrees = Subtrees.of(self.tree, label, probability)
        return subtrees.best(self._merit(subtrees))

    def expected_marks(self, result: Ints, beliefs: Beliefs) -> Floats:
        specificity = self.tree.specificity[result]
        hit = specificity * chance_of_hit(self.tree, result, beliefs)
        return hit + self._rest_of_full_marks(result, beliefs)

    def payoff(self, result: Ints, truth: Ints, threshold: float | None) -> Floats:
        return self.tree.covers(result, truth) * self.tree.specificity[result]

    def regret(self, beliefs: Beliefs, threshold: float | None) -> Floats:
        earned = self.tree.specificity[beliefs.result] * beliefs.confidence
        return np.maximum(1 - earned - self._rest_of_full_marks(beliefs.result, beliefs), 0)

    def _rest_of_full_marks(self, result: Ints, beliefs: Beliefs) -> Floats:
        """Return (n,) what inner results add by earning 1, not their specificity, if exact."""
        exact = chance_of_inner_truth(self.tree, result, beliefs)
        return (1 - self.tree.specificity[result]) * exact

    def _merit(self, subtrees: Subtrees) -> Floats:
        return self.tree.specificity[subtrees.label] * subtrees.probability
