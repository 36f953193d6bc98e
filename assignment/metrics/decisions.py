"""The rules by which metrics and methods turn a distribution into a result.

A distribution is `label` and `probability`, both (n, w), as in `Beliefs`.
A decision is (result, confidence), both (n,).
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from assignment.arrays import TOLERANCE, Floats, Ints, row_maxima, row_sums
from assignment.metrics.expected_fscore import reported
from assignment.tree import Tree

Decision = tuple[Ints, Floats]
NO_LABEL = np.iinfo(np.int32).max


def likeliest_label(label: Ints, probability: Floats) -> Decision:
    """Return each row's likeliest label (QASCA's Theorem 1). Ties go to the lower label."""
    highest = row_maxima(probability)
    tied = probability >= highest[:, None] - TOLERANCE
    return np.where(tied, label, NO_LABEL).min(axis=1), highest


def by_threshold(
    tree: Tree, target: int, label: Ints, probability: Floats, threshold: float
) -> Decision:
    """Return the likeliest label on the side, target or rest, that QASCA's Theorem 2 picks."""
    chance = target_probability(tree, target, label, probability)
    positive = reported(chance, threshold)
    on_side = tree.covers(target, label) == positive[:, None]
    result, confidence = likeliest_label(label, np.where(on_side, probability, -1))
    unlisted = confidence < 0
    if unlisted.any():
        others = tree.leaves[~tree.covers(target, tree.leaves)]
        stand_in = np.where(positive, target, others[0] if len(others) else target)
        result = np.where(unlisted, stand_in, result)
        confidence = np.where(unlisted, chance * positive, confidence)
    return result, confidence


def target_probability(tree: Tree, target: int, label: Ints, probability: Floats) -> Floats:
    """Return (n,) the probability that the truth is the target label or lies below it."""
    inside = tree.covers(target, label)
    listed = row_sums(probability * inside)
    if label.shape[1] == tree.size:
        return listed
    unlisted_leaves = tree.leaf_count[target] - (inside & tree.is_leaf[label]).sum(axis=1)
    return listed + unlisted_leaves * unlisted_share(tree, label, probability)


def unlisted_share(tree: Tree, label: Ints, probability: Floats) -> Floats:
    """Return (n,) the probability of each leaf that a row does not list."""
    unlisted = len(tree.leaves) - tree.is_leaf[label].sum(axis=1)
    return np.maximum(1 - row_sums(probability), 0) / np.maximum(unlisted, 1)


@dataclass(frozen=True, eq=False)
class Subtrees:
    """For each question, the probability under each listed label and each ancestor of one.

    Question i's entries are [start[i]:start[i + 1]].
    """

    start: Ints
    label: Ints
    probability: Floats

    @classmethod
    def of(cls, tree: Tree, label: Ints, probability: Floats) -> "Subtrees":
        n, width = label.shape
        share = unlisted_share(tree, label, probability)
        # The floor keeps SciPy from dropping entries that are zero.
        excess = np.maximum(probability - share[:, None] * tree.is_leaf[label], 1e-30)
        listed = sparse.csr_array(
            (excess.ravel(), label.ravel(), np.arange(n + 1) * width), shape=(n, tree.size)
        )
        under = listed @ tree.ancestry
        spread = share.repeat(np.diff(under.indptr)) * tree.leaf_count[under.indices]
        return cls(under.indptr, under.indices, np.minimum(under.data + spread, 1))

    def best(self, value: Floats) -> Decision:
        """Return each question's entry of highest value. Ties go to the lower label."""
        first, sizes = self.start[:-1], np.diff(self.start)
        tied = value >= np.maximum.reduceat(value, first).repeat(sizes) - TOLERANCE * 1e-3
        result = np.minimum.reduceat(np.where(tied, self.label, NO_LABEL), first)
        return result, self.probability[self.label == result.repeat(sizes)]
