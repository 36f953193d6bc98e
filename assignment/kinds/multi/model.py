"""Tags: each label applies or not, and each worker ticks too much or too little. See docs/model.md.

Label l applies to a question with probability `frequency[l]`. Worker w then ticks it with log odds

    label_effect[applies, l] + worker_effect[applies, w]

so a worker's habits are learnt from every label, and a label's from every worker. In a taxonomy,
a tick is also a tick of each label above it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, product
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from assignment import constants
from assignment.agreement.levels import Level, nominal
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, largest, logistic, sum_by
from assignment.beliefs import Beliefs, every_label, likeliest
from assignment.content.values import LearningModel
from assignment.field_task import FieldTask
from assignment.kinds.multi.ticks import Ticks, ticks_of
from assignment.prior import Prior
from assignment.tables import Table
from assignment.tree import Tree

# The passes of EM from nothing, and from an earlier fit.
PASSES, WARM_PASSES = 30, 4
# How many labels an answer may tick, and a question keeps a probability for.
MOST_TAGS = 50

# Questions are worked on in blocks of about this many (answer, label) cells. The workers are
# learnt from a random sample of questions that fills at most `MOST_BLOCKS`.
BLOCK_CELLS, MOST_BLOCKS = 1_000_000, 8


@dataclass(frozen=True)
class MultiTask(FieldTask):
    """Any number of the tree's labels, or none. A value is a sequence of label numbers."""

    tree: Tree

    @property
    def model(self) -> type["MultiModel"]:
        return MultiModel

    def table(self, values: Sequence[Any]) -> Ints:
        sizes = np.fromiter(map(len, values), int, len(values))
        table = np.full((len(values), sizes.max(initial=0)), -1, self.label_type)
        table[np.arange(table.shape[1]) < sizes[:, None]] = list(chain.from_iterable(values))
        return table

    @property
    def label_type(self) -> np.dtype[Any]:
        """The smallest type for a label's number or -1, since a question keeps many."""
        return np.min_scalar_type(-self.tree.size - 1)

    def marks(self, given: Table, truth: Table) -> Floats:
        """Return the F-score of one set against the other. Two empty sets earn 1."""
        ours, true = self.ticks(given), self.ticks(truth)
        sizes, shared = np.diff(ours.indptr + true.indptr), np.diff((ours * true).indptr)
        return np.where(sizes > 0, 2 * shared / np.maximum(sizes, 1), 1.0)

    def plausible(self, beliefs: Beliefs) -> tuple[Ints, Floats]:
        """Return the likely labels, with the three most doubtful ones ticked in every way."""
        probability, rows = beliefs.probability, np.arange(len(beliefs))[:, None]
        doubtful = np.argsort(np.abs(probability - 0.5), axis=1, kind="stable")[:, :3]
        ways = np.array(list(product([False, True], repeat=doubtful.shape[1])))
        applies = (probability > 0.5)[:, None].repeat(len(ways), axis=1)
        applies[rows, :, doubtful] = ways.T
        chance = probability[rows, doubtful][:, None]
        truths = np.where(applies, beliefs.label[:, None], -1)
        return truths, np.where(ways, chance, 1 - chance).prod(axis=2)

    def blind(self, beliefs: Beliefs) -> Floats:
        _, times = np.unique(_fingerprints(self.ticks(beliefs.result)), return_counts=True)
        return np.array([((times / len(beliefs)) ** 2).sum()])

    def with_confidence(self, beliefs: Beliefs, confidence: Floats) -> Beliefs:
        """Every label's log odds are scaled alike, until the whole set is as likely as is asked."""
        odds = logit(beliefs.probability.clip(1e-7, 1 - 1e-7))
        change = np.log((beliefs.confidence + 1e-12) / (confidence + 1e-12))
        scale = _scale_for(np.abs(odds), change)
        probability = np.where(confidence[:, None] < 1, expit(scale * odds), beliefs.probability)
        return replace(beliefs, probability=probability, confidence=confidence)

    def levels(self, given: Table) -> list[Level]:
        """Two sets are as far apart as the number of labels that only one of them has."""
        ticks = self.ticks(given)
        sets, which = np.unique(_fingerprints(ticks), return_inverse=True)
        return [Level("set", ticks, has_labels=True), Level("nominal", nominal(which, len(sets)))]

    def ticks(self, table: Ints) -> sparse.csr_array:
        """Return (rows, labels) 1 for each label that is ticked, or is above one that is."""
        return ticks_of(self.tree, table)


