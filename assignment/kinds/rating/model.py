"""Ratings: each worker has an offset, a scale and a noise. See docs/model.md.

With ratings rescaled to run from 0 to 1, question i's truth and worker w's answer are

    t_i ~ Normal(mean, spread)
    x   ~ Normal(mean + offset_w + scale_w (t_i − mean), noise_w)

where `spread` and `noise` are variances. EM fits the workers, each shrunk towards the crowd.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import erf, erfinv, ndtri

from assignment import constants
from assignment.agreement.levels import Level, interval, ordinal
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, sum_by
from assignment.beliefs import Beliefs, every_label
from assignment.content.values import LearningModel
from assignment.errors import InputError
from assignment.field_task import FieldTask
from assignment.prior import Prior
from assignment.tables import Table

# The passes of EM from nothing, and from an earlier fit.
PASSES, WARM_PASSES = 40, 10
_TINY = 1e-8


@dataclass(frozen=True, eq=False)
class Ratings(Beliefs):
    """A confidence is the probability that the truth is within the task's tolerance."""

    error: Floats  # (n,) the standard error


@dataclass(frozen=True)
class RatingTask(FieldTask):
    """A number from `low` to `high`. `step` is the gap between two choices, or 0 for none."""

    low: float
    high: float
    step: float = 0

    beliefs = Ratings

    def __post_init__(self) -> None:
        if not -np.inf < self.low < self.high < np.inf:
            raise InputError("A rating's lowest value must be a number below its highest.")

    @property
    def model(self) -> type["RatingModel"]:
        return RatingModel

    @property
    def span(self) -> float:
        return self.high - self.low

    @property
    def tolerance(self) -> float:
        """How far from the truth a rating may be and count as right."""
        return max(self.step / 2, self.span / 10)

    def table(self, values: Sequence[Any]) -> Floats:
        return np.array(values, float)

    def levels(self, given: Table) -> list[Level]:
        return [Level("interval", interval(given)), Level("ordinal", ordinal(given))]

    def marks(self, given: Table, truth: Table) -> Floats:
        return (np.abs(given - truth) <= self.tolerance * (1 + 1e-6)).astype(float)

    def plausible(self, beliefs: Ratings) -> tuple[Floats, Floats]:
        """Return the middles of five equally likely parts of each rating's distribution."""
        truths = beliefs.result[:, None] + beliefs.error[:, None] * ndtri(np.arange(0.1, 1, 0.2))
        return truths.clip(self.low, self.high), np.full(truths.shape, 0.2)

    def blind(self, beliefs: Ratings) -> Floats:
        ratings = np.sort(beliefs.result)
        lower, upper = np.searchsorted(
            ratings, np.add.outer([-self.tolerance, self.tolerance], ratings)
        )
        return np.array([(upper - lower).mean() / len(ratings)])

    def tempered(self, confidence: Floats, design_effect: Floats) -> Floats:
        """The design effect multiplies the variance."""
        return erf(erfinv(confidence.clip(max=1 - _TINY)) / np.sqrt(design_effect))

    def with_confidence(self, beliefs: Ratings, confidence: Floats) -> Ratings:
        """The standard error becomes the one that puts this much within the tolerance."""
        error = self.tolerance / np.sqrt(2) / erfinv(np.maximum(confidence, _TINY))
        error = np.where(confidence < 1, error, beliefs.error)
        return replace(beliefs, confidence=confidence, error=error)

    def score(self, beliefs: Beliefs, truth: Table) -> float:
        """Return the root mean squared error."""
        return float(np.sqrt(np.mean((beliefs.result - truth) ** 2)))


class Posterior(NamedTuple):
    """The distribution of each question's truth, less the crowd's mean."""

    centre: Floats
    variance: Floats


