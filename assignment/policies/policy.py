"""What every assignment policy provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints
from assignment.beliefs import Beliefs
from assignment.fitting import Fit
from assignment.metrics.expected_fscore import Outside
from assignment.policies.shortlist import Shortlist
from assignment.task import Task


@dataclass(frozen=True, eq=False)
class Visit:
    """A worker asks for k questions, out of these rows of a board."""

    worker: int
    k: int
    rows: Ints  # (c,)
    held: Ints  # (c,) answers in flight
    rng: np.random.Generator


class Policy(ABC):
    """A way to choose questions. It keeps no state, and leaves r_min and ties to the board."""

    summary: ClassVar[str]
    uses_rounds: ClassVar[bool] = False
    # False spares a board from rescoring, and a replay from refitting.
    uses_beliefs: ClassVar[bool] = True
    # Whether every question is meant to end with the same number of answers.
    is_even: ClassVar[bool] = False
    # Whether it sums the gains of all a form's fields. Other policies look at the first at most.
    weighs_fields: ClassVar[bool] = False
    # Whether the board adds what an answer would teach content, or show of a model, to its scores.
    explores: ClassVar[bool] = False

    @property
    def is_blind(self) -> bool:
        """Whether it never looks at what the answers say, and so can serve any kind of field."""
        return not (self.uses_beliefs or self.uses_rounds)

    def check(self, task: Task) -> None:  # noqa: B027
        """Raise InputError, with the reason, if the policy cannot serve these labels or metric."""

    @abstractmethod
    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        """Return (n,) how much each question deserves an answer from anyone; never negative.

        A row may depend only on its own beliefs and count. The board caches it, picks its
        shortlist by it, and recomputes it for the rows that new answers touch.
        """

    def candidates(self, fit: Fit) -> int | None:
        """Return how many rows of highest priority `scores` can afford, or None for all."""
        return None

    def comparisons(self, fit: Fit) -> float:
        """Return the share of a shortlist, and of the candidates, kept for answered questions.

        They are drawn at random, whatever their priority, to compare workers on.
        """
        return 0

    def passes_over(self, fit: Fit) -> Bools:
        """Return which of the fit's questions it would never ask, once they have r_min answers."""
        return np.zeros(len(fit.posterior), bool)

    def target(self, fit: Fit, beliefs: Beliefs) -> Floats:
        """Return (n,) each question's chance of being F-score's target, if `scores` needs it."""
        return np.zeros(len(beliefs))

    def outside(self, fit: Fit, questions: Ints) -> Outside:
        """Return F-score's sums over all questions but these, if `scores` needs them."""
        return 0, 0

    def scores(self, shortlist: Shortlist, visit: Visit) -> Floats:
        """Return the worth of asking this worker each of `visit.rows`. The highest are asked."""
        return discounted(shortlist.priority[visit.rows], visit.held)

    def declined(self, fit: Fit, answers: Answers) -> dict[int, str]:
        """Return the workers who should get no more HITs, each with a reason for the requester."""
        return {}

    def next_round(
        self, task: Task, answers: Answers, eligible: Bools, round_alpha: float, affordable: int
    ) -> Ints:
        """Return the questions that get one more answer each."""
        raise NotImplementedError("This policy does not use rounds.")


def discounted(worth: Floats, held: Ints) -> Floats:
    """Each answer in flight halves what one more is worth, which spreads a rush of workers."""
    if not held.any():
        return worth
    return worth - np.abs(worth) * (1 - 0.5**held)


def round_size(n_questions: int, round_alpha: float) -> int:
    """Return ⌈round_alpha × n⌉ and at least 1, unmoved by the rounding in 0.1 × 30."""
    return max(int(np.ceil(round_alpha * n_questions - 1e-9)), 1)