@dataclass(frozen=True, eq=False)
class MultiModel(LearningModel):
    task: MultiTask
    frequency: Floats  # (labels,)
    label_effect: Floats  # (2, labels): where a label does not apply, and where it does
    worker_effect: Floats  # (2, n_workers + 1)
    # How far to trust content's predictions, and then a bias for each label that it predicts.
    calibration: Floats = field(default_factory=lambda: np.zeros(1))

    @classmethod
    def fit(cls, task: MultiTask, answers: Answers) -> Self:
        slots, first = answers.n_workers + 1, _first_guess(task, answers)
        model = cls(task, np.full(slots, np.nan), *first, np.zeros((2, slots)))
        return model._learnt(answers, first[1], PASSES)

    def refit(self, answers: Answers) -> Self:
        slots = self.slots(answers)
        kept = self.frequency, self.label_effect, self.worker_effect[:, slots]
        model = type(self)(self.task, self.accuracy[slots], *kept)
        return model._learnt(answers, _first_guess(self.task, answers)[1], WARM_PASSES)

    def posterior(self, answers: Answers) -> Floats:
        """Return (n, labels) the probability that each label applies."""
        return self._posterior(Ticks.of(self.task.tree, answers))

    def infer(self, answers: Answers) -> Beliefs:
        blocks = _blocks(self.task, answers, np.arange(answers.n_questions))
        return Beliefs.concatenate([self._decide(self.posterior(block)) for block in blocks])

    def loss(self, beliefs: Beliefs) -> Floats:
        return (beliefs.probability * (1 - beliefs.probability)).sum(axis=1) / self._first_loss

    def gain(self, beliefs: Beliefs, worker: int) -> Floats:
        """The variance of each label's next probability is the fall in its Brier score."""
        p = beliefs.probability
        false, true = expit(self._odds(np.array([self.slot(worker)]))[:, 0, beliefs.label])
        ticked = p * true + (1 - p) * false
        moved = (p * (1 - p) * (true - false)) ** 2 / (ticked * (1 - ticked))
        return moved.sum(axis=1) / self._first_loss

    @property
    def n_targets(self) -> int:
        return len(self._commonest)

    def targets(self, examples: Answers) -> Floats:
        blocks = _blocks(self.task, examples, np.arange(examples.n_questions))
        return np.concatenate([self.posterior(block)[:, self._commonest] for block in blocks])

    def calibrated(self, examples: Answers, left_out: Floats, share: Floats) -> tuple[Self, float]:
        applies, frequency = self.targets(examples), self.frequency[self._commonest]
        if_true, if_false = applies / frequency, (1 - applies) / (1 - frequency)
        lift = self._lift(left_out)

        def loss(calibration: Floats) -> tuple[float, Floats]:
            """Return minus the log-likelihood of the answers, under standard normal priors."""
            chance = expit(logit(frequency) + calibration[0] * lift + calibration[1:])
            total = if_false + chance * (if_true - if_false)
            pull = share[:, None] * chance * (1 - chance) * (if_true - if_false) / total
            gradient = np.append((pull * lift).sum(), pull.sum(axis=0))
            value = share @ np.log(total).sum(axis=1) - calibration @ calibration / 2
            return -value, calibration - gradient

        start, free = np.zeros(1 + len(frequency)), [(None, None)] * len(frequency)
        blind, best = (
            minimize(loss, start, jac=True, bounds=[(0, most), *free]) for most in (0, None)
        )
        return replace(self, calibration=best.x), blind.fun - best.fun

    def prior_from(self, predicted: Floats) -> Prior:
        """Return each label's own probability, so a row need not add up to 1."""
        frequency, (trust, *bias) = self.frequency[self._commonest], self.calibration
        chance = expit(logit(frequency) + trust * self._lift(predicted) + bias)
        chance = (1 - constants.LEAST_DOUBT) * chance + constants.LEAST_DOUBT * frequency
        return Prior(every_label(self._commonest, len(chance)), chance.astype(np.float32))

    @property
    def _commonest(self) -> Ints:
        """The labels that content predicts."""
        return largest(self.frequency, MOST_TAGS)

    def _lift(self, predicted: Floats) -> Floats:
        """Return predicted probabilities as changes of log odds, to the first order."""
        frequency = self.frequency[self._commonest]
        return (predicted - frequency) / np.maximum(frequency * (1 - frequency), 0.01)

    def slips(self, worker: int) -> tuple[float, float]:
        """Return a worker's wrong ticks on a question, and the share of true labels missed."""
        false, true = expit(self._odds(np.array([self.slot(worker)]))[:, 0])
        applies = self.frequency
        return float((1 - applies) @ false), float(applies @ (1 - true) / applies.sum())

    @property
    def _first_loss(self) -> float:
        """The loss of an unanswered question, but at least that of one even chance."""
        return max(float(self.frequency @ (1 - self.frequency)), 0.25)

    def _odds(self, slots: Ints) -> Floats:
        """Return (2, workers, labels) the log odds of a tick, which never counts against."""
        false, true = self.label_effect[:, None] + self.worker_effect[:, slots, None]
        return np.stack([false, np.maximum(true, false)])

    def _posterior(self, ticks: Ticks) -> Floats:
        (false, true), before = self._odds(self.slot(ticks.workers)), logit(self.frequency)
        odds = ticks.totals(log_expit(-true) - log_expit(-false), true - false)
        odds += before
        if prior := ticks.answers.prior:
            rows = np.flatnonzero(prior.probability.any(axis=1))
            label, probability = prior.label[rows], prior.probability[rows].astype(float)
            odds[rows[:, None], label] += logit(probability) - before[label]
        applies = logistic(odds)
        applies[ticks.answers.is_known] = ticks.known
        return applies

    def _reported(self, applies: Floats) -> Bools:
        """Return (n, labels) those that more likely apply than not, without the ones above them.

        It first lowers each label's probability to its parent's, in place.
        """
        tree = self.task.tree
        for depth in range(2, tree.depth.max() + 1):
            level = np.flatnonzero(tree.depth == depth)
            applies[:, level] = np.minimum(applies[:, level], applies[:, tree.parent[level]])
        reported, below = applies > 0.5, np.flatnonzero(tree.parent >= 0)
        row, place = np.nonzero(reported[:, below])
        reported[row, tree.parent[below[place]]] = False
        return reported

    def _decide(self, applies: Floats) -> Beliefs:
        """Return the beliefs, whose confidence is the probability that the whole set is right."""
        tree, reported = self.task.tree, self._reported(applies)
        as_decided, below = np.maximum(applies, 1 - applies), np.flatnonzero(tree.parent >= 0)
        # A label is in doubt only as far as its parent is not, or one doubt would count many times.
        own, parent = applies[:, below], applies[:, tree.parent[below]]
        given_parent = own / np.maximum(parent, 1e-12)
        if_left_out = np.where(parent > 0.5, 1 - given_parent, 1)
        as_decided[:, below] = np.where(own > 0.5, given_parent, if_left_out)
        # Adding `reported` keeps the results among the listed labels, however many are likely.
        every = np.broadcast_to(np.arange(tree.size, dtype=self.task.label_type), applies.shape)
        label, lifted = likeliest(every, applies + reported, MOST_TAGS)
        probability = np.take_along_axis(applies, label, 1).astype(np.float32)
        result = np.where(lifted > 1, label, -1)
        return Beliefs(label, probability, result, as_decided.prod(axis=1))

    def _learnt(self, answers: Answers, centre: Floats, passes: int) -> Self:
        """Return the model after so many passes. `centre` is the labels' effects' prior mean."""
        task, compared, model = self.task, answers.compared(), self
        blocks = _blocks(task, compared, np.random.default_rng(0).permutation(compared.n_questions))
        sample = [Ticks.of(task.tree, block) for block in islice(blocks, MOST_BLOCKS) if len(block)]
        for _ in range(passes if sample else 0):
            model = model._improved(sample, centre)
        return model._with_accuracy(sample)

    def _improved(self, sample: list[Ticks], centre: Floats) -> Self:
        """Make one pass of EM, whose M-step is a Newton step for the labels and the workers."""
        slots, size = self.worker_effect.shape[1], len(self.frequency)
        by_label, by_worker = np.zeros((2, 2, size)), np.zeros((2, 2, slots))
        applied = np.zeros(size)
        for ticks in sample:
            applies, rate = self._posterior(ticks), expit(self._odds(ticks.workers))
            applied += np.ones(len(applies)) @ applies
            met, ticked = ticks.counts(applies)
            slope_and_curvature = np.stack([ticked - met * rate, met * rate * (1 - rate)])
            by_label += slope_and_curvature.sum(axis=2)
            by_worker[:, :, ticks.workers] += slope_and_curvature.sum(axis=3)
        questions = sum(ticks.answers.n_questions for ticks in sample)
        # What all labels' effects have in common is free. Each one's own part is shrunk.
        own = self.label_effect - centre
        own = own - own.sum(axis=1, keepdims=True) / (size + 1)
        return replace(
            self,
            frequency=(applied + 1 / size) / (questions + 2),
            label_effect=self.label_effect + _newton_step(by_label, own),
            worker_effect=self.worker_effect + _newton_step(by_worker, self.worker_effect),
        )

    def _with_accuracy(self, sample: list[Ticks]) -> Self:
        slots, every = len(self.accuracy), np.arange(len(self.frequency))
        earned, count = np.zeros(slots), np.zeros(slots)
        for ticks in sample:
            answers, reported = ticks.answers, self._reported(self._posterior(ticks))
            results = np.where(reported, every, -1).astype(self.task.label_type)
            marks = self.task.marks(answers.given, results[answers.question])
            earned += sum_by(answers.worker, marks, slots)
            count += np.bincount(answers.worker, minlength=slots)
        return replace(self, accuracy=np.where(count > 0, earned / np.maximum(count, 1), np.nan))


