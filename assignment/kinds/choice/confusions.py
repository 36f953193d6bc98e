"""Which labels workers give in place of which."""

import numpy as np
from numpy.typing import NDArray

from assignment.answers import Answers
from assignment.tree import Tree


def confusions(tree: Tree, answers: Answers, result: NDArray, most: int) -> NDArray:
    """Return each worker's `most` commonest (worker, result, label given instead, answers).

    An answer above or below the result in a taxonomy is vaguer or bolder, not confused.
    """
    truth, said = result[answers.question], answers.label
    confused = (truth >= 0) & ~tree.covers(said, truth) & ~tree.covers(truth, said)
    shape = (max(answers.n_workers, 1), tree.size, tree.size)
    cells = np.ravel_multi_index((answers.worker[confused], truth[confused], said[confused]), shape)
    cells, counts = np.unique(cells, return_counts=True)
    rows = np.column_stack([*np.unravel_index(cells, shape), counts])
    rows = rows[np.lexsort((-counts, rows[:, 0]))]
    rank = np.arange(len(rows)) - np.searchsorted(rows[:, 0], rows[:, 0])
    return rows[rank < most]
