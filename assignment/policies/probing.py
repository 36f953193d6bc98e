"""What an answer is worth for what it shows of the worker who gives it.

Expected gain alone gives every question one answer before any gets a second, and so spends that
much of the budget without learning who is guessing.
"""

import numpy as np

from assignment import constants
from assignment.arrays import Floats, row_sums
from assignment.policies.policy import Visit
from assignment.policies.shortlist import Shortlist


def worth(shortlist: Shortlist, visit: Visit) -> Floats | float:
    """Return (c,) the fall in the variance of the worker's skill, times the answers at stake.

    The fall is variance² × the question's Fisher information, which is 1 where its label is sure.
    """
    if (known := shortlist.fit.model.acquaintance(visit.worker)) is None:
        return 0
    since = shortlist.answered_since(visit.worker)
    # A worker is expected to give about as many answers again, beyond a passing visit.
    if (at_stake := known.given + len(since) - constants.FEWEST_ANSWERS) <= 0:
        return 0
    # Until the next refit, each comparison made since is taken to have told all that it could.
    compared = np.count_nonzero(shortlist.count[since] > 1)
    precision = 1 / known.variance + compared
    probability = shortlist.beliefs.probability.take(visit.rows, axis=0)
    learnt = row_sums((probability - known.frequency) ** 2)
    information = np.minimum(learnt / (1 - known.frequency @ known.frequency), 1)
    return constants.PROBING * known.stake * at_stake / precision**2 * information
