"""The fitted model, and what it makes of a question's answers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import rel_entr

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, softmax, sum_by
from assignment.beliefs import Beliefs, every_label
from assignment.inference.auto_flat.effects import Effects, log_softmax, prior_mean
from assignment.inference.auto_flat.evidence import LEVELS, level_of, relative_confidence
from assignment.inference.auto_flat.learning import learn, merit
from assignment.inference.blocs import ALONE, find_blocs, shares
from assignment.inference.method import Distribution, Method
from assignment.model import Acquaintance, Standing
from assignment.prior import question_priors
from assignment.task import Task

# Answers are left out in turn for this many questions at a time, to bound memory.
BLOCK = 50_000


@dataclass(frozen=True, eq=False)
class AutoFlat(Method):
    """Dawid and Skene's model, with each worker's confusion matrix shrunk towards the crowd's.

    P(truth = y | answers) ∝ prior(y) Π_j P(worker j's answer | y)^share_j
    """

    summary = "Learns who is reliable at which labels."

    parameters: Floats  # `Effects.vector()`
    usual_level: Floats  # (n_workers + 1,) of stated confidence
    skill_variance: Floats  # (n_workers + 1,)
    bloc: Ints  # (n_workers + 1,)
    given: Ints  # (n_workers + 1,) answers

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        bloc = find_blocs(task.tree, answers)
        learnt = learn(answers, task.tree.size, bloc)
        given = np.bincount(answers.worker, minlength=len(bloc))
        parameters = learnt.effects.vector()
        return cls(
            task,
            learnt.accuracy,
            parameters,
            learnt.usual_level,
            learnt.skill_variance,
            bloc,
            given,
        )

    @cached_property
    def effects(self) -> Effects:
        size = self.task.tree.size
        return prior_mean(np.ones(size), len(self.given)).with_vector(self.parameters)

    @cached_property
    def frequency(self) -> Floats:
        return np.exp(log_softmax(self.effects.frequency))

    @cached_property
    def log_confusion(self) -> Floats:
        """The (n_workers + 1, truth, said) log matrices, at each worker's usual confidence."""
        return self.effects.log_confusion(np.arange(len(self.given)), self.effects.skill)

    def distribution(self, answers: Answers) -> Distribution:
        label = every_label(np.arange(self.task.tree.size), answers.n_questions)
        evidence = self._weighed(answers, self._log_likelihoods(answers))
        return label, softmax(self._logits(answers, evidence))

    def likelihood(self, worker: int, said: Ints, truth: Ints) -> Floats:
        return np.exp(self.log_confusion[self.slot(worker)])[truth, said]

    def gain(self, beliefs: Beliefs, worker: int) -> Floats:
        """Return (n,) the expected rise in Brier's score from one answer, at the metric's stakes.

        The metric itself would value only an answer that could change the result at once.
        """
        confusion = np.exp(self.log_confusion[self.slot(worker)])
        joint = confusion[:, :, None] * beliefs.probability.T[:, None]  # (truth, said, n)
        stakes = self.task.scoring.stakes(joint, self.threshold)
        return _brier(stakes).sum(axis=0) - _brier(stakes.sum(axis=1))

    def promise(self, count: Ints) -> float:
        return 1.0

    def acquaintance(self, worker: int) -> Acquaintance:
        slot = self.slot(worker)
        return Acquaintance(int(self.given[slot]), float(self._variance[slot]), self.frequency)

    @cached_property
    def _variance(self) -> Floats:
        """The (n_workers + 1,) variances of the chance that each worker knows the label."""
        low, high = (self._knows(self._confusion_at(side)) for side in (-1, 1))
        return ((high - low) / 2) ** 2 + 1e-9

    def standing(self, answers: Answers, optimism: float) -> Standing:
        support, (order, start) = np.empty(len(answers)), answers.by_question
        for first in range(0, answers.n_questions, BLOCK):
            last = min(first + BLOCK, answers.n_questions)
            block = answers.select(np.arange(first, last))
            support[order[start[first] : start[last]]] = self._support(block)
        knows = constants.ENOUGH_SKILL
        enough = knows * np.eye(len(self.frequency)) + (1 - knows) * self.frequency
        return Standing(
            self._information(self._confusion_at(0))[:-1],
            self._information(self._confusion_at(optimism))[:-1],
            support,
            float(self._information(enough[None])[0]),
        )

    def _confusion_at(self, deviations: float) -> Floats:
        """Return the confusion matrices, were each skill so many standard deviations higher."""
        skill = self.effects.skill + deviations * np.sqrt(self.skill_variance)
        return np.exp(self.effects.log_confusion(np.arange(len(skill)), skill))

    def _knows(self, confusion: Floats) -> Floats:
        """Return (k,) how far above chance each matrix is, from 0 for any guesser to 1."""
        return (np.einsum("jyy->j", confusion) - 1) / (confusion.shape[1] - 1)

    def _information(self, confusion: Floats) -> Floats:
        """Return (k,) the nats that an answer tells. Being wrong on purpose earns none."""
        says = self.frequency @ confusion
        nats = rel_entr(confusion, says[:, None]).sum(axis=2) @ self.frequency
        return np.where(self._knows(confusion) > 0, nats, 0)

    def _support(self, answers: Answers) -> Floats:
        """Return (answers,) log P(answer | all else that is known of its question) / P(answer)."""
        evidence, size = self._log_likelihoods(answers), self.task.tree.size
        weighed = self._weighed(answers, evidence)
        others = softmax(self._logits(answers, weighed)[answers.question] - weighed)
        known = answers.known[answers.question]
        others[known >= 0] = np.eye(size)[known[known >= 0]]
        likelihood = np.exp(evidence)
        return np.log(np.einsum("iy,iy->i", others, likelihood) / (likelihood @ self.frequency))

    def _log_likelihoods(self, answers: Answers) -> Floats:
        """Return (answers, L) log P(the answer | each truth), at the confidence that it stated."""
        worker = self.slot(answers.worker)
        if not self._reads_confidence:
            return self.log_confusion[worker, :, answers.label]
        keys = worker * len(LEVELS) + level_of(answers.confidence)
        keys, source = np.unique(keys, return_inverse=True)
        worker, level = np.divmod(keys, len(LEVELS))
        # Nothing is known of how a newcomer uses the scale.
        surer = relative_confidence(level, self.usual_level[worker]) * (self.given[worker] > 0)
        matrices = self.effects.log_confusion(worker, self.effects.skill_at(worker, surer))
        return matrices[source, :, answers.label]

    @cached_property
    def _reads_confidence(self) -> bool:
        return bool(self.effects.slope.any())

    def _weighed(self, answers: Answers, evidence: Floats) -> Floats:
        if self.bloc.max() == ALONE and not answers.machine.any():
            return evidence
        return evidence * shares(answers, self.bloc, merit(self.effects.skill))[:, None]

    def _logits(self, answers: Answers, evidence: Floats) -> Floats:
        totals = [sum_by(answers.question, column, answers.n_questions) for column in evidence.T]
        return np.column_stack(totals) + np.log(question_priors(answers.prior, self.frequency))


def _brier(stakes: Floats) -> Floats:
    """Return the stake won by reporting each result in proportion to its stake."""
    return (stakes**2).sum(axis=0) / (stakes.sum(axis=0) + 1e-300)
