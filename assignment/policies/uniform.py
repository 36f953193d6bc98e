"""Fixed overlap, which is what most labelling tools offer."""

from typing import TYPE_CHECKING

from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.fitting import Fit
from assignment.policies.policy import Policy, Visit

if TYPE_CHECKING:
    from assignment.board import Board


class FewestFirst(Policy):
    """Asks the questions that have the fewest answers, given or in flight."""

    uses_beliefs = False

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        return 1 / (1.0 + count)

    def scores(self, board: "Board", visit: Visit) -> Floats:
        return 1 / (1.0 + board.count[visit.rows] + visit.held)


class Uniform(FewestFirst):
    summary = "Fixed overlap: every question gets the same number of answers."
    is_even = True
