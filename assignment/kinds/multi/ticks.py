"""Answers of tags as the model reads them.

Few labels are ticked, so a pass over the answers takes every label to be unticked, which is one
product with a sparse matrix of questions by workers, and then corrects the ticked ones.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, sum_by
from assignment.tree import Tree


def ticks_of(tree: Tree, table: Ints) -> sparse.csr_array:
    """Return (rows, labels) 1 for each label that is ticked, or is above one that is."""
    row, column = np.divmod(np.flatnonzero(table >= 0), max(table.shape[1], 1))
    starts = np.append(0, np.bincount(row, minlength=len(table)).cumsum())
    own = sparse.csr_array((np.ones(len(row)), table[row, column], starts), (len(table), tree.size))
    ticks = sparse.csr_array(own @ tree.ancestry)
    ticks.data[:] = 1
    return ticks


class Ticks(NamedTuple):
    """The answers to n questions by W workers, who gave t ticks in all to L labels."""

    answers: Answers
    workers: Ints  # (W,) their numbers
    answered: sparse.csr_array  # (n, W) 1 where the worker answered the question
    question_cell: Ints  # (t,) each tick's place in a flattened (n, L) matrix
    worker_cell: Ints  # (t,) and in a flattened (W, L) one
    known: Floats  # (known questions, L) 1 for each label that applies

    @classmethod
    def of(cls, tree: Tree, answers: Answers) -> Self:
        workers, worker = np.unique(answers.worker, return_inverse=True)
        shape = answers.n_questions, len(workers)
        answered = sparse.csr_array((np.ones(len(answers)), (answers.question, worker)), shape)
        answer, label = ticks_of(tree, answers.given).tocoo().coords
        question_cell = answers.question[answer] * tree.size + label
        worker_cell = worker[answer] * tree.size + label
        known = ticks_of(tree, answers.known_values).toarray()
        return cls(answers, workers, answered, question_cell, worker_cell, known)

    def totals(self, if_unticked: Floats, for_a_tick: Floats) -> Floats:
        """Return (n, L) sums over each question's answers, of two terms that are both (W, L)."""
        totals = self.answered @ if_unticked
        np.add.at(totals.reshape(-1), self.question_cell, for_a_tick.take(self.worker_cell))
        return totals

    def counts(self, applies: Floats) -> tuple[Floats, Floats]:
        """Return how often each worker is expected to have met each label, and to have ticked it.

        `applies` (n, L) are probabilities. Both results are (2, W, L): where the label does not
        apply, and where it does.
        """
        met = self.answered.T @ applies
        ticked = sum_by(self.worker_cell, applies.take(self.question_cell), met.size)
        all_ticks = np.bincount(self.worker_cell, minlength=met.size)
        all_met = np.bincount(self.answered.indices, self.answered.data, len(met))[:, None]
        return (
            np.stack([all_met - met, met]),
            np.stack([all_ticks - ticked, ticked]).reshape(2, *met.shape),
        )
