"""General answers that hedge: they name a node below which another answer goes.

Where workers stop together on hard questions, eight who say "bird" are not eight reasons to doubt
the one who says "finch". Where they stop independently, they are. So the correlation between stops
is learnt, and discounts the hedges' evidence for their node against the labels below it. If nobody
goes below a node, nothing is discounted, so a unanimous inner label stands.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assignment import constants
from assignment.arrays import TOLERANCE, Floats, Ints, sum_by
from assignment.inference.auto_tree.partition import Partition
from assignment.inference.auto_tree.paths import Paths


class Stops(NamedTuple):
    """The answers that reach an inner label, with an entry for each (question, label)."""

    depth: Ints
    reached: Floats  # answers that name the label or one below it
    stopped: Floats  # answers that name it
    is_short: Floats  # the chance that the truth is below it


class Hedges:
    """The general answers below which another worker went on to a more specific label.

    `weight` (answers,) is each answer's share of a vote.
    """

    def __init__(self, tree: Paths, cells: Partition, label: Ints, weight: Floats) -> None:
        general = np.flatnonzero(tree.is_inner[label])
        level = tree.depth[label[general]] - 1
        cell = cells.step[level, general]
        reached = sum_by(cells.step.ravel(), np.tile(weight, len(cells.step)), len(cells))
        stopped = sum_by(cell, weight[general], len(cells))
        is_hedge = (reached - stopped)[cell] > TOLERANCE
        self._answer, self._level = general[is_hedge], level[is_hedge]
        self._others = np.maximum(stopped[cell[is_hedge]] - 1, 0)

        self._inner = inner = np.flatnonzero(~tree.is_leaf[cells.node] & (cells.node != tree.top))
        self._counts = tree.depth[cells.node[inner]], reached[inner], stopped[inner]
        # The cells in which an inner label is itself the truth, and their parents.
        self._itself = np.flatnonzero(cells.node > tree.top)
        self._parent = cells.parent[self._itself]

    def shares(self, correlation: float, n_answers: int) -> Floats:
        """Return (answers,) 1 over Kish's design effect for a hedge, and 1 for any other answer."""
        shares = np.ones(n_answers)
        shares[self._answer] = 1 / (1 + correlation * self._others)
        return shares

    def allowance(self, likelihood: Floats, correlation: float) -> Floats:
        """Return (levels, answers) the factors that discount the hedges in `likelihood`.

        With them, P(hedge | a truth below it) / P(hedge | it is the truth) is raised to its share.
        """
        answer, level, factors = self._answer, self._level, np.ones_like(likelihood)
        share = self.shares(correlation, likelihood.shape[1])[answer]
        factors[level, answer] = (likelihood[level, answer] / likelihood[-1, answer]) ** (share - 1)
        return factors

    def stops(self, under: Floats) -> Stops:
        """Return, for each inner label, the answers that stopped there and the chance that the
        truth is below it.

        `under` (cells,) is the posterior probability of each cell's subtree.
        """
        below = under - sum_by(self._parent, under[self._itself], len(under))
        return Stops(*self._counts, np.maximum(below[self._inner], 0))


def stop_correlation(parts: Sequence[Stops]) -> float:
    """Return the intraclass correlation of stopping short of the truth, about its depth's mean.

    It is CORRELATION until enough pairs of answers show another.
    """
    depth, reached, stopped, is_short = map(np.concatenate, zip(*parts, strict=True))
    usual = np.bincount(depth, is_short * stopped) / (np.bincount(depth, is_short * reached) + 1e-9)
    rate, others = usual[depth], np.maximum(reached - 1, 0)
    squares = stopped * (1 - rate) ** 2 + (reached - stopped) * rate**2
    products = ((stopped - reached * rate) ** 2 - squares) * (others > 0)
    weight = constants.STOPPING_WEIGHT
    seen = is_short @ products + weight * constants.CORRELATION
    return float(np.clip(seen / (is_short @ (others * squares) + weight), 0, 1))
