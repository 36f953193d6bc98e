"""The tree that workers walk down, in which every label has a leaf."""

from functools import lru_cache

import numpy as np

from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.tree import Tree


class Paths(Tree):
    """The labels under one more node, `top`, so that any two paths start together.

    Each inner label also gets one more child, which stands for that label itself: a car that is
    no taxi. So any label can be the truth, and its path still ends at a leaf, `end[label]`.
    """

    def __init__(self, labels: Tree) -> None:
        self.top, inner = labels.size, np.flatnonzero(~labels.is_leaf)
        parent = np.where(labels.parent < 0, self.top, labels.parent)
        super().__init__(np.concatenate([parent, [-1], inner]))
        self.end: Ints = np.arange(labels.size)
        self.end[inner] = self.top + 1 + np.arange(len(inner))
        # (nodes,) the label that a worker names by stopping there
        self.label: Ints = np.concatenate([np.arange(labels.size), [-1], inner])
        self.is_inner: Bools = ~labels.is_leaf

        # (nodes,) each one's share of a whole walk's odds of straying, which is its share of the
        # choice among all labels, and of stopping, which is the same for every inner label.
        children = np.bincount(self.parent[self.parent >= 0], minlength=self.size)
        choice = np.log(np.maximum(children, 1)) / np.log(max(labels.size, 2))
        self.stray_share: Floats = choice
        # Where the top has one child, a trace keeps every logarithm finite.
        self.stray_share[self.top] += 1e-9
        self.stop_share: Floats = np.zeros(self.size)
        self.stop_share[inner] = 1 / max(labels.depth.max() - 1, 1)

        rows = [self.end]
        for depth in range(self.depth.max(), 1, -1):
            rows.append(np.where(self.depth[rows[-1]] == depth, self.parent[rows[-1]], rows[-1]))
        # (levels, labels): column i runs from the top down to `end[i]`, and then stays there.
        self.path: Ints = np.array(rows[::-1], dtype=np.int32)

    def under(self, by_label: Floats) -> Floats:
        """Return (nodes,) the sum of the labels' values over each node's subtree."""
        return sum_by(self.end, by_label, self.size) @ self.ancestry


paths_of = lru_cache(maxsize=8)(Paths)
