"""What is believed of each question before any answer, such as from its content."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from assignment.arrays import Floats, Ints, sum_by
from assignment.beliefs import every_label, likeliest
from assignment.errors import InputError

# This much of every row is left to the other labels, so that answers can overturn any prior.
LEAST_REST = 1e-6


@dataclass(frozen=True, eq=False)
class Prior:
    """A few labels for each question. What a row lacks of 1 follows the labels' frequencies:

        P(question i is y) = listed[i, y] + rest[i] × frequency[y]

    The frequencies are the method's own, so a row of zeros says nothing of its question.
    """

    label: Ints  # (n, w)
    probability: Floats  # (n, w)

    @classmethod
    def of(cls, probabilities: ArrayLike, width: int = 16) -> Self:
        """Return the prior that keeps the `width` likeliest labels of an (n, labels) matrix."""
        matrix = np.asarray(probabilities, dtype=float)
        if matrix.ndim != 2:
            raise InputError("A prior needs a row for each question and a column for each label.")
        label = every_label(np.arange(matrix.shape[1]), len(matrix))
        cls(label, matrix).check(*matrix.shape)
        if matrix.shape[1] > width:
            label, matrix = likeliest(label, matrix, width)
        return cls(label, matrix.astype(np.float32))

    @classmethod
    def concatenate(cls, parts: Sequence["Prior"]) -> Self:
        return cls(
            np.concatenate([part.label for part in parts]),
            np.concatenate([part.probability for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.label)

    def select(self, questions: Ints) -> Self:
        return type(self)(self.label[questions], self.probability[questions])

    @property
    def rest(self) -> Floats:
        """The (n,) probabilities that the rows leave to the labels' frequencies."""
        return np.maximum(1 - self.probability.sum(axis=1, dtype=float), LEAST_REST)

    def listed(self, n_labels: int) -> Floats:
        """Return (n, labels) the rows as a dense matrix."""
        cell = np.arange(len(self))[:, None] * n_labels + self.label
        total = sum_by(cell.ravel(), self.probability.ravel(), len(self) * n_labels)
        return total.reshape(len(self), n_labels)

    def check(self, n_questions: int, n_labels: int) -> None:
        shape = self.label.shape
        if len(shape) != 2 or shape != self.probability.shape or len(self) != n_questions:
            raise InputError(f"A prior needs a row for each of the {n_questions:,} questions.")
        if self.label.min(initial=0) < 0 or self.label.max(initial=0) >= n_labels:
            raise InputError(f"A prior's labels must be numbered from 0 to {n_labels - 1}.")
        if not (self.probability >= 0).all() or (self.probability.sum(axis=1) > 1.001).any():
            raise InputError("A prior's rows must be probabilities that add up to at most 1.")


@dataclass(frozen=True, eq=False)
class StakedPrior(Prior):
    """The prior of questions whose answers also decide other questions, as pairs' answers do."""

    stake: Floats  # (n,) how many an answer would decide; 0 where the question itself follows

    def select(self, questions: Ints) -> Self:
        return type(self)(*(array[questions] for array in vars(self).values()))


def question_priors(prior: Prior | None, frequency: Floats) -> Floats:
    """Return (n, labels) each question's prior, or just `frequency` where there is none."""
    if prior is None:
        return frequency
    return prior.listed(len(frequency)) + prior.rest[:, None] * frequency
