"""The default policy."""

from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.fitting import Fit
from assignment.policies.policy import Policy


class Auto(Policy):
    summary = "Recommended: asks each worker what is expected to improve the metric most."

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        return 1 - beliefs.confidence
