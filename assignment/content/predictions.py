"""What a model's whole distribution says beyond its top label.

The top label and its probability count as an answer by a machine. What is left is how the model
ranks the other labels, and that goes into the question's prior.
"""

import numpy as np
from scipy import sparse

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, row_sums
from assignment.content.classes import Classes


def ranks_other_labels(answers: Answers, classes: Classes) -> bool:
    """Return whether predictions say more than their top label, which with two labels is all."""
    return answers.distribution is not None and answers.distribution.nnz > 0 and len(classes) > 2


def runners_up(answers: Answers, classes: Classes) -> Floats:
    """Return (n, classes) the log of each other label's probability over an even split among them.

    It is 0 for the top label, and the mean over a question's models.
    """
    assert answers.distribution is not None
    rows = np.flatnonzero(np.diff(answers.distribution.indptr))
    stated = answers.distribution[rows].tocoo()
    listed = classes.summed(stated.row, stated.col, stated.data, len(rows))
    is_other = np.arange(len(classes)) != classes.of_label[answers.label[rows], None]
    even = is_other * classes.sizes / (is_other @ classes.sizes)[:, None]
    unlisted = np.maximum(1 - row_sums(listed), 1e-6)[:, None]
    others = listed * is_other + unlisted * even
    lift = others / np.maximum(row_sums(others)[:, None] * even, 1e-300)
    odds = np.log(constants.RUNNERS_UP_FLOOR + (1 - constants.RUNNERS_UP_FLOOR) * lift) * is_other

    question = answers.question[rows]
    weight, cells = 1 / np.bincount(question)[question], (question, np.arange(len(rows)))
    return np.asarray(sparse.csr_array((weight, cells), (answers.n_questions, len(rows))) @ odds)
