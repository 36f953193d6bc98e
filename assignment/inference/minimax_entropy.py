"""Regularised minimax conditional entropy (Zhou, Liu, Platt and Meek, 2014)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, softmax
from assignment.beliefs import every_label
from assignment.inference.dawid_skene import incidence, starting_counts
from assignment.inference.method import (
    CONVERGED,
    MAX_PASSES,
    Distribution,
    Method,
    estimate_accuracy,
    refuse_above,
)
from assignment.prior import question_priors
from assignment.task import Task

MAX_LABELS = 24
MAX_CELLS = 5_000_000
# With the workers frozen, a question's own scores settle within a few passes.
QUESTION_PASSES = 8


@dataclass(frozen=True, eq=False)
class MinimaxEntropy(Method):
    """P(worker j says k to question i | truth c) ∝ exp(worker[j, c, k] + question[i, c, k])

    Both tables are penalised by their squares: a worker's by labels² / 4 towards a newcomer's,
    and a question's towards zero, more strongly by the number of questions per worker.
    """

    summary = "Minimax entropy: learns the confusions of each worker and of each question."

    worker_scores: Floats  # (n_workers + 1, truth, said)
    question_penalty: float

    @classmethod
    def check(cls, task: Task, n_questions: int) -> None:
        refuse_above(MAX_LABELS, task.tree.size, "tables over all labels for every question")
        cells = n_questions * task.tree.size**2
        refuse_above(MAX_CELLS, cells, "a number per question and pair of labels")

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        size, labels = task.tree.size, np.arange(task.tree.size)
        newcomer = np.log(starting_counts(labels, labels[:, None], size))
        workers = _Scores(answers.worker, answers.n_workers + 1, newcomer, size**2 / 4)
        per_worker = len(np.unique(answers.question)) / max(len(np.unique(answers.worker)), 1)
        penalty = workers.penalty * max(per_worker, 1)
        questions = _Scores(answers.question, answers.n_questions, np.zeros((size, size)), penalty)
        known = np.flatnonzero(answers.known >= 0)

        for _ in range(MAX_PASSES):
            expected = _expected(workers.of_answers() + questions.of_answers())
            posterior = _posterior(expected, answers, questions)
            posterior[known] = answers.known[known, None] == labels
            weight = posterior[answers.question]
            surprise = _surprise(expected, answers.label, weight)
            questions.step(surprise, weight)
            if workers.step(surprise, weight) < 10 * CONVERGED:
                break
        right = posterior[answers.question, answers.label]
        return cls(task, estimate_accuracy(answers, right), workers.table, penalty)

    def distribution(self, answers: Answers) -> Distribution:
        size, n = self.task.tree.size, answers.n_questions
        of_workers = self.worker_scores[self.slot(answers.worker)]
        questions = _Scores(answers.question, n, np.zeros((size, size)), self.question_penalty)
        for _ in range(QUESTION_PASSES):
            expected = _expected(of_workers + questions.of_answers())
            posterior = _posterior(expected, answers, questions)
            weight = posterior[answers.question]
            questions.step(_surprise(expected, answers.label, weight), weight)
        return every_label(np.arange(size), n), posterior

    def likelihood(self, worker: int, said: Ints, truth: Ints) -> Floats:
        return softmax(self.worker_scores[self.slot(worker)])[truth, said]


class _Scores:
    """A (truth, said) table for each worker, or for each question."""

    def __init__(self, owner: Ints, n_owners: int, centre: Floats, penalty: float) -> None:
        self.owner, self.centre, self.penalty = owner, centre, penalty
        self.table = centre[None].repeat(n_owners, axis=0)
        self.sums: sparse.csr_array = incidence(
            owner, np.arange(len(owner)), (n_owners, len(owner))
        )

    def of_answers(self) -> Floats:
        return self.table[self.owner]

    def step(self, surprise: Floats, weight: Floats) -> float:
        """Climb the penalised likelihood, and return the largest change.

        A softmax's curvature is at most half its weight, so this step cannot overshoot.
        """
        slope = (self.sums @ surprise).reshape(self.table.shape)
        slope -= self.penalty * (self.table - self.centre)
        change = slope / ((self.sums @ weight)[:, :, None] / 2 + self.penalty)
        self.table += change
        return float(np.abs(change).max(initial=0))


def _expected(scores: Floats) -> Floats:
    """Return (answers, truth, said) P(said | truth)."""
    return softmax(scores.reshape(-1, scores.shape[2])).reshape(scores.shape)


def _posterior(expected: Floats, answers: Answers, questions: _Scores) -> Floats:
    logits = questions.sums @ np.log(expected[np.arange(len(answers)), :, answers.label])
    size = expected.shape[1]
    return softmax(logits + np.log(question_priors(answers.prior, np.full(size, 1 / size))))


def _surprise(expected: Floats, said: Ints, weight: Floats) -> Floats:
    """Return (answers, truth × said) what was said less what was expected, times P(truth)."""
    surprise = expected * -weight[:, :, None]
    surprise[np.arange(len(said)), :, said] += weight
    return surprise.reshape(len(said), weight.shape[1] ** 2)
