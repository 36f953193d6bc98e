"""The odds that a worker does something at a node, as a regression with pooled effects."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assignment.arrays import Floats, Ints, sum_by

# The prior standard deviation of what a whole group (people, machines, a level) has in common.
SHARED_SPREAD = 1.0
# Newton's method can overshoot where odds are extreme.
LONGEST_STEP = 1.0


@dataclass(frozen=True, eq=False)
class Odds:
    """log odds = node[v] + worker[j] + slope[j] × how much surer than usual j says they are.

    The same three arrays also hold the derivatives with respect to these.
    """

    node: Floats  # (nodes,)
    worker: Floats  # (workers + 1,)
    slope: Floats  # (workers + 1,)

    def chance(self, path: Ints, worker: Ints, sureness: Floats) -> Floats:
        """(levels, answers) the probability at each step."""
        against = np.exp(-self.worker[worker] - self.slope[worker] * sureness)
        return 1 / (1 + np.exp(-self.node[path]) * against)

    def totals(self, steps: Floats, path: Ints, worker: Ints, per_slope: Floats) -> Floats:
        """A (levels, answers) quantity summed for each parameter, laid out as `vector` is."""
        per_answer, slots = steps.sum(axis=0), len(self.worker)
        by_node = sum_by(path.ravel(), steps.ravel(), len(self.node))
        by_worker = sum_by(worker, per_answer, slots)
        return np.concatenate([by_node, by_worker, sum_by(worker, per_answer * per_slope, slots)])

    @property
    def vector(self) -> Floats:
        return np.concatenate([self.node, self.worker, self.slope])

    @classmethod
    def of(cls, vector: Floats, n_nodes: int) -> Self:
        middle = (len(vector) + n_nodes) // 2
        return cls(vector[:n_nodes], vector[n_nodes:middle], vector[middle:])


@dataclass(frozen=True, eq=False)
class Pool:
    """A prior on effects: each is normal about `expected` + `traits` @ (learnt weights)."""

    expected: Floats  # (effects,)
    traits: Floats  # (effects, t)
    spread: float

    def step(self, effect: Floats, gradient: Floats, curvature: Floats) -> Floats:
        """The effects after one Newton step on them and on the weights together."""
        pull = curvature * (effect - self.expected) + gradient
        shrink = 1 / (1 + curvature * self.spread**2)
        precision = (self.traits.T * (curvature * shrink)) @ self.traits
        precision += np.eye(len(precision)) / SHARED_SPREAD**2
        shared = self.traits @ np.linalg.solve(precision, (pull * shrink) @ self.traits)
        best = self.expected + shared + self.spread**2 * shrink * (pull - curvature * shared)
        return effect + np.clip(best - effect, -LONGEST_STEP, LONGEST_STEP)


@dataclass(frozen=True, eq=False)
class OddsPrior:
    node: Pool
    worker: Pool
    slope: Pool

    @property
    def expected(self) -> Odds:
        return Odds(self.node.expected, self.worker.expected, self.slope.expected)

    def step(self, odds: Odds, first: Floats, second: Floats) -> Odds:
        """One Newton step, from the log-likelihood's derivatives, laid out as `Odds.vector` is."""
        gradient, curvature = Odds.of(first, len(odds.node)), Odds.of(second, len(odds.node))
        worker = self.worker.step(odds.worker, gradient.worker, curvature.worker)
        slope = self.slope.step(odds.slope, gradient.slope, curvature.slope)
        # The workers have just made the shift that all nodes ask for, so it is not made twice.
        shift = (worker - odds.worker) @ curvature.worker / (curvature.worker.sum() + 1e-12)
        node = self.node.step(odds.node, gradient.node - shift * curvature.node, curvature.node)
        return Odds(node, worker, slope)
