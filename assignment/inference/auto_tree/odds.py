"""The odds that a worker does something at a node: a logistic regression with a normal prior."""

from typing import NamedTuple, Self

import numpy as np

from assignment import constants
from assignment.arrays import Bools, Floats, Ints, sum_by

# Newton's method can overshoot where odds are extreme.
LONGEST_STEP = 1.0


class Said(NamedTuple):
    """Answers as paths from the top."""

    path: Ints  # (levels, answers)
    worker: Ints  # (answers,)
    kind: Ints  # (answers,) 0 for a person, and 1 for a model
    relative_confidence: Floats  # (answers,) stated confidence above the worker's usual
    guess: Floats  # (levels, answers) P(this label | the worker strays at that step)


class Derivatives(NamedTuple):
    """The log-likelihood's derivatives by worker: a row for each level, and a last one for the
    slope.
    """

    gradient: Floats  # (levels + 1, slots)
    curvature: Floats  # (levels + 1, slots) were every walk seen, as EM supposes
    information: Floats  # (slots,) Fisher's, in the answers alone, on the worker's own effect

    @classmethod
    def of(cls, said: Said, chance: Floats, events: Floats, trials: Floats, slots: int) -> Self:
        """Sum the expected events and trials at each step, which are all (levels, answers)."""

        def by_worker(steps: Floats, relative_confidence: Floats) -> Floats:
            rows = (*steps, steps.sum(axis=0) * relative_confidence)
            return np.array([sum_by(said.worker, row, slots) for row in rows])

        expected = trials * chance
        surprise = events - expected
        return cls(
            by_worker(surprise, said.relative_confidence),
            by_worker(expected * (1 - chance), said.relative_confidence**2),
            sum_by(said.worker, surprise.sum(axis=0) ** 2, slots),
        )

    def plus(self, other: Self) -> Self:
        return type(self)(*map(np.add, self, other))


class Odds(NamedTuple):
    """What is added to a newcomer's log odds:

    worker[j] + level[kind] + slope[kind] × relative confidence
    """

    worker: Floats  # (workers + 1,) normal about 0, with a spread that is learnt
    level: Floats  # (levels, 2) normal about 0 with WALK_SPREAD, as is the slope
    slope: Floats  # (2,)

    @classmethod
    def zero(cls, slots: int, levels: int) -> Self:
        return cls(np.zeros(slots), np.zeros((levels, 2)), np.zeros(2))

    def chance(self, share: Floats, said: Said) -> Floats:
        """Return (levels, answers) the probability at each step, given each node's `share`."""
        # A newcomer strays and stops at equal odds, and knows the label if they do neither.
        newcomer = constants.NEWCOMER_SKILL**-0.5 - 1
        own = np.exp(self.worker[said.worker] + self.slope[said.kind] * said.relative_confidence)
        odds = share[said.path] * (newcomer * np.exp(self.level))[:, said.kind] * own
        return odds / (1 + odds)

    def log_prior(self, spread: float) -> float:
        shared = ((self.level**2).sum() + self.slope @ self.slope) / constants.WALK_SPREAD**2
        return -float(self.worker @ self.worker / spread**2 + shared) / 2

    def step(self, derivatives: Derivatives, spread: float, machine: Bools) -> Self:
        """Make one Newton step up the log posterior.

        Workers and levels can explain the same, so they move together: the workers are eliminated,
        and a small system is solved for the levels.
        """
        gradient, curvature, _ = derivatives
        worker_pull = gradient[:-1].sum(axis=0) - self.worker / spread**2
        worker_stiffness = curvature[:-1].sum(axis=0) + spread**-2
        level, slope, precision = np.empty_like(self.level), np.empty(2), constants.WALK_SPREAD**-2
        for kind, members in enumerate((~machine, machine)):
            pull = gradient @ members - precision * np.append(self.level[:, kind], self.slope[kind])
            stiffness, coupling = curvature @ members + precision, curvature[:-1] * members
            level[:, kind] = np.linalg.solve(
                np.diag(stiffness[:-1]) - coupling / worker_stiffness @ coupling.T,
                pull[:-1] - coupling @ (worker_pull / worker_stiffness),
            )
            slope[kind] = pull[-1] / stiffness[-1]
            worker_pull = worker_pull - level[:, kind] @ coupling
        steps = zip(self, (worker_pull / worker_stiffness, level, slope), strict=True)
        return type(self)(*(now + step.clip(-LONGEST_STEP, LONGEST_STEP) for now, step in steps))

    def halfway_to(self, other: Self) -> Self:
        return type(self)(*((here + there) / 2 for here, there in zip(self, other, strict=True)))

    def learn_spread(self, information: Floats, spread: float) -> float:
        """Make MacKay's update: the mean square of the workers whom the answers have measured."""
        measured = 1 - 1 / (1 + information * spread**2)
        squares = self.worker @ self.worker + constants.SPREAD_WEIGHT * constants.WALK_SPREAD**2
        return float(np.sqrt(squares / (measured.sum() + constants.SPREAD_WEIGHT)))
