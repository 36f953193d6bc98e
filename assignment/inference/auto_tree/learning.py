"""EM: from the answers to the workers' odds and the leaves' frequencies."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.inference.auto_tree.evenness import leaf_weight
from assignment.inference.auto_tree.habits import Habits
from assignment.inference.auto_tree.odds import Odds, Said
from assignment.inference.auto_tree.paths import Cells, Rooted
from assignment.inference.auto_tree.walks import CONFIDENCE_STEP, Walks, priors
from assignment.inference.method import NEWCOMER_WEIGHT

# Results stop changing well before the parameters do, and a fixed number keeps refits predictable.
PASSES = 12
# Answers are worked on in blocks of about this many steps, which stay in the processor's cache.
BLOCK_STEPS = 200_000


@dataclass(frozen=True, eq=False)
class Block:
    """Some questions with all their answers."""

    said: Said
    cells: Cells
    weight: Floats  # (answers,) how much of its likelihood counts
    checked: Bools  # (answers,) whether there is another answer or a known label to compare with
    possible: Bools  # (cells,) whether a known label leaves room for the truth to be there

    @classmethod
    def of(
        cls, tree: Rooted, answers: Answers, habits: Habits, usual: Floats, anchor: Ints
    ) -> Self:
        question, n = answers.question, answers.n_questions
        path, worker = tree.path[:, answers.label], np.minimum(answers.worker, len(usual) - 1)
        sureness = (answers.confidence - usual[worker]) / CONFIDENCE_STEP
        machine = answers.machine[answers.worker]
        said = Said(path, worker, sureness, habits.guess(worker, path, machine))
        cells = Cells(tree, question, answers.label, anchor)
        # Models trained on the same data err alike, so together they count as one.
        weight = 1 / np.where(machine, sum_by(question, machine, n)[question], 1)
        known = answers.known >= 0
        others = np.where(machine, answers.count[question], np.bincount(question)[question] - 1)
        checked = known[question] | (others > 0)
        possible = tree.covers(np.where(known, answers.known, tree.top)[cells.question], cells.node)
        return cls(said, cells, weight, checked, possible)


def learn(
    tree: Rooted, answers: Answers, habits: Habits, usual: Floats
) -> tuple[Floats, Odds, Odds, tuple[Ints, Floats]]:
    """The prior of each subtree, the odds of straying and of stopping, and how answers fared.

    The last is each answer's worker and its probability of being the true leaf.
    """
    blocks = [block for _, block in in_blocks(tree, answers, habits, usual)]
    stray_prior, stop_prior = priors(tree, usual, np.append(answers.machine, 0.0))
    stray, stop = stray_prior.expected, stop_prior.expected
    prior, unseen = tree.leaf_count / len(tree.leaves), leaf_weight(tree, answers)
    for done in range(PASSES):
        derivatives, rise, exact = np.zeros((2, 2, len(stray.vector))), np.zeros(tree.size), []
        for block in blocks:
            cells, walks = block.cells, Walks(tree, block.said, stray, stop)
            evidence = cells.evidence(walks.likelihood, block.weight)
            posterior = cells.posterior(np.where(block.possible, evidence, -np.inf), prior)
            under = posterior.under[cells.step]
            derivatives += walks.derivatives(under, block.weight, block.checked)
            rise += cells.rise_by_node(posterior.density, tree.size)
            exact.append(under[-1] * ~walks.forks[-1])
        # Workers are judged only once it is known which leaves are common.
        if done:
            stray = stray_prior.step(stray, *derivatives[0])
            stop = stop_prior.step(stop, *derivatives[1])
        counts = ((tree.ancestry @ rise) * prior + unseen) * tree.is_leaf
        prior = tree.under(counts) / counts.sum()
    worker = np.concatenate([block.said.worker for block in blocks])
    return prior, stray, stop, (worker, np.concatenate(exact))


def pooled_mean(worker: Ints, values: Floats, machine: Bools, start: float) -> Floats:
    """(n_workers + 1,) each worker's mean, drawn towards that of all people, which comes last."""
    by_people, n_workers = values[~machine[worker]], len(machine)
    crowd = (by_people.sum() + NEWCOMER_WEIGHT * start) / (len(by_people) + NEWCOMER_WEIGHT)
    total = sum_by(worker, values, n_workers + 1) + NEWCOMER_WEIGHT * crowd
    return total / (np.bincount(worker, minlength=n_workers + 1) + NEWCOMER_WEIGHT)


def in_blocks(
    tree: Rooted, answers: Answers, habits: Habits, usual: Floats
) -> Iterator[tuple[Answers, Block]]:
    """The questions that have answers, a run of them at a time."""
    size = BLOCK_STEPS // len(tree.path)
    sizes = np.diff(answers.by_question[1])
    asked = np.flatnonzero(sizes)
    cuts = np.flatnonzero(np.diff(sizes[asked].cumsum() // size)) + 1
    for part in map(answers.select, np.split(asked, cuts)):
        anchor = np.where(part.known < 0, tree.top, part.known)
        yield part, Block.of(tree, part, habits, usual, anchor)
