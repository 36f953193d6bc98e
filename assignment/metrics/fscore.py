"""The F-score of the target's subtree against the rest."""

import numpy as np

from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.metrics.decisions import Decision, by_threshold, likeliest_label, target_probability
from assignment.metrics.expected_fscore import best_fscore
from assignment.metrics.metric import Metric, hits


class FScore(Metric):
    """A question's mark is whether it really is the target. The sides are the results that
    report the target and the rest, so their totals are the targets found and those missed.

    Near its optimum, F-score is an accuracy in which a missed target costs 1 − threshold and a
    false one costs the threshold. Policies value it so.
    """

    title = "F-score"
    summary = "Precision and recall of one target label, weighed together."
    needs_target = True
    rises = (True, False)
    side_names = ("The target", "Not the target")

    target: int

    def marks(self, result: Ints, truth: Ints) -> Floats:
        return hits(self.tree, self.target, truth).astype(float)

    def sides(self, result: Ints) -> Ints:
        return np.where(self.tree.covers(self.target, result), 0, 1)

    def ratio(self, totals: Floats, sizes: Ints) -> tuple[Floats, Floats]:
        found, missed = totals
        return found, self.f_alpha * sizes[0] + (1 - self.f_alpha) * (found + missed)

    def threshold(self, beliefs: Beliefs) -> float:
        """Return the probability from which reporting the target raises the F-score."""
        return best_fscore(self._chance(beliefs), self.f_alpha) * self.f_alpha

    def decide(self, label: Ints, probability: Floats, threshold: float | None) -> Decision:
        if threshold is None:
            return likeliest_label(label, probability)
        return by_threshold(self.tree, self.target, label, probability, threshold)

    def expected_marks(self, result: Ints, beliefs: Beliefs) -> Floats:
        return self._chance(beliefs)

    def guess_marks(self, beliefs: Beliefs) -> Floats:
        return self._chance(beliefs).clip(0, 1)

    def payoff(self, result: Ints, truth: Ints, threshold: float | None) -> Floats:
        reported, real = (self.tree.covers(self.target, label) for label in (result, truth))
        return reported * (real - _or_even(threshold))

    def regret(self, beliefs: Beliefs, threshold: float | None) -> Floats:
        chance, cut = self._chance(beliefs).clip(0, 1), _or_even(threshold)
        return np.minimum(chance * (1 - cut), (1 - chance) * cut)

    def stakes(self, joint: Floats, threshold: float | None) -> Floats:
        if threshold is None:
            return joint
        target, cut = joint[self.target], min(max(threshold, 0.01), 0.99)
        return np.stack([target * (1 - cut), (joint.sum(axis=0) - target) * cut])

    def _chance(self, beliefs: Beliefs) -> Floats:
        return target_probability(self.tree, self.target, beliefs.label, beliefs.probability)


def _or_even(threshold: float | None) -> float:
    """A method with a rule of its own, such as majority vote, has no threshold."""
    return 0.5 if threshold is None else threshold
