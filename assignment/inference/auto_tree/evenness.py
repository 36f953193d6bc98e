"""How evenly the questions spread over the leaves.

A job often uses a few leaves of a large taxonomy. If all leaves were held to be about equally
likely, the only way to explain that would be that every worker guesses, by the same habit.
"""

import numpy as np
from scipy import sparse

from assignment.answers import Answers
from assignment.tree import Tree

# The most questions that a leaf is credited with before any is seen.
MOST_WEIGHT = 3.0
# An even spread is expected at first, and is worth this many pairs of questions.
EVEN_PAIRS = 20.0


def leaf_weight(tree: Tree, answers: Answers) -> float:
    """The α of a Dirichlet prior on the leaves, by the method of moments.

    Two questions have the same of K leaves with probability (1 + α) / (1 + Kα).
    """
    named = answers.take(tree.is_leaf[answers.label] & ~answers.machine[answers.worker])
    share = sparse.csr_array(
        (1 / named.count[named.question], (named.question, named.label)),
        shape=(answers.n_questions, tree.size),
    )
    n, n_leaves = np.count_nonzero(named.count), len(tree.leaves)
    matches = (share.sum(axis=0) ** 2).sum() - (share.data**2).sum()
    same = (matches + EVEN_PAIRS / n_leaves) / (n * (n - 1) + EVEN_PAIRS)
    excess = n_leaves * same - 1
    return float(min((1 - same) / excess, MOST_WEIGHT)) if excess > 1e-9 else MOST_WEIGHT