@dataclass(frozen=True, eq=False)
class RatingModel(LearningModel):
    task: RatingTask
    mean: float
    spread: float
    offset: Floats  # (n_workers + 1,), as are the next two
    scale: Floats
    noise: Floats
    # Where content predicts a rating: how far to trust that, and the variance that it leaves.
    trust: float = 0.0
    residual: float = 1.0

    @classmethod
    def fit(cls, task: RatingTask, answers: Answers) -> Self:
        model, variances = cls._at_first(task, answers)
        return model._learnt(answers, variances, PASSES)

    def refit(self, answers: Answers) -> Self:
        """The spread starts afresh, since EM is slow to raise one that few answers let collapse."""
        (model, variances), slots = self._at_first(self.task, answers), self.slots(answers)
        # Each worker keeps their noise relative to the crowd's.
        noise = model.noise * self.noise[slots] / self.noise[-1]
        model = replace(model, offset=self.offset[slots], scale=self.scale[slots], noise=noise)
        return model._learnt(answers, variances, WARM_PASSES)

    @classmethod
    def _at_first(cls, task: RatingTask, answers: Answers) -> tuple[Self, list[float]]:
        """Return the model whose workers are all alike, and how far offsets and scales vary."""
        x, zeros = _rescaled(task, answers.given), np.zeros(answers.n_workers + 1)
        noise, *variances = _disagreement(answers, x)
        # One imagined answer at each end keeps the first guesses wide.
        mean, total = (x.sum() + 1) / (len(x) + 2), (len(x) * x.var() if len(x) else 0) + 0.5
        spread = max(total / (len(x) + 2) - noise, total / (len(x) + 2) / 10)
        return cls(task, zeros + np.nan, mean, spread, zeros, zeros + 1, zeros + noise), variances

    def _learnt(self, answers: Answers, variances: list[float], passes: int) -> Self:
        compared, model = answers.compared(), self
        for _ in range(passes if len(compared) else 0):
            model = model._improved(compared, *variances)
        return model._with_crowd_of(answers)._with_accuracy(compared)

    def posterior(self, answers: Answers) -> Posterior:
        n, slot = answers.n_questions, self.slot(answers.worker)
        weight = self.scale[slot] / self.noise[slot]
        shifted = _rescaled(self.task, answers.given) - self.mean - self.offset[slot]
        expected, spread = self._prior(answers.prior)
        variance = 1 / (1 / spread + sum_by(answers.question, weight * self.scale[slot], n))
        centre = variance * (expected / spread + sum_by(answers.question, weight * shifted, n))
        centre[answers.is_known] = _rescaled(self.task, answers.known_values) - self.mean
        variance[answers.is_known] = 0
        return Posterior(centre, variance)

    def infer(self, answers: Answers) -> Ratings:
        task, (centre, variance) = self.task, self.posterior(answers)
        # Some questions divide people more than others, which widens their error.
        slot, n = self.slot(answers.worker), answers.n_questions
        misfit = sum_by(answers.question, self._squared_misses(answers) / self.noise[slot], n)
        sizes = np.bincount(answers.question, minlength=n)
        error = task.span * np.sqrt(
            variance * (constants.NOISE_WEIGHT + misfit) / (constants.NOISE_WEIGHT + sizes)
        )
        result = task.low + task.span * (self.mean + centre).clip(0, 1)
        result[answers.is_known] = answers.known_values
        no_labels = np.empty((n, 0), np.int8), np.empty((n, 0))
        return Ratings(*no_labels, result, _within(task.tolerance, error), error)

    def loss(self, beliefs: Ratings) -> Floats:
        return (beliefs.error / self.task.span) ** 2 / self.spread

    def gain(self, beliefs: Ratings, worker: int) -> Floats:
        slot, variance = self.slot(worker), (beliefs.error / self.task.span) ** 2
        signal = variance * self.scale[slot] ** 2
        return self.loss(beliefs) * signal / (signal + self.noise[slot])

    n_targets = 1

    def targets(self, examples: Answers) -> Floats:
        """Return each question's estimate with its shrinkage undone."""
        centre, variance = self.posterior(examples)
        return (centre / np.maximum(1 - variance / self.spread, 0.1))[:, None]

    def calibrated(self, examples: Answers, left_out: Floats, share: Floats) -> tuple[Self, float]:
        pairs = np.cov(left_out[:, 0], self.targets(examples)[:, 0], aweights=share, ddof=0)
        trust = max(pairs[0, 1], 0) / (pairs[0, 0] + _TINY)
        explained = trust * pairs[0, 1]
        evidence = -share.sum() / 2 * np.log1p(-explained / (pairs[1, 1] + _TINY))
        residual = max(self.spread - explained, self.spread / 10)
        return replace(self, trust=trust, residual=residual), evidence

    def prior_from(self, predicted: Floats) -> Prior:
        """Return distributions over the scale's two ends, whose means are the ratings expected."""
        high = (self.mean + self.trust * predicted).clip(0, 1)
        ends = every_label(np.arange(2), len(high))
        return Prior(ends, np.hstack([1 - high, high]).astype(np.float32))

    def _prior(self, prior: Prior | None) -> tuple[Floats | float, Floats | float]:
        """Return the mean, less the crowd's, and the variance of each question's truth."""
        if prior is None:
            return 0.0, self.spread
        is_given = prior.probability.any(axis=1)
        expected = np.where(is_given, prior.probability[:, 1] - self.mean, 0)
        return expected, np.where(is_given, self.residual, self.spread)

    def _squared_misses(self, answers: Answers) -> Floats:
        """Return (m,) each answer's expected squared distance from what its worker should say."""
        slot = self.slot(answers.worker)
        centre, variance = (part[answers.question] for part in self.posterior(answers))
        expected = self.mean + self.offset[slot] + self.scale[slot] * centre
        miss = _rescaled(self.task, answers.given) - expected
        return miss**2 + self.scale[slot] ** 2 * variance

    def _improved(self, answers: Answers, offset_variance: float, scale_variance: float) -> Self:
        """Make one pass of EM."""
        worker, slots = answers.worker, len(self.noise)
        t, variance = (part[answers.question] for part in self.posterior(answers))
        x, count = _rescaled(self.task, answers.given) - self.mean, np.bincount(worker, None, slots)

        def shrunk(total: Floats, weight: Floats, centre: float, prior_variance: float) -> Floats:
            ridge = self.noise / prior_variance
            return (total + ridge * centre) / (weight + ridge)

        # Only known ratings can show that the whole crowd is off, so they alone move its centre.
        crowd_offset, crowd_scale = _against_known(x, t, answers.is_known[answers.question])
        left = sum_by(worker, x - self.scale[worker] * t, slots)
        offset = shrunk(left, count.astype(float), crowd_offset, offset_variance)
        along = sum_by(worker, (x - offset[worker]) * t, slots)
        scale = shrunk(along, sum_by(worker, t**2 + variance, slots), crowd_scale, scale_variance)
        misses = (x - offset[worker] - scale[worker] * t) ** 2 + scale[worker] ** 2 * variance
        own = sum_by(worker, misses, slots)
        typical = (own.sum() + constants.FIRST_NOISE) / (count.sum() + 1)
        noise = np.maximum(
            (own + constants.NOISE_WEIGHT * typical) / (count + constants.NOISE_WEIGHT), _TINY
        )
        return replace(self, offset=offset, scale=scale, noise=noise)._with_crowd_of(answers)

    def _with_crowd_of(self, answers: Answers) -> Self:
        """Return the model with the spread of the truths that these answers suggest."""
        centre, variance = self.posterior(answers)
        seen = np.bincount(answers.question, minlength=answers.n_questions) > 0
        total = (centre[seen] ** 2 + variance[seen]).sum() + self.spread
        return replace(self, spread=max(total / (seen.sum() + 1), _TINY))

    def _with_accuracy(self, compared: Answers) -> Self:
        """A worker's accuracy is the chance that their rating is within the tolerance."""
        miss = np.sqrt(self.offset**2 + (self.scale - 1) ** 2 * self.spread + self.noise)
        is_compared = np.bincount(compared.worker, minlength=len(miss)) > 0
        accuracy = _within(self.task.tolerance, miss * self.task.span)
        return replace(self, accuracy=np.where(is_compared, accuracy, np.nan))


