"""A run of questions with their answers, laid out for Bayes' rule."""

from collections.abc import Iterator

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, sum_by
from assignment.inference.auto_tree.habits import Habits
from assignment.inference.auto_tree.hedges import Hedges
from assignment.inference.auto_tree.odds import Said
from assignment.inference.auto_tree.partition import Partition, Posterior
from assignment.inference.auto_tree.paths import Paths
from assignment.inference.blocs import shares

# Answers are worked on in blocks of about this many steps, which stay in the processor's cache.
BLOCK_STEPS = 200_000


class Block:
    """A run of questions with their answers, arranged for one pass of the model.

    `usual` (workers + 1,) is each worker's mean confidence, and `bloc` is as `find_blocs` gives it.
    `target`, if any, gets a cell in every question, so that it is never lumped with other labels.
    """

    def __init__(
        self,
        tree: Paths,
        answers: Answers,
        habits: Habits,
        usual: Floats,
        bloc: Ints,
        target: int | None = None,
    ) -> None:
        n, prior = answers.n_questions, answers.prior
        path, worker = tree.path[:, answers.label], np.minimum(answers.worker, len(usual) - 1)
        machine = answers.machine[answers.worker]
        guess = habits.guess(worker, path, machine)
        relative_confidence = answers.confidence - usual[worker]
        self.said = Said(path, worker, machine.astype(np.int8), relative_confidence, guess)
        self.weight = shares(answers, bloc)

        also = [np.zeros((n, 0), np.intp) if prior is None else prior.label]
        if target is not None:
            also.append(np.full((n, 1), target))
        if (answers.known >= 0).any():
            also.append(np.maximum(answers.known, 0)[:, None])
        self.cells = cells = Partition(tree, answers.question, answers.label, np.hstack(also))
        self.hedges = Hedges(tree, cells, answers.label, self.weight)
        self.allowance: Floats | float = 1.0

        known = answers.known[cells.question]
        self._ruled_out = (known >= 0) & (cells.node != tree.end[known])
        self._listed: Floats | None = None
        if prior is not None:
            cell = cells.also_at[:, : prior.label.shape[1]]
            odds = prior.probability / prior.rest[:, None]
            self._listed = sum_by(cell.ravel(), odds.ravel(), len(cells))

    def allow_for_hedges(self, likelihood: Floats, correlation: float) -> None:
        """Discount the hedges in every later posterior, by factors that are fixed now."""
        self.allowance = self.hedges.allowance(likelihood, correlation)

    def lift(self, frequency: Floats) -> Floats | float:
        """Return (cells,) each prior, as a multiple of what it leaves to the frequencies."""
        return 1.0 if self._listed is None else 1 + self._listed / frequency[self.cells.node]

    def posterior(
        self, likelihood: Floats, weight: Floats, frequency: Floats, *, use_known: bool
    ) -> Posterior:
        evidence = self.cells.evidence(likelihood * self.allowance, weight)
        evidence += np.log(self.lift(frequency))
        if use_known:
            evidence[self._ruled_out] = -np.inf
        return self.cells.posterior(evidence, frequency)


def in_runs(tree: Paths, answers: Answers) -> Iterator[Answers]:
    """Yield the questions that have answers, a block's worth at a time."""
    size = BLOCK_STEPS // len(tree.path)
    sizes = np.diff(answers.by_question[1])
    asked = np.flatnonzero(sizes)
    cuts = np.flatnonzero(np.diff(sizes[asked].cumsum() // size)) + 1
    return map(answers.select, np.split(asked, cuts))
