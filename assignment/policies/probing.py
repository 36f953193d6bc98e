"""What an answer is worth for what it shows of the worker who gives it.

Expected gain alone gives every question one answer before any gets a second, and so spends that
much of the budget without learning who is guessing.
"""

from typing import TYPE_CHECKING

import numpy as np

from assignment.arrays import Floats, row_sums
from assignment.inference.auto_flat import AutoFlat, skill
from assignment.policies.policy import Visit

if TYPE_CHECKING:
    from assignment.board import Board

# The share of the candidates that are there to compare workers on.
SHARE = 0.2
# Most workers leave after a few answers, and are not worth getting to know.
PASSING_VISIT = 10
# The loss in the metric, for each of a worker's answers, from a unit of variance in their skill.
WEIGHT = 4.0
# Until the next refit, an answer to a question that has others counts as this much of a gold one.
COMPARISON = 0.3


def worth(model: AutoFlat, board: "Board", visit: Visit) -> Floats | float:
    """(c,) the fall in the variance of the worker's skill, times the answers that rest on it.

    The fall is variance² × the question's Fisher information, which is 1 where its label is sure.
    """
    slot, since = model.slot(visit.worker), board.answered_since(visit.worker)
    at_stake = model.given[slot] + len(since) - PASSING_VISIT
    if at_stake <= 0:
        return 0
    compared = np.count_nonzero(board.count[since] > 1)
    precision = 1 / skill.variance(model.skills[slot]) + COMPARISON * compared
    learnt = row_sums((board.beliefs.probability[visit.rows] - model.prior) ** 2)
    information = np.minimum(learnt / (1 - model.prior @ model.prior), 1)
    return WEIGHT * at_stake / precision**2 * information