def _first_guess(task: MultiTask, answers: Answers) -> tuple[Floats, Floats]:
    """Return the `frequency` and the `label_effect` that the ticks suggest by themselves."""
    size = task.tree.size
    frequency = (task.ticks(answers.given).sum(axis=0) + 1 / size) / (len(answers) + 2)
    label_effect = logit(np.array(constants.FIRST_TICK_RATES))[:, None].repeat(size, axis=1)
    # Nobody ticks a label by mistake more often than it is ticked at all.
    label_effect[0] = np.minimum(label_effect[0], logit(frequency / 4))
    return frequency, label_effect


def _scale_for(sure: Floats, change: Floats) -> Floats:
    """Return (n, 1) the factor on log odds (n, w) that adds `change` (n,) to a set's surprise.

    The surprise is minus the log of the set's probability. Newton's method works on its log.
    """
    wanted = (np.log1p(np.exp(-sure)).sum(axis=1) + change).clip(1e-7)
    scale, rows = np.ones((len(sure), 1), np.float32), np.arange(len(sure))
    for _ in range(PASSES):
        against = np.exp(-scale[rows] * sure[rows])
        surprise = np.log1p(against).sum(axis=1) + 1e-12
        slope = (sure[rows] * against / (1 + against)).sum(axis=1) + 1e-12
        step = np.log(surprise / wanted[rows]) * surprise / slope
        scale[rows, 0] = (scale[rows, 0] + step).clip(0.01, 1e4)
        if not len(rows := rows[np.abs(surprise - wanted[rows]) > 0.01]):
            break
    return scale


def _fingerprints(ticks: sparse.csr_array) -> Ints:
    """Return a number for each row. Random weights give each distinct set a sum of its own."""
    weights = np.random.default_rng(0).integers(2**52, size=ticks.shape[1])
    return np.asarray(ticks.astype(np.int64) @ weights)


def _newton_step(slope_and_curvature: Floats, effect: Floats) -> Floats:
    """Return half a step under a standard normal prior, as labels and workers both take one."""
    slope, curvature = slope_and_curvature
    return ((slope - effect) / (curvature + 1)).clip(-2, 2) / 2


def _blocks(task: MultiTask, answers: Answers, questions: Ints) -> Iterator[Answers]:
    """Yield the answers to these questions in blocks: at least one, which may be empty."""
    rows = np.bincount(answers.question, minlength=answers.n_questions)[questions].clip(min=1)
    block = rows.cumsum() * task.tree.size // BLOCK_CELLS
    for part in np.split(questions, np.flatnonzero(np.diff(block)) + 1):
        yield answers.select(part)
