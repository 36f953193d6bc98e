"""Which answers can be checked against something. Without that, nothing is known of quality."""

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Ints


def compared_answers(answers: Answers) -> Ints:
    """(n_workers,) their answers to questions with a known label, a prior or two people's answers.

    One person and a model are not enough, since either could be at fault when they disagree.
    """
    comparable = (answers.count > 1) | (answers.known >= 0)
    if answers.prior is not None:
        comparable |= answers.prior.probability.any(axis=1)
    return np.bincount(answers.worker[comparable[answers.question]], minlength=answers.n_workers)
