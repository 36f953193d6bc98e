"""Which questions to put to a model, where content learns from its labels. See docs/model.md.

The model gets a random sample first, and then rounds of the questions whose results are least sure.
Content learns between rounds, and the model is done when every other result is sure enough.
"""

from collections.abc import Sequence

import numpy as np

from assignment import constants
from assignment.arrays import Bools, Ints, largest
from assignment.fitting import Fit


def allowance(asked: int) -> int:
    """Return how many more questions a model may get before content learns from them."""
    return max(int(constants.MODEL_ROUND_GROWTH * asked), constants.FIRST_MODEL_ROUND)


def unsure(fit: Fit, bar: float = 0) -> Bools:
    """Return (n,) where the result is not sure enough to go without a model's label.

    A requester may set a higher `bar` than the usual one.
    """
    return fit.posterior.confidence < max(bar, constants.SURE_WITHOUT_MODEL)


def ranked(fits: Sequence[Fit], wanted: Bools, is_unsure: Bools, size: int) -> Ints:
    """Return up to `size` of the wanted questions, in the order in which to ask them.

    They are the unsure ones, and a few that are unlike any example, however sure they look.
    """
    doubt = sum((1 - fit.posterior.confidence for fit in fits), np.zeros(len(wanted)))
    exploration = next((fit.content.exploration for fit in fits if fit.content), None)
    rows = np.flatnonzero(wanted & is_unsure)
    if exploration is None:
        return rows[largest(doubt[rows], size)]
    rows = rows[largest(doubt[rows] * exploration.weight[rows], size)]
    novelty = exploration.interest[:, 0] * (wanted & ~is_unsure)
    step = round(1 / constants.EXPLORING)
    novel = largest(novelty, len(rows) // step)
    novel = novel[novelty[novel] > 0]
    return np.insert(rows, step * np.arange(len(novel)), novel)[:size]
