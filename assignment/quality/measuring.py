"""The random sample of the questions that keeps models measured. See docs/model.md.

It is the start of one fixed order. A model is asked those questions first, and a share of people's
answers goes to them, two for each.
"""

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Ints

PEOPLE = 2


def random_order(n_questions: int) -> Ints:
    """Return the questions in a random order, into which any later questions would be mixed."""
    # Each question's draw is the same however many follow it.
    return np.argsort(np.random.default_rng(0).random(n_questions))


def still_to_measure(answers: Answers, open: Bools) -> Ints:
    """Return the open questions of the sample that lack people's answers, in the sample's order."""
    if not answers.machine.any():
        return np.empty(0, np.intp)
    order = random_order(answers.n_questions)
    sample = order[answers.is_predicted[order]][: constants.MEASURED]
    return sample[open[sample] & (answers.count[sample] < PEOPLE)]
