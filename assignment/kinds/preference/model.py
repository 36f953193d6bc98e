"""Preferences between two things, whose sides are shuffled. See docs/model.md.

The truth is A, B or a tie. With probability `skill[w]`, worker w says it. Otherwise they follow
their habit, a distribution over the left, the right and a tie: that is where position bias goes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from assignment import constants
from assignment.agreement.levels import Level, nominal, ordinal
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, softmax, sum_by
from assignment.beliefs import Beliefs, every_label
from assignment.field_task import FieldTask
from assignment.model import Model
from assignment.tables import Table

OUTCOMES = ("A", "B", "tie")
#: For each outcome, the place where it was shown (left, right, tie): unswapped, and swapped.
PLACE = np.array([[0, 1, 2], [1, 0, 2]])
# The passes of EM from nothing, and from an earlier fit.
PASSES, WARM_PASSES = 40, 5


@dataclass(frozen=True)
class PreferenceTask(FieldTask):
    """A value is (a position in `OUTCOMES`, whether B was shown on the left)."""

    @property
    def model(self) -> type["PreferenceModel"]:
        return PreferenceModel

    def table(self, values: Sequence[Any]) -> Ints:
        return np.array(values, np.int32).reshape(-1, 2)

    def marks(self, given: Table, truth: Table) -> Floats:
        return (given[:, 0] == truth[:, 0]).astype(float)

    def plausible(self, beliefs: Beliefs) -> tuple[Ints, Floats]:
        return np.dstack([beliefs.label, np.zeros_like(beliefs.label)]), beliefs.probability

    def blind(self, beliefs: Beliefs) -> Floats:
        return np.array([(beliefs.probability.mean(axis=0) ** 2).sum()])

    def with_confidence(self, beliefs: Beliefs, confidence: Floats) -> Beliefs:
        return beliefs.rescaled(beliefs.label == beliefs.result[:, :1], confidence, len(OUTCOMES))

    def levels(self, given: Table) -> list[Level]:
        """At the ordinal level, a tie lies between A and B."""
        outcome = given[:, 0]
        return [
            Level("nominal", nominal(outcome, len(OUTCOMES)), has_labels=True),
            Level("ordinal", ordinal(np.array([-1, 1, 0])[outcome])),
        ]


@dataclass(frozen=True, eq=False)
class PreferenceModel(Model):
    task: PreferenceTask
    frequency: Floats  # (3,)
    skill: Floats  # (n_workers + 1,)
    habit: Floats  # (n_workers + 1, 3) over the places

    @classmethod
    def fit(cls, task: PreferenceTask, answers: Answers) -> Self:
        slots, even = answers.n_workers + 1, np.full(3, 1 / 3)
        skill, habit = np.full(slots, constants.FIRST_SKILL), np.tile(even, (slots, 1))
        return cls(task, np.full(slots, np.nan), even, skill, habit)._learnt(answers, PASSES)

    def refit(self, answers: Answers) -> Self:
        slots = self.slots(answers)
        kept = self.frequency, self.skill[slots], self.habit[slots]
        return type(self)(self.task, self.accuracy[slots], *kept)._learnt(answers, WARM_PASSES)

    def _learnt(self, answers: Answers, passes: int) -> Self:
        compared, model = answers.compared(), self
        for _ in range(passes if len(compared) else 0):
            model = model._improved(compared)
        return model

    def posterior(self, answers: Answers) -> Floats:
        """Return (n, 3) the probability of each outcome."""
        n, said = answers.n_questions, answers.given[:, 0]
        by_skill, by_habit = self._causes(answers)
        votes = sum_by(answers.question * 3 + said, np.log1p(by_skill / by_habit), n * 3)
        probability = softmax(np.log(self.frequency) + votes.reshape(n, 3))
        probability[answers.is_known] = np.eye(3)[answers.known_values[:, 0]]
        return probability

    def infer(self, answers: Answers) -> Beliefs:
        probability = self.posterior(answers)
        outcome, label = probability.argmax(axis=1), every_label(np.arange(3), len(probability))
        result = np.column_stack([outcome, np.zeros_like(outcome)])
        return Beliefs(label, probability, result, probability.max(axis=1))

    def loss(self, beliefs: Beliefs) -> Floats:
        return (1 - (beliefs.probability**2).sum(axis=1)).clip(min=0) * 1.5

    def gain(self, beliefs: Beliefs, worker: int) -> Floats:
        slot, p = self.slot(worker), beliefs.probability
        # (side, truth, said), and each side is as likely as the other.
        channel = (
            self.skill[slot] * np.eye(3) + (1 - self.skill[slot]) * self.habit[slot][PLACE][:, None]
        )
        joint = p[:, None, :, None] * channel / 2
        after = ((joint**2).sum(axis=2) / joint.sum(axis=2)).sum(axis=(1, 2))
        return (after - (p**2).sum(axis=1)).clip(min=0) * 1.5

    @property
    def position_bias(self) -> Floats:
        """The (n_workers + 1,) excess of each worker's picks of the left over the right."""
        return (1 - self.skill) * (self.habit[:, 0] - self.habit[:, 1])

    def _causes(self, answers: Answers) -> tuple[Floats, Floats]:
        """Return (m,) each answer's probability through skill, if it is true, and by habit."""
        slot, (said, swapped) = self.slot(answers.worker), answers.given.T
        return self.skill[slot], (1 - self.skill[slot]) * self.habit[slot, PLACE[swapped, said]]

    def _improved(self, answers: Answers) -> Self:
        """Make one pass of EM."""
        slots, worker, (said, swapped) = len(self.skill), answers.worker, answers.given.T
        probability, (by_skill, by_habit) = self.posterior(answers), self._causes(answers)
        right = probability[answers.question, said]
        skilled = right * by_skill / (by_skill + by_habit)
        count = np.bincount(worker, minlength=slots)
        crowd_skill = (skilled.sum() + constants.HABIT_WEIGHT * constants.FIRST_SKILL) / (
            len(said) + constants.HABIT_WEIGHT
        )
        habits = sum_by(worker * 3 + PLACE[swapped, said], 1 - skilled, slots * 3).reshape(-1, 3)
        crowd_habit = (habits.sum(axis=0) + 1) / (habits.sum() + 3)
        habits += constants.HABIT_WEIGHT * crowd_habit
        earned = sum_by(worker, right, slots) / np.maximum(count, 1)
        return replace(
            self,
            accuracy=np.where(count > 0, earned, np.nan),
            frequency=(probability.sum(axis=0) + constants.HABIT_WEIGHT / 3)
            / (len(probability) + constants.HABIT_WEIGHT),
            skill=(sum_by(worker, skilled, slots) + constants.HABIT_WEIGHT * crowd_skill)
            / (count + constants.HABIT_WEIGHT),
            habit=habits / habits.sum(axis=1, keepdims=True),
        )
