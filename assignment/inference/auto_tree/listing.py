"""A posterior over cells as a few labels a question, which is the form that `Beliefs` keeps."""

import numpy as np

from assignment.arrays import Floats, Ints, sum_by
from assignment.beliefs import every_label, likeliest
from assignment.inference.auto_tree.paths import Cells, Posterior, Rooted
from assignment.inference.method import Distribution

# How many of a row's places go to inner labels, where the leaves do not all fit.
INNER_PLACES = 6


def commonest_leaves(tree: Rooted, prior: Floats) -> Ints:
    """(nodes,) the leaf of highest prior under each node; of equals, the lowest number."""
    ranked = tree.leaves[np.argsort(-prior[tree.leaves].round(12), kind="stable")]
    best = np.full(tree.size, len(ranked))
    for nodes in tree.path[:, ranked]:
        np.minimum.at(best, nodes, np.arange(len(ranked)))
    return ranked[best]


def listing(
    tree: Rooted, cells: Cells, posterior: Posterior, prior: Floats, commonest: Ints, width: int
) -> Distribution:
    """The likeliest leaves, and then inner labels, each standing for unlisted leaves below it.

    Without the inner labels, "some kind of hound" would be lost among a hundred hounds.
    """
    table = np.zeros((cells.n_questions, tree.size), np.int32)
    table[cells.question, cells.node] = np.arange(len(cells))
    rows = np.arange(cells.n_questions)[:, None]

    def owner(leaf: Ints) -> Ints:
        return table[rows, tree.path[:, leaf]].max(axis=0)

    def probability(leaf: Ints) -> Floats:
        return posterior.density[owner(leaf)] * prior[leaf]

    if len(tree.leaves) <= width:
        leaf = every_label(tree.leaves, cells.n_questions)
        return leaf, probability(leaf)

    spare_inner = np.flatnonzero(~tree.is_leaf[:-1])[:INNER_PLACES]
    places = width - len(spare_inner)
    favourite = commonest[cells.node]
    leaf = favourite[cells.leading(posterior.density * prior[favourite], width)]
    leaf = np.hstack([leaf, _neighbours(tree, leaf[:, 0], places)])
    leaf, listed = _distinct_likeliest(leaf, probability(leaf), places)
    if not len(spare_inner):
        return leaf, listed

    # The density of the top is left out: it is what `Beliefs` spreads over every unlisted leaf.
    taken = sum_by(owner(leaf).ravel(), prior[leaf].ravel(), len(cells))
    excess = posterior.density - posterior.density[cells.question]
    left = np.maximum(excess, 0) * np.maximum(cells.own_share(prior) - taken, 0)
    left[tree.is_leaf[cells.node] | (cells.node == tree.top)] = -1
    chosen = cells.leading(left, len(spare_inner))
    inner, rest = _distinct_likeliest(
        np.hstack([cells.node[chosen], every_label(spare_inner, cells.n_questions)]),
        np.hstack([left[chosen], np.zeros(chosen.shape)]),
        len(spare_inner),
    )
    return np.hstack([leaf, inner]), np.hstack([listed, rest])


def _neighbours(tree: Rooted, leaf: Ints, count: int) -> Ints:
    """(n, count) the run of leaves, in depth-first order, that has `leaf` in its middle."""
    order = tree.leaves_in_order
    middle = np.searchsorted(tree.leaf_positions, tree.position[leaf])
    return order[np.clip(middle - count // 2, 0, len(order) - count)[:, None] + np.arange(count)]


def _distinct_likeliest(label: Ints, probability: Floats, width: int) -> Distribution:
    rows = np.arange(len(label))[:, None]
    order = np.lexsort((-probability, label), axis=1)
    label, probability = label[rows, order], probability[rows, order]
    probability[:, 1:][label[:, 1:] == label[:, :-1]] = -1
    return likeliest(label.astype(np.int32), probability, width)
