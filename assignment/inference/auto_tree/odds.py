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
class Said:
    """Answers as paths from the top."""

    path: Ints  # (levels, answers)
    worker: Ints  # (answers,)
    sureness: Floats  # (answers,) confidence above the worker's usual, in steps
    guess: Floats  # (levels, answers) P(this label | the worker strays at that step)


@dataclass(frozen=True, eq=False)
class Odds:
    """log odds = node[v] + worker[j] + slope[j] × sureness + detail[j] × fineness[v]

    The same four arrays also hold the derivatives with respect to these.
    """

    node: Floats  # (nodes,)
    worker: Floats  # (workers + 1,)
    slope: Floats  # (workers + 1,)
    detail: Floats  # (workers + 1,)

    def chance(self, said: Said, fineness: Floats) -> Floats:
        """(levels, answers) the probability at each step."""
        own = self.worker[said.worker] + self.slope[said.worker] * said.sureness
        return 1 / (1 + np.exp(-self.node[said.path] - own - self.detail[said.worker] * fineness))

    def totals(self, steps: Floats, said: Said, sureness: Floats, fineness: Floats) -> Floats:
        """A (levels, answers) quantity summed for each parameter, laid out as `vector` is."""
        per_answer = steps.sum(axis=0)
        terms = per_answer, per_answer * sureness, (steps * fineness).sum(axis=0)
        by_node = sum_by(said.path.ravel(), steps.ravel(), len(self.node))
        return np.concatenate([by_node, *(sum_by(said.worker, t, len(self.worker)) for t in terms)])

    @property
    def vector(self) -> Floats:
        return np.concatenate([self.node, self.worker, self.slope, self.detail])

    @classmethod
    def of(cls, vector: Floats, n_nodes: int) -> Self:
        return cls(vector[:n_nodes], *vector[n_nodes:].reshape(3, -1))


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
    detail: Pool

    @property
    def expected(self) -> Odds:
        return Odds(*(pool.expected for pool in vars(self).values()))

    def step(self, odds: Odds, first: Floats, second: Floats) -> Odds:
        """One Newton step, from the log-likelihood's derivatives, laid out as `Odds.vector` is."""
        gradient, curvature = Odds.of(first, len(odds.node)), Odds.of(second, len(odds.node))
        worker = self.worker.step(odds.worker, gradient.worker, curvature.worker)
        slope = self.slope.step(odds.slope, gradient.slope, curvature.slope)
        # Half a step, because the nodes and the worker's own effect move to explain the same.
        detail = (
            odds.detail + self.detail.step(odds.detail, gradient.detail, curvature.detail)
        ) / 2
        # The workers have just made the shift that all nodes ask for, so it is not made twice.
        shift = (worker - odds.worker) @ curvature.worker / (curvature.worker.sum() + 1e-12)
        node = self.node.step(odds.node, gradient.node - shift * curvature.node, curvature.node)
        return Odds(node, worker, slope, detail)
