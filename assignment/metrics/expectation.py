"""The chances that several metrics' expected marks are made of. All are (n,)."""

import numpy as np

from assignment.arrays import Floats, Ints, row_sums
from assignment.beliefs import Beliefs
from assignment.metrics.decisions import unlisted_share
from assignment.tree import Tree


def chance_of_hit(tree: Tree, result: Ints, beliefs: Beliefs) -> Floats:
    """Return the probability that the truth is the result or lies below it."""
    share, excess = _split(tree, beliefs)
    hit = row_sums(excess * tree.covers(result[:, None], beliefs.label))
    return hit + share * tree.leaf_count[result]


def chance_of_match(tree: Tree, result: Ints, beliefs: Beliefs) -> Floats:
    """Return the probability that the truth is exactly the result."""
    share, excess = _split(tree, beliefs)
    match = row_sums(excess * (result[:, None] == beliefs.label))
    return match + share * tree.is_leaf[result]


def chance_of_inner_truth(tree: Tree, result: Ints, beliefs: Beliefs) -> Floats:
    """Return the probability that the result is an inner label and exactly right, at the least.

    Where a metric looks at subtrees, an inner label's entry also holds the unlisted leaves below
    it. None of those is likelier than a listed one, which bounds their part.
    """
    chance, rows = np.zeros(len(result)), np.flatnonzero(~tree.is_leaf[result])
    upper, label, probability = result[rows, None], beliefs.label[rows], beliefs.probability[rows]
    below = tree.covers(upper, label) & tree.is_leaf[label]
    least = np.where(below, probability, np.inf).min(axis=1)
    least = np.where(below.any(axis=1), least, probability.min(axis=1))
    unlisted = tree.leaf_count[result[rows]] - below.sum(axis=1)
    chance[rows] = np.maximum(row_sums(probability * (label == upper)) - unlisted * least, 0)
    return chance


def _split(tree: Tree, beliefs: Beliefs) -> tuple[Floats, Floats]:
    """Split each row into a share for every leaf, (n,), and its labels' excess, (n, w)."""
    share = unlisted_share(tree, beliefs.label, beliefs.probability)
    return share, beliefs.probability - share[:, None] * tree.is_leaf[beliefs.label]
