"""Bayes' rule over a taxonomy, at a cost that does not grow with the number of labels.

The chance of an answer depends on the truth only through the deepest node that the two share.
So the paths of a question's answers cut the leaves into a few cells, and within a cell the
posterior is a multiple of the prior.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.tree import Tree


class Rooted(Tree):
    """The labels under one more node, `top`, so that any two paths start together."""

    def __init__(self, tree: Tree) -> None:
        self.top = tree.size
        super().__init__(np.append(np.where(tree.parent < 0, self.top, tree.parent), -1))
        self.children: Ints = np.bincount(self.parent[:-1], minlength=self.size)
        self.leaves_in_order: Ints = self.preorder[self.is_leaf[self.preorder]]
        self.leaf_positions: Ints = self.position[self.leaves_in_order]
        # From -1/2 where the choice is among the broadest branches to 1/2 where it is among leaves.
        left = np.log(self.leaf_count) / np.log(max(len(self.leaves), 2))
        after = sum_by(self.parent[:-1], (left * self.leaf_count)[:-1], self.size) / self.leaf_count
        self.fineness: Floats = 0.5 - after / max(after.max(), 1e-9) if after.any() else after

        rows = [np.arange(self.size, dtype=np.int32)]
        for depth in range(self.depth.max(), 1, -1):
            rows.append(np.where(self.depth[rows[-1]] == depth, self.parent[rows[-1]], rows[-1]))
        # (levels, size): column i runs from the top down to node i, and then stays there.
        self.path: Ints = np.array(rows[::-1], dtype=np.int32)

    def under(self, values: Floats) -> Floats:
        """(size,) the sum of the values over each node's subtree."""
        return values @ self.ancestry


rooted = lru_cache(maxsize=8)(Rooted)


@dataclass(frozen=True, eq=False)
class Posterior:
    """All (cells,)."""

    density: Floats  # what turns the prior of one of the cell's own leaves into its probability
    under: Floats  # the probability of the whole subtree of the cell's node


class Cells:
    """A cell for each (question, node) on a path. It owns the leaves that no deeper cell has.

    Cells are numbered level by level, so the first n are the n questions' tops. Each also has the
    path to its `anchor` node. `step` (levels, answers) is the cell at each step of an answer.
    """

    def __init__(self, tree: Rooted, question: Ints, label: Ints, anchor: Ints) -> None:
        self.n_questions = n = len(anchor)
        question, label = np.append(question, np.arange(n)), np.append(label, anchor)
        path = tree.path[:, label]
        keys, step = np.unique(
            (tree.depth[path] * n + question) * tree.size + path, return_inverse=True
        )
        place, self.node = np.divmod(keys, tree.size)
        depth, self.question = np.divmod(place, max(n, 1))
        bounds = np.searchsorted(depth, np.arange(2, len(path) + 2))
        self._levels = [slice(start, end) for start, end in pairwise(bounds) if start < end]

        self.step: Ints = step[:, : len(label) - n].astype(np.int32)
        self.parent: Ints = np.arange(len(keys))
        moves = step[1:] != step[:-1]
        self.parent[step[1:][moves]] = step[:-1][moves]
        self.has_leaves: Bools = self.own_share(tree.leaf_count) > 0

    def __len__(self) -> int:
        return len(self.node)

    def own_share(self, subtree: Floats) -> Floats:
        """(cells,) the part of each node's subtree total, (nodes,), that no deeper cell takes."""
        total, below = subtree[self.node], slice(self.n_questions, None)
        return np.maximum(total - sum_by(self.parent[below], total[below], len(self)), 0)

    def evidence(self, likelihood: Floats, weight: Floats) -> Floats:
        """(cells,) the log-likelihood of a question's answers, each raised to its `weight`.

        `likelihood` (levels, answers) is P(answer | the truth leaves its path after that step).
        """
        rise = np.log(likelihood)
        rise[1:] -= rise[:-1].copy()
        total = sum_by(self.step[1:].ravel(), (rise[1:] * weight).ravel(), len(self))
        for level in self._levels:
            total[level] += total[self.parent[level]]
        return total

    def posterior(self, evidence: Floats, prior: Floats) -> Posterior:
        """`prior` (nodes,) is that of each subtree."""
        evidence = np.where(self.has_leaves, evidence, -np.inf)
        highest = np.full(self.n_questions, -np.inf)
        np.maximum.at(highest, self.question, evidence)
        density = np.exp(evidence - highest[self.question])
        under = density * self.own_share(prior)
        for level in reversed(self._levels):
            np.add.at(under, self.parent[level], under[level].copy())
        total = under[self.question]
        return Posterior(density / total, under / total)

    def rise_by_node(self, values: Floats, n_nodes: int) -> Floats:
        """(nodes,) summed down a leaf's path, it gives the total value of the leaf's cells."""
        rise = values.copy()
        rise[self.n_questions :] -= values[self.parent[self.n_questions :]]
        return sum_by(self.node, rise, n_nodes)

    def leading(self, score: Floats, width: int) -> Ints:
        """(n, width) each question's cells of highest score, made up with its top."""
        order = np.lexsort((-score.round(11), self.question))
        question = self.question[order]
        sizes = np.bincount(question, minlength=self.n_questions)
        column = np.arange(len(self)) - (sizes.cumsum() - sizes)[question]
        cells = np.arange(self.n_questions)[:, None].repeat(width, axis=1)
        kept = column < width
        cells[question[kept], column[kept]] = order[kept]
        return cells
