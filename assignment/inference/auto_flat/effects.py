"""The model's parameters, and their normal priors.

P(worker j says a | truth y) ∝ exp(s × crowd[y, a] + habit[a] + leaning[j, a] + own[j, y, a])
s = skill[j] + (common_slope + slope[j]) × how much surer than usual they said they were
"""

from typing import NamedTuple, Self

import numpy as np

from assignment import constants
from assignment.arrays import Bools, Floats, Ints, row_sums


class Effects(NamedTuple):
    """A value for each parameter, over L labels and W workers."""

    frequency: Floats  # (L,) log-odds of each label being the truth
    crowd: Floats  # (L, L) how each truth shows in the answers of a worker of skill 1
    habit: Floats  # (L,) what a worker of skill 0 says
    common_slope: Floats  # (1,) what stated confidence adds to anyone's skill
    skill: Floats  # (W,)
    slope: Floats  # (W,) what it adds to this worker's besides
    leaning: Floats  # (W, L) towards some labels, whatever the truth
    own: Floats  # (W, L, L) confusions that nothing else explains

    def skill_at(self, worker: Ints, relative_confidence: Floats) -> Floats:
        return self.skill[worker] + (self.common_slope + self.slope[worker]) * relative_confidence

    def log_confusion(self, worker: Ints, skill: Floats) -> Floats:
        """Return (k, truth, said) the log confusion matrix of k workers, at these skills."""
        logits = self.own[worker] + skill[:, None, None] * self.crowd
        logits += (self.habit + self.leaning[worker])[:, None]
        return log_softmax(logits)

    def of_workers(self, slots: Ints) -> Self:
        """Return the same effects, for these workers in this order."""
        own = "skill", "slope", "leaning", "own"
        return self._replace(**{name: getattr(self, name)[slots] for name in own})

    def vector(self) -> Floats:
        return np.concatenate([part.ravel() for part in self])

    def with_vector(self, vector: Floats) -> Self:
        """Return effects of these shapes, from the numbers that `vector` gives."""
        parts, start = [], 0
        for part in self:
            parts.append(vector[start : start + part.size].reshape(part.shape))
            start += part.size
        return type(self)(*parts)


class Spreads(NamedTuple):
    """The standard deviations that are learnt: the crowd's, and how far workers differ."""

    crowd: float
    skill: float
    slope: float
    leaning: float
    own: float

    @classmethod
    def at_first(cls) -> Self:
        return cls(constants.CROWD_SPREAD, *[constants.WORKER_SPREAD] * 4)


def prior_mean(votes: Floats, n_workers: int) -> Effects:
    """Return the effects of workers who know with chance NEWCOMER_SKILL, or guess like `votes`."""
    size, knows = len(votes), constants.NEWCOMER_SKILL
    return Effects(
        frequency=np.log(votes),
        crowd=np.diag(np.log1p(knows / (1 - knows) / votes)),
        habit=np.log(votes),
        common_slope=np.zeros(1),
        skill=np.ones(n_workers),
        slope=np.zeros(n_workers),
        leaning=np.zeros((n_workers, size)),
        own=np.zeros((n_workers, size, size)),
    )


def prior_precision(mean: Effects, spreads: Spreads, machine: Bools, freedom: Floats) -> Effects:
    """Return the priors' variances. Each worker's effects get `freedom` (W,) of the usual ones."""
    skill = np.where(machine, constants.MODEL_SPREAD, spreads.skill)
    # Errors even out the votes, so the more uneven they are, the further off the truth may be.
    uneven = mean.frequency - mean.frequency.mean()
    return Effects(
        frequency=1 / (constants.FREQUENCY_SPREAD**2 + uneven**2),
        crowd=np.full_like(mean.crowd, spreads.crowd**-2),
        habit=np.full_like(mean.habit, constants.CROWD_SPREAD**-2),
        common_slope=constants.CROWD_SPREAD**-2 / freedom[~machine].max(keepdims=True),
        skill=1 / (freedom * skill**2),
        slope=1 / (freedom * spreads.slope**2),
        leaning=np.ones_like(mean.leaning) / (freedom * spreads.leaning**2)[:, None],
        own=np.ones_like(mean.own) / (freedom * spreads.own**2)[:, None, None],
    )


def log_softmax(logits: Floats) -> Floats:
    """Normalise logits along the last axis. The priors keep them far too small to overflow."""
    totals = row_sums(np.exp(logits).reshape(-1, logits.shape[-1]))
    return logits - np.log(totals).reshape(*logits.shape[:-1], 1)
