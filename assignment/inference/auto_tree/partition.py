"""Bayes' rule over a taxonomy, at a cost that does not grow with the number of labels.

The chance of an answer depends on the truth only through the deepest node that the two share.
So the paths of a question's answers cut the labels into a few cells, and within a cell the
posterior is a multiple of the labels' frequencies.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.inference.auto_tree.paths import Paths


class Posterior(NamedTuple):
    density: Floats  # (cells,) turns the frequency of a cell's own label into its probability
    under: Floats  # (cells,) the probability of the whole subtree of the cell's node
    log_total: Floats  # (n,) of Bayes' denominator


class Partition:
    """A cell for each (question, node) on a path, with the labels that no deeper cell has.

    Cells are numbered level by level, so the first n are the n questions' tops. `step`
    (levels, answers) is the cell at each step of an answer. The labels `also` (n, w) get cells of
    their own too, which are `also_at` (n, w).
    """

    def __init__(self, tree: Paths, question: Ints, label: Ints, also: Ints) -> None:
        self.n_questions = n = len(also)
        given = len(label)
        question = np.append(question, np.arange(n).repeat(also.shape[1]))
        path = tree.path[:, np.append(label, also)]
        keys = (tree.depth[path[1:]] * n + question) * tree.size + path[1:]
        keys, below = np.unique(keys, return_inverse=True)
        keys = np.append((n + np.arange(n)) * tree.size + tree.top, keys)
        step = np.vstack([question, below + n]).astype(np.int32)
        place, self.node = np.divmod(keys, tree.size)
        depth, self.question = np.divmod(place, max(n, 1))
        bounds = np.searchsorted(depth, np.arange(2, len(path) + 2))
        self._levels = [slice(start, end) for start, end in pairwise(bounds) if start < end]

        self.step: Ints = np.ascontiguousarray(step[:, :given])
        self.also_at: Ints = step[-1, given:].reshape(also.shape).copy()
        self.parent: Ints = np.arange(len(keys))
        moves = step[1:] != step[:-1]
        self.parent[step[1:][moves]] = step[:-1][moves]
        self.has_labels: Bools = self.own_share(tree.leaf_count) > 0

    def __len__(self) -> int:
        return len(self.node)

    def own_share(self, subtree: Floats) -> Floats:
        """Return (cells,) the part of each node's subtree total that no deeper cell takes."""
        total, below = subtree[self.node], slice(self.n_questions, None)
        return np.maximum(total - sum_by(self.parent[below], total[below], len(self)), 0)

    def evidence(self, likelihood: Floats, weight: Floats) -> Floats:
        """Return (cells,) the log-likelihood of a question's answers, each raised to its `weight`.

        `likelihood` (levels, answers) is P(answer | the truth leaves its path after that step).
        """
        rise = np.log(likelihood)
        rise[1:] -= rise[:-1].copy()
        total = sum_by(self.step.ravel(), (rise * weight).ravel(), len(self))
        for level in self._levels:
            total[level] += total[self.parent[level]]
        return total

    def posterior(self, evidence: Floats, frequency: Floats) -> Posterior:
        """Apply Bayes' rule to the cells. `frequency` (nodes,) is that of each subtree."""
        evidence = np.where(self.has_labels, evidence, -np.inf)
        highest = np.full(self.n_questions, -np.inf)
        np.maximum.at(highest, self.question, evidence)
        density = np.exp(evidence - highest[self.question])
        under = density * self.own_share(frequency)
        for level in reversed(self._levels):
            np.add.at(under, self.parent[level], under[level].copy())
        total, log_total = under[self.question], highest + np.log(under[: self.n_questions])
        return Posterior(density / total, under / total, log_total)

    def rise_by_node(self, values: Floats, n_nodes: int) -> Floats:
        """Return (nodes,) terms whose sum down a label's path is the total value of its cells."""
        rise = values.copy()
        rise[self.n_questions :] -= values[self.parent[self.n_questions :]]
        return sum_by(self.node, rise, n_nodes)

    def leading(self, score: Floats, width: int) -> Ints:
        """Return (n, width) each question's cells of highest score, made up with its top."""
        order = np.lexsort((-score.round(11), self.question))
        question = self.question[order]
        sizes = np.bincount(question, minlength=self.n_questions)
        column = np.arange(len(self)) - (sizes.cumsum() - sizes)[question]
        cells = np.arange(self.n_questions)[:, None].repeat(width, axis=1)
        kept = column < width
        cells[question[kept], column[kept]] = order[kept]
        return cells
