"""Fixed overlap, which is what most labelling tools offer."""

from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.fitting import Fit
from assignment.policies.policy import Policy, Visit
from assignment.policies.shortlist import Shortlist


class FewestFirst(Policy):
    """Asks the questions that have the fewest answers, given or in flight."""

    uses_beliefs = False

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        return 1 / (1.0 + count)

    def scores(self, shortlist: Shortlist, visit: Visit) -> Floats:
        return 1 / (1.0 + shortlist.count[visit.rows] + visit.held)


class Uniform(FewestFirst):
    summary = "Fixed overlap: every question gets the same number of answers."
    is_even = True
