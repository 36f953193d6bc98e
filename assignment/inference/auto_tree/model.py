"""The fitted model, and what it makes of a question's answers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, sum_by
from assignment.inference.auto_tree import judging
from assignment.inference.auto_tree.block import Block, in_runs
from assignment.inference.auto_tree.habits import Habits
from assignment.inference.auto_tree.learning import Earlier, Parameters, learn
from assignment.inference.auto_tree.listing import Listing
from assignment.inference.auto_tree.odds import Odds, Said
from assignment.inference.auto_tree.paths import Paths, paths_of
from assignment.inference.auto_tree.walks import Walks, partings
from assignment.inference.blocs import ALONE, find_blocs
from assignment.inference.method import Distribution, Method
from assignment.model import Standing
from assignment.task import Task


@dataclass(frozen=True, eq=False)
class AutoTree(Method):
    """Learns where each worker strays or stops, what they guess, and what their confidence means.

    P(truth = y | answers) ∝ prior(y) Π P(answer | y, worker, confidence) ^ t, for any label y.
    The exponent t ≤ 1 allows for errors that workers share, and `hedges` for their stopping
    together.
    """

    summary = "Learns how far down the taxonomy each worker can be trusted."

    stop_correlation: float  # between two workers' stopping short of one question's truth
    frequency: Floats  # (nodes,) of each subtree
    stray_worker: Floats  # the fields of `Odds`
    stray_level: Floats
    stray_slope: Floats
    stop_worker: Floats
    stop_level: Floats
    stop_slope: Floats
    stray_deviation: Floats  # (n_workers + 1,) the posterior's, of `stray_worker`
    usual: Floats  # (n_workers + 1,) mean stated confidence
    bloc: Ints  # (n_workers + 1,)
    habit_key: Ints  # the fields of `Habits`
    habit_own: Floats
    habit_crowd: Floats
    habit_weight: Floats
    # Only a refit needs the rest.
    label_frequency: Floats  # (labels,) as in `Parameters`
    spreads: Floats  # (2,) of `stray_worker` and `stop_worker`
    counts: Floats  # (labels,) as in `Expectation`

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        return cls._learnt(task, answers, None)

    def refit(self, answers: Answers) -> Self:
        slots, (stray, stop) = self.slots(answers), self.spreads
        odds = (each._replace(worker=each.worker[slots]) for each in self._odds)
        at = Parameters(self.label_frequency, *odds)
        return self._learnt(self.task, answers, Earlier(at, stray, stop, self.counts))

    @classmethod
    def _learnt(cls, task: Task, answers: Answers, earlier: Earlier | None) -> Self:
        tree, slots = paths_of(task.tree), answers.n_workers + 1
        habits = Habits.count(tree, answers)
        usual = _pooled(sum_by(answers.worker, answers.confidence, slots), answers, 1.0)
        bloc = find_blocs(task.tree, answers)
        blocks = [Block(tree, run, habits, usual, bloc) for run in in_runs(tree, answers)]
        at, priors, seen = learn(tree, answers, blocks, earlier)
        accuracy = _pooled(seen.right, answers, constants.NEWCOMER_ACCURACY)
        deviation = (seen.stray.information + priors.stray_spread**-2) ** -0.5
        learnt = priors.stop_correlation, tree.under(at.frequency), *at.stray, *at.stop, deviation
        spreads = np.array([priors.stray_spread, priors.stop_spread])
        rest: list[Any] = [*learnt, usual, bloc, *vars(habits).values()]
        rest += [at.frequency, spreads, seen.counts]
        return cls(task, accuracy, *rest)

    def distribution(self, answers: Answers) -> Distribution:
        tree = self._tree
        block = Block(tree, answers, self._habits, self.usual, self.bloc, self.task.target)
        likelihood = Walks(tree, block.said, *self._odds).likelihood
        block.allow_for_hedges(likelihood, self.stop_correlation)
        posterior = block.posterior(
            likelihood, self._tempered(block), self.frequency, use_known=False
        )
        return self._listing.of(block.cells, posterior.density, with_branches=not self._is_exact)

    def likelihood(self, worker: int, said: Ints, truth: Ints) -> Floats:
        """Return P(said | truth) for a worker who states their usual confidence."""
        tree = self._tree
        labels, column = np.unique(said, return_inverse=True)
        path, slot = tree.path[:, labels], np.full(len(labels), self.slot(worker))
        guess = self._habits.guess(slot, path)
        walks = Walks(
            tree, Said(path, slot, np.zeros_like(slot), np.zeros(len(labels)), guess), *self._odds
        )
        shared = sum(nodes[said] == nodes[truth] for nodes in tree.path[1:])
        return walks.likelihood[shared, column]

    def independent(self, answers: Answers) -> Answers:
        return answers.take(self.bloc[self.slot(answers.worker)] == ALONE)

    def standing(self, answers: Answers, optimism: float) -> Standing:
        """Return each worker's worth.

        It is counted in marks, since nats overrate answers that stay general.
        """
        tree, (stray, stop), supports = self._tree, self._odds, []
        for run in in_runs(tree, answers):
            block = Block(tree, run, self._habits, self.usual, self.bloc)
            likelihood = Walks(tree, block.said, stray, stop).likelihood
            block.allow_for_hedges(likelihood, self.stop_correlation)
            chance = (self._by_others(block, likelihood) * likelihood).sum(axis=0)
            blind = (partings(self.frequency[block.said.path]) * likelihood).sum(axis=0)
            supports.append(np.log(chance / blind))
        support = np.empty(len(answers))
        support[answers.by_question[0]] = np.concatenate(supports)

        hopeful = stray._replace(worker=stray.worker - optimism * self.stray_deviation)
        estimated, at_best = (
            judging.worth(tree, self.frequency, odds, stop, self._is_exact)[:-1]
            for odds in (stray, hopeful)
        )
        # A worker who has never been compared with anything may yet be perfect.
        comparable = ((answers.count > 1) | (answers.known >= 0))[answers.question]
        at_best[sum_by(answers.worker, comparable, len(at_best)) == 0] = 1
        return Standing(estimated, at_best, support, constants.ENOUGH_MARKS)

    def _by_others(self, block: Block, likelihood: Floats) -> Floats:
        """Return each answer's `partings`, with its own evidence divided out of the posterior."""
        weight = self._tempered(block)
        under = block.posterior(likelihood, weight, self.frequency, use_known=True).under
        parting = partings(under[block.cells.step]) / (likelihood * block.allowance) ** weight
        return parting / parting.sum(axis=0)

    def _tempered(self, block: Block) -> Floats:
        """Return (answers,) weights over Kish's design effect, to which poor workers hardly add.

        Hedges add only their shares, or their repeating each other would be allowed for twice.
        """
        skill = self.accuracy[block.said.worker]
        weight = block.weight * block.hedges.shares(self.stop_correlation, len(skill))
        question, n = block.cells.step[0], block.cells.n_questions
        total, squares = sum_by(question, weight * skill, n), sum_by(question, weight * skill**2, n)
        effective = np.maximum(total**2 / (squares + 1e-300), 1)
        return block.weight / (1 + constants.CORRELATION * (effective - 1))[question]

    @property
    def _is_exact(self) -> bool:
        """Whether the metric asks only if a label is the truth, and never what lies below one."""
        metric = self.task.scoring
        return not (metric.credits_ancestors or metric.needs_target)

    @property
    def _tree(self) -> Paths:
        return paths_of(self.task.tree)

    @property
    def _odds(self) -> tuple[Odds, Odds]:
        stray = Odds(self.stray_worker, self.stray_level, self.stray_slope)
        return stray, Odds(self.stop_worker, self.stop_level, self.stop_slope)

    @property
    def _habits(self) -> Habits:
        return Habits(self.habit_key, self.habit_own, self.habit_crowd, self.habit_weight)

    @cached_property
    def _listing(self) -> Listing:
        return Listing(self._tree, self.frequency, self.width)


def _pooled(total: Floats, answers: Answers, start: float) -> Floats:
    """Return each worker's mean, drawn towards that of all people, which comes last."""
    given = np.bincount(answers.worker, minlength=len(total))
    people = np.append(~answers.machine, False)
    crowd = (total @ people + constants.NEWCOMER_WEIGHT * start) / (
        given @ people + constants.NEWCOMER_WEIGHT
    )
    return (total + constants.NEWCOMER_WEIGHT * crowd) / (given + constants.NEWCOMER_WEIGHT)
