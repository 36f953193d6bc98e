"""BTSK's hit rate: any label on the truth's path is right."""

import numpy as np

from assignment.arrays import TOLERANCE, Floats, Ints
from assignment.beliefs import Beliefs
from assignment.metrics.coherence import Coherence
from assignment.metrics.decisions import Subtrees
from assignment.metrics.expectation import chance_of_hit
from assignment.metrics.metric import hits


class HitRate(Coherence):
    """A root would always score best, so the result is the most specific label that is right
    with probability σ. For the same reason, policies value an answer as under coherence.
    """

    title = "Hit rate"
    summary = "The share of results that are right at any level of the taxonomy."
    uses_sigma = True

    def marks(self, result: Ints, truth: Ints) -> Floats:
        return hits(self.tree, result, truth).astype(float)

    def expected_marks(self, result: Ints, beliefs: Beliefs) -> Floats:
        return chance_of_hit(self.tree, result, beliefs)

    def _merit(self, subtrees: Subtrees) -> Floats:
        # Any label that is sure enough beats every other; probability only settles ties.
        sure = subtrees.probability >= self.sigma - TOLERANCE
        specificity = self.tree.specificity[subtrees.label]
        return np.where(sure, 1 + specificity, 0) + 1e-4 * subtrees.probability