def _rescaled(task: RatingTask, ratings: Floats) -> Floats:
    return (ratings - task.low) / task.span


def _within(tolerance: float, deviation: Floats) -> Floats:
    return erf(tolerance / np.maximum(deviation, _TINY * tolerance) / np.sqrt(2))


def _disagreement(answers: Answers, x: Floats) -> tuple[float, float, float]:
    """Return the variances of answers to one question, of workers' offsets and of their scales.

    All come from differences within questions, so it does not matter who was asked what.
    """
    question, worker, slots = answers.question, answers.worker, answers.n_workers
    size = np.bincount(question)[question]
    level = sum_by(question, x, answers.n_questions)[question] / size
    apart, share = x - level, 1 - 1 / size
    weight = 1 / np.maximum(np.bincount(worker, minlength=slots), 1)

    def over_pairs(terms: Floats) -> float:
        """Sum the products of two terms of one worker, with about equal weight for each term."""
        products = sum_by(worker, terms, slots) ** 2 - sum_by(worker, terms**2, slots)
        return float(weight @ products)

    def variance_along(direction: Floats) -> float:
        """Two misses by one worker are alike only through that worker's own effect."""
        alike, possible = over_pairs(apart * direction), over_pairs(share * direction**2)
        return float(np.clip(alike / (possible + _TINY), _TINY, constants.MOST_VARIANCE))

    noise = float((apart @ apart + constants.FIRST_NOISE) / (share.sum() + 1))
    centred = level - x.sum() / max(len(x), 1)
    return noise, variance_along(np.ones(len(x))), variance_along(centred)


def _against_known(x: Floats, t: Floats, is_known: Bools) -> tuple[float, float]:
    """Return the crowd's offset and scale on the known ratings, shrunk towards 0 and 1."""
    design = np.column_stack([np.ones(is_known.sum()), t[is_known]])
    ridge = constants.NOISE_WEIGHT * np.diag([1, t.var() + _TINY])
    change = np.linalg.solve(design.T @ design + ridge, design.T @ (x - t)[is_known])
    return float(change[0]), 1 + float(change[1])
