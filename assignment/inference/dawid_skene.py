"""A confusion matrix for each worker, learnt by EM (Dawid and Skene, 1979)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, row_sums, softmax
from assignment.beliefs import every_label
from assignment.inference.method import (
    CONVERGED,
    MAX_PASSES,
    Distribution,
    Method,
    refuse_above,
)
from assignment.prior import question_priors
from assignment.task import Task

MAX_LABELS = 200
MAX_CELLS = 50_000_000
# Each row of a confusion matrix starts with this many answers of a newcomer's. It keeps a
# worker's first few answers from being read as certain, or as perversely wrong.
ROW_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class DawidSkene(Method):
    """P(truth = y | answers) ∝ prior(y) Π over answers of confusion[worker, y, label]

    Counts are kept only for the (worker, label) pairs that occur, so their size is bounded by
    the answers and not by workers × labels². A pass is two sparse products.
    """

    summary = "Dawid-Skene: learns which labels each worker confuses with which."

    prior: Floats  # (labels,)
    pairs: Ints  # (pairs + 1,) worker × labels + label, sorted, then a sentinel
    counts: Floats  # (pairs + 1, labels) expected answers of each pair under each truth
    totals: Floats  # (n_workers + 1, labels) each worker's expected answers under each truth

    @classmethod
    def check(cls, task: Task, n_questions: int) -> None:
        refuse_above(MAX_LABELS, task.tree.size, "a table over all labels for every worker")
        refuse_above(MAX_CELLS, n_questions * task.tree.size, "a number per question and label")

    @classmethod
    def fit(cls, task: Task, answers: Answers, passes: int | None = None) -> Self:
        """Learn the matrices by EM. `passes` asks for exactly that many, for comparing speeds."""
        size, slots = task.tree.size, answers.n_workers + 1
        pairs, pair = worker_label_pairs(answers, size)
        worker, said = np.divmod(pairs, size)
        given = incidence(answers.question, pair, (answers.n_questions, len(pairs)))
        of_worker = incidence(worker, np.arange(len(pairs)), (slots, len(pairs)))
        start = starting_counts(said[:, None], np.arange(size), size)
        known = np.flatnonzero(answers.known >= 0)
        # A question with no answers says nothing of how common the labels are.
        answered = (np.diff(given.indptr) > 0).astype(float)

        posterior = given @ (said[:, None] == np.arange(size)).astype(float)
        posterior /= np.maximum(row_sums(posterior), 1)[:, None]
        confusion = start
        for _ in range(passes or MAX_PASSES):
            posterior[known] = answers.known[known, None] == np.arange(size)
            counts = given.T @ posterior
            totals = of_worker @ counts
            prior = (answered @ posterior + 1) / (answered.sum() + size)
            previous, confusion = confusion, (counts + start) / (totals[worker] + ROW_WEIGHT)
            if not passes and np.abs(confusion - previous).max(initial=0) < 10 * CONVERGED:
                break
            logits = given @ np.log(confusion)
            logits += np.log(question_priors(answers.prior, prior))
            posterior = softmax(logits)

        right = np.bincount(worker, counts[np.arange(len(pairs)), said], slots)
        accuracy = (right + ROW_WEIGHT * constants.NEWCOMER_ACCURACY) / (
            row_sums(totals) + ROW_WEIGHT
        )
        pairs, counts = np.append(pairs, slots * size), np.vstack([counts, np.zeros(size)])
        return cls(task, accuracy, prior, pairs, counts, totals)

    def distribution(self, answers: Answers) -> Distribution:
        size = self.task.tree.size
        labels = np.arange(size)
        pairs, pair = worker_label_pairs(answers, size)
        worker, said = np.divmod(pairs[:, None], size)
        evidence = np.log(self._confusion(worker, said, labels))
        logits = sum_rows(evidence, pair, answers.question, answers.n_questions)
        logits += np.log(question_priors(answers.prior, self.prior))
        return every_label(labels, answers.n_questions), softmax(logits)

    def likelihood(self, worker: int, said: Ints, truth: Ints) -> Floats:
        labels = np.arange(self.task.tree.size)
        return self._confusion(worker, labels[:, None], labels)[said, truth]

    def _confusion(self, worker: Ints | int, said: Ints, truth: Ints) -> Floats:
        size, slot = self.task.tree.size, self.slot(worker)
        key = slot * size + said
        row = np.searchsorted(self.pairs, key)
        counts = self.counts[row, truth] * (self.pairs[row] == key)
        return (counts + starting_counts(said, truth, size)) / (
            self.totals[slot, truth] + ROW_WEIGHT
        )


def starting_counts(said: Ints, truth: Ints, size: int) -> Floats:
    wrong = (1 - constants.NEWCOMER_ACCURACY) / max(size - 1, 1)
    return ROW_WEIGHT * np.where(said == truth, constants.NEWCOMER_ACCURACY, wrong)


def worker_label_pairs(answers: Answers, size: int) -> tuple[Ints, Ints]:
    """Return the distinct values of worker × size + label, and which of them each answer has."""
    keys = answers.worker * size + answers.label
    present = np.bincount(keys) > 0
    return np.flatnonzero(present), (present.cumsum() - 1)[keys]


def incidence(row: Ints, column: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    cells = row.astype(np.int32), column.astype(np.int32)
    return sparse.csr_array((np.ones(len(row)), cells), shape=shape)


def sum_rows(table: Floats, row: Ints, group: Ints, n_groups: int) -> Floats:
    """Return (n_groups, w) the sum of table[row] over each group."""
    if len(row) > 500:
        return incidence(group, row, (n_groups, len(table))) @ table
    # For one HIT's answers, building the sparse matrix would cost more than the sum.
    sums = np.zeros((n_groups, table.shape[1]))
    np.add.at(sums, group, table[row])
    return sums
