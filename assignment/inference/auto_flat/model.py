"""The fitted model, and what it makes of a question's answers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import rel_entr

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, softmax, sum_by
from assignment.beliefs import Beliefs, every_label
from assignment.inference.auto_flat.effects import Effects, Spreads, log_softmax, prior_mean
from assignment.inference.auto_flat.evidence import LEVELS, level_of, relative_confidence
from assignment.inference.auto_flat.learning import Earlier, learn, merit
from assignment.inference.auto_flat.stacking import Stack, trust
from assignment.inference.blocs import ALONE, find_blocs, shares
from assignment.inference.method import Distribution, Method, estimate_accuracy
from assignment.model import Acquaintance, Standing
from assignment.prior import question_priors
from assignment.task import Task

# Answers are left out in turn for this many questions at a time, to bound memory.
BLOCK = 50_000
# The models' predictions are weighed on at most this many questions.
MOST_STACKED = 5_000


@dataclass(frozen=True, eq=False)
class AutoFlat(Method):
    """Dawid and Skene's model, with each worker's confusion matrix shrunk towards the crowd's.

    P(truth = y | answers) ∝ prior(y) Π_j P(person j's answer | y)^share_j

    Where imported models have predicted a label, their `Stack` takes the frequencies' place.
    """

    summary = "Learns who is reliable at which labels."

    parameters: Floats  # `Effects.vector()`
    spreads: Floats  # the fields of `Spreads`. Only a refit needs these, and the votes
    votes: Floats  # (L,)
    usual_level: Floats  # (n_workers + 1,) of stated confidence
    skill_variance: Floats  # (n_workers + 1,)
    bloc: Ints  # (n_workers + 1,)
    given: Ints  # (n_workers + 1,) answers
    models: Ints  # the fields of `Stack`
    model_weight: Floats
    model_slope: Floats
    model_confusion: Floats
    trust: Floats  # (2,) the powers of people's and models' evidence, on a question that has both

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        return cls._learnt(task, answers, None)

    def refit(self, answers: Answers) -> Self:
        effects, spreads = self.effects.of_workers(self.slots(answers)), Spreads(*self.spreads)
        return self._learnt(self.task, answers, Earlier(effects, spreads, self.votes))

    @classmethod
    def _learnt(cls, task: Task, answers: Answers, start: Earlier | None) -> Self:
        bloc = find_blocs(task.tree, answers)
        learnt = learn(_without_needless_predictions(answers), task.tree.size, bloc, start)
        given = np.bincount(answers.worker, minlength=len(bloc))
        usual_level = sum_by(answers.worker, level_of(answers.confidence).astype(float), len(bloc))
        parameters = learnt.effects.vector()
        stack = Stack.at_first(answers, task.tree.size)
        model = cls(
            task,
            learnt.accuracy,
            parameters,
            np.array(learnt.spreads),
            learnt.votes,
            usual_level / np.maximum(given, 1),
            learnt.skill_variance,
            bloc,
            given,
            stack.models,
            stack.weight,
            stack.slope,
            stack.confusion,
            np.ones(2),
        )
        if not answers.machine.any():
            return model
        return model._with_stack(answers)._with_accuracy_of_models(answers)

    def _with_stack(self, answers: Answers) -> Self:
        """Return the model with its `Stack` and its `trust` learnt."""
        rows = np.flatnonzero(answers.is_predicted & ((answers.count > 0) | answers.is_known))
        if not len(rows):
            return self
        rows = np.random.default_rng(0).permutation(rows)
        answers = answers.select(rows[np.argsort(~answers.is_known[rows])[:MOST_STACKED]])
        by_people, predictions = self._totals(answers, self._testimony(answers)), answers.by_models
        seen, is_known = softmax(by_people), answers.is_known
        seen[is_known] = np.eye(seen.shape[1])[answers.known_values]
        offset = np.log(question_priors(answers.prior, self.frequency) / self.frequency)
        surer = self._surer(predictions)
        stack = self._stack.fitted(predictions, surer, offset, seen)

        judged = is_known & (answers.count > 0)
        by_models = stack.logits(predictions, surer) + offset
        return replace(
            self,
            model_weight=stack.weight,
            model_slope=stack.slope,
            model_confusion=stack.confusion,
            trust=trust(by_people[judged], by_models[judged], answers.known[judged]),
        )

    def _with_accuracy_of_models(self, answers: Answers) -> Self:
        """Mark the models on all that they predicted, since people see their doubtful questions."""
        answers = answers.select(np.random.default_rng(0).permutation(answers.n_questions)[:BLOCK])
        predictions, (_, probability) = answers.by_models, self.distribution(answers)
        probability[answers.is_known] = np.eye(self.task.tree.size)[answers.known_values]
        marked = estimate_accuracy(
            predictions, probability[predictions.question, predictions.label]
        )
        is_model = np.append(answers.machine, False)
        return replace(self, accuracy=np.where(is_model, marked, self.accuracy))

    @property
    def _stack(self) -> Stack:
        return Stack(self.models, self.model_weight, self.model_slope, self.model_confusion)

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
        return label, softmax(self._logits(answers, self._testimony(answers))[0])

    def likelihood(self, worker: int, said: Ints, truth: Ints) -> Floats:
        return np.exp(self.log_confusion[self.slot(worker)])[truth, said]

    def gain(self, beliefs: Beliefs, worker: int) -> Floats:
        """Return (n,) the expected rise in Brier's score from one answer, at the metric's stakes.

        The metric itself would value only an answer that could change the result at once.
        """
        confusion = np.exp(self.log_confusion[self.slot(worker)])
        chance = np.ascontiguousarray(beliefs.probability.T)
        joint = confusion[:, :, None] * chance[:, None]  # (truth, said, n)
        stakes = self.task.scoring.stakes(joint, self.threshold)
        return _brier(stakes).sum(axis=0) - _brier(stakes.sum(axis=1))

    def promise(self, count: Ints) -> Floats | float:
        """Where a person has contradicted a model, the question is often one that splits people
        too, so a further answer settles less than it seems to.
        """
        return (1.0 + count) ** -0.5 if self._has_predictions else 1.0

    @cached_property
    def _has_predictions(self) -> bool:
        return bool(self.given[self.models].any())

    def independent(self, answers: Answers) -> Answers:
        return answers.take(self.bloc[self.slot(answers.worker)] == ALONE)

    def acquaintance(self, worker: int) -> Acquaintance:
        slot = self.slot(worker)
        stake = constants.PROBING_BESIDE_MODELS if self._has_predictions else 1.0
        variance = float(self._variance[slot])
        return Acquaintance(int(self.given[slot]), variance, self.frequency, stake)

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
        testimony = self._testimony(answers, evidence)
        logits, power = (
            each.take(answers.question, 0) for each in self._logits(answers, testimony)
        )
        others = softmax(logits - power * testimony)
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

    def _surer(self, answers: Answers) -> Floats:
        """Return (answers,) how much surer than usual each said that it was."""
        worker = self.slot(answers.worker)
        surer = relative_confidence(level_of(answers.confidence), self.usual_level[worker])
        return surer * (self.given[worker] > 0)

    def _testimony(self, answers: Answers, evidence: Floats | None = None) -> Floats:
        """Return (answers, L) each person's log-likelihoods, by their share. A model's are 0."""
        evidence = self._log_likelihoods(answers) if evidence is None else evidence
        if self.bloc.max() == ALONE and not answers.machine.any():
            return evidence
        share = shares(answers, self.bloc, merit(self.effects.skill))
        return evidence * (share * ~answers.machine[answers.worker])[:, None]

    def _totals(self, answers: Answers, testimony: Floats) -> Floats:
        n = answers.n_questions
        return np.column_stack([sum_by(answers.question, column, n) for column in testimony.T])

    def _logits(self, answers: Answers, testimony: Floats) -> tuple[Floats, Floats]:
        """Return each question's (n, L) log odds, and the (n, 1) power of its people's part."""
        before = np.log(question_priors(answers.prior, self.frequency))
        power = np.ones((answers.n_questions, 1))
        if answers.machine.any():
            predictions = answers.by_models
            stacked = self._stack.logits(predictions, self._surer(predictions))
            is_predicted = answers.is_predicted[:, None]
            stacked += before - np.log(self.frequency)
            before = np.where(is_predicted, self.trust[1] * stacked, before)
            power[is_predicted] = self.trust[0]
        return before + power * self._totals(answers, testimony), power


def _without_needless_predictions(answers: Answers) -> Answers:
    """Drop the predictions once most questions have three people to judge each other.

    Models err in ways of their own, which would otherwise be blamed on the people.
    """
    if answers.machine.any() and 2 * np.sum(answers.count >= 3) > np.count_nonzero(answers.count):
        return answers.by_people
    return answers


def _brier(stakes: Floats) -> Floats:
    """Return the stake won by reporting each result in proportion to its stake."""
    return (stakes**2).sum(axis=0) / (stakes.sum(axis=0) + 1e-300)
