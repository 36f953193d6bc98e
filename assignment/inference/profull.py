"""ProFull: EM over the leaves of the whole taxonomy (Han et al., CIKM 2017, section 3.4.2)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from assignment.answers import Answers
from assignment.arrays import TOLERANCE, Floats, Ints, softmax, sum_by
from assignment.beliefs import every_label
from assignment.inference.method import (
    CONVERGED,
    MAX_PASSES,
    Distribution,
    Method,
    estimate_accuracy,
    refuse_above,
)
from assignment.metrics.decisions import Decision, Subtrees
from assignment.task import Task
from assignment.tree import Tree

MAX_CELLS = 20_000_000
# Keeps the logarithms finite for a worker who always hits, or never does.
MARGIN = 1e-6


@dataclass(frozen=True, eq=False)
class ProFull(Method):
    """A worker hits (names the true leaf y or an ancestor) with probability π. With k labels,

        P(answer | y) = π / depth(y) for a hit, and (1 - π) / (k - depth(y)) for a miss.

    The paper's Eq. 15 prints the height where the depth is meant.
    """

    summary = "ProFull: the most specific label that is right with probability σ, by EM."
    has_own_rule = True

    hit_rate: Floats  # (n_workers + 1,) π

    @classmethod
    def check(cls, task: Task, n_questions: int) -> None:
        refuse_above(MAX_CELLS, n_questions * task.tree.size, "a number per question and label")

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        tree, start = task.tree, _starting_hit_rate(task.tree)
        given = np.bincount(answers.worker, minlength=answers.n_workers + 1)
        evidence = _Evidence(tree, answers)
        known = np.flatnonzero(answers.known >= 0)
        ruled_out = np.where(tree.covers(answers.known[known, None], tree.leaves), 0, -np.inf)

        hit_rate = np.full(len(given), start)
        for _ in range(MAX_PASSES):
            logits = evidence.logits(hit_rate[answers.worker])
            logits[known] += ruled_out
            hit = (softmax(logits) @ evidence.covers.T)[answers.question, answers.label]
            mean = sum_by(answers.worker, hit, len(given)) / np.maximum(given, 1)
            previous, hit_rate = hit_rate, np.where(given, mean.clip(MARGIN, 1 - MARGIN), start)
            if np.abs(hit_rate - previous).max() < CONVERGED:
                break
        return cls(task, estimate_accuracy(answers, hit), hit_rate)

    def distribution(self, answers: Answers) -> Distribution:
        tree = self.task.tree
        logits = _Evidence(tree, answers).logits(self.hit_rate[self.slot(answers.worker)])
        return every_label(tree.leaves, answers.n_questions), softmax(logits)

    def decide(self, label: Ints, probability: Floats, threshold: float | None) -> Decision:
        """Return the likeliest node of the lowest height at which one has a chance of σ or more."""
        height = self.task.tree.height
        subtrees = Subtrees.of(self.task.tree, label, probability)
        sure = subtrees.probability >= self.task.sigma - TOLERANCE
        lowness = 1 + height.max() - height[subtrees.label]
        return subtrees.best(np.where(sure, lowness, 0) + 1e-3 * subtrees.probability)

    def likelihood(self, worker: int, said: Ints, truth: Ints) -> Floats:
        tree, hit_rate = self.task.tree, self.hit_rate[self.slot(worker)]
        depth = tree.depth[truth]
        miss = (1 - hit_rate) / np.maximum(tree.size - depth, 1)
        return np.where(tree.covers(said, truth), hit_rate / depth, miss)


class _Evidence:
    """Eq. 16 as sums over the hits, since every miss scores the same for leaves of one depth."""

    def __init__(self, tree: Tree, answers: Answers) -> None:
        self.covers = tree.ancestry[tree.leaves].T.tocsr()  # (labels, leaves)
        self._answers = answers
        hits, misses = tree.depth[tree.leaves], np.maximum(tree.size - tree.depth[tree.leaves], 1)
        given = np.bincount(answers.question, minlength=answers.n_questions)
        self._constant = self._over_hits(np.ones(len(answers))) * np.log(misses / hits)
        self._constant -= given[:, None] * np.log(misses)
        if (prior := answers.prior) is not None:
            # The truth is a leaf here, so an inner label's prior is shared among its leaves.
            listed = prior.listed(tree.size) / tree.leaf_count @ self.covers
            self._constant += np.log(listed + prior.rest[:, None] / len(tree.leaves))

    def logits(self, hit_rate: Floats) -> Floats:
        """Return the (n, leaves) posterior, from the π of each answer's worker."""
        return self._constant + self._over_hits(np.log(hit_rate / (1 - hit_rate)))

    def _over_hits(self, weight: Floats) -> Floats:
        answers = self._answers
        shape = answers.n_questions, self.covers.shape[0]
        votes = sparse.csr_array((weight, (answers.question, answers.label)), shape=shape)
        return (votes @ self.covers).toarray()


def _starting_hit_rate(tree: Tree) -> float:
    """Return the paper's 0.5, unless the tree is so small that a guess hits as often.

    With two flat labels, EM started at 0.5 would never move.
    """
    by_chance = tree.depth.max() / tree.size
    return 0.5 if by_chance < 0.4 else min((1 + by_chance) / 2, 1 - MARGIN)
