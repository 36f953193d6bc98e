"""The answers as the likelihood reads them.

A source is a worker at one level of stated confidence. It has one confusion matrix, so a pass over
all the answers is two products with a sparse matrix of questions by (source, label).
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, sum_by

# Stated confidence is rounded to one of these levels, which are even in log-odds.
LEVELS = np.arange(13)
BOUNDARIES = expit(np.linspace(-1.75, 3.75, len(LEVELS) - 1))


@dataclass(frozen=True, eq=False)
class Evidence:
    """The answers, arranged for fitting.

    Shapes count n questions, S sources, W workers and L labels.
    """

    worker: Ints  # (S,)
    relative_confidence: Floats  # (S,) as `relative_confidence` gives it
    usual_level: Floats  # (W,)
    of_worker: sparse.csr_array  # (W, S) sums over each worker's sources
    given: sparse.coo_array  # (n, S × L) an entry for each answer: its share of a vote
    votes: Floats  # (L,) the labels' shares of people's answers
    # The m questions with a known label or a prior: P(y) = listed[y] + rest × frequency[y].
    informed: Ints | slice  # (m,)
    listed: Floats  # (m, L)
    rest: Floats  # (m,)

    @classmethod
    def of(cls, answers: Answers, n_labels: int, share: Floats) -> Self:
        """Arrange the answers, each with its `share`. The last of the W workers is a newcomer."""
        slots, level = answers.n_workers + 1, level_of(answers.confidence)
        keys = answers.worker * len(LEVELS) + level
        present = np.bincount(keys) > 0
        worker, source_level = np.divmod(np.flatnonzero(present), len(LEVELS))
        usual = sum_by(answers.worker, level.astype(float), slots)
        usual /= np.maximum(np.bincount(answers.worker, minlength=slots), 1)
        sources = np.arange(len(worker))
        column = (present.cumsum() - 1)[keys] * n_labels + answers.label
        cells = answers.question.astype(np.int32), column.astype(np.int32)
        return cls(
            worker,
            relative_confidence(source_level, usual[worker]),
            usual,
            sparse.csr_array((np.ones(len(worker)), (worker, sources)), (slots, len(worker))),
            sparse.coo_array((share, cells), (answers.n_questions, len(worker) * n_labels)),
            _votes(answers, n_labels),
            *_informed(answers, n_labels),
        )

    @cached_property
    def given_by(self) -> sparse.coo_array:
        return self.given.T

    def with_shares(self, share: Floats) -> Self:
        return replace(self, given=sparse.coo_array((share, self.given.coords), self.given.shape))


def level_of(confidence: Floats) -> Ints:
    return np.searchsorted(BOUNDARIES, confidence)


def relative_confidence(level: Ints, usual_level: Floats) -> Floats:
    """Return how far a level is above the worker's usual, so always claiming 1 gains nothing."""
    return (level - usual_level) / LEVELS.std()


def _votes(answers: Answers, n_labels: int) -> Floats:
    """Return the labels' votes. A question has one, as a policy asks more about some labels."""
    counts = ~answers.machine[answers.worker] & (answers.known < 0)[answers.question]
    votes = sum_by(answers.label, counts / np.maximum(answers.count, 1)[answers.question], n_labels)
    # Each label starts with a few, so that the first answers set no trend.
    votes += constants.FEWEST_ANSWERS
    return votes / votes.sum()


def _informed(answers: Answers, n_labels: int) -> tuple[Ints | slice, Floats, Floats]:
    gold = np.flatnonzero(answers.known >= 0)
    certain = np.eye(n_labels)[answers.known[gold]]
    if answers.prior is None:
        return gold, certain, np.zeros(len(gold))
    listed, rest = answers.prior.listed(n_labels), answers.prior.rest
    listed[gold], rest[gold] = certain, 0
    return slice(None), listed, rest
