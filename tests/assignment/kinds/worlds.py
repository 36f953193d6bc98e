"""Each kind's model, written out a second time as plain tables of probabilities.

A world lists every truth and every answer that is possible. That is enough to simulate a crowd, and
to work out beliefs and gains by brute force. A new kind adds its world to `WORLDS`. Where the
values are too many to list, the world only simulates, and the kind tests its formulas itself.
"""

import itertools
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr

from assignment import Answers, Task, Tree, constants, fit
from assignment.kinds.choice.task import ChoiceTask
from assignment.kinds.multi.model import MultiTask
from assignment.kinds.preference.model import PreferenceTask
from assignment.kinds.rating.model import RatingTask
from benchmarks.marking_crowds import BOXES, SPANS, Marker, simulate
from tests.assignment.kinds.toy_spans import SpansTask

QUESTIONS, WORKERS, EACH = 3000, 6, 4
#: This worker's answers have nothing to do with the truth.
GUESSER = 5


def normalised(weights):
    return weights / weights.sum(axis=-1, keepdims=True)


class World:
    """A *law* is a pair: (truths,) P(truth), and (workers, truths, values) P(value | truth)."""

    task = truths = values = None
    #: How far the model may be from brute force, beyond a relative error of 0.2%.
    tolerance = 1e-6
    is_finite = True
    #: The factor by which bounds on calibration widen, where the crowd is not the model's own.
    misfit = 1

    def true_law(self):
        """The law of the simulated crowd, which the kind's model must be able to express."""
        raise NotImplementedError

    def law_of(self, model):
        """The law that a fitted model's parameters state. Its last worker is a newcomer."""
        raise NotImplementedError

    def risk(self, model, posterior):
        """(...,) from (..., truths): what `gain` is the expected fall in."""
        raise NotImplementedError

    def loss(self, model, posterior):
        return self.risk(model, posterior)

    def posterior(self, said):
        """(truths,) after these (worker, value's position) pairs, under the fitted law."""
        prior, channel = self.fitted_law
        return normalised(prior * np.prod([channel[w, :, value] for w, value in said], axis=0))

    def best(self, posterior):
        """The result to report, as a table of one row."""
        return self.task.table([self.truths[posterior.argmax()]])

    def mark(self, given, truths):
        """What a worker's accuracy is the mean of."""
        return self.task.marks(given, truths)

    def is_right(self, results, truths):
        """The event that a confidence is the chance of."""
        return self.mark(results, truths) == 1

    def credit(self, results, truths):
        """What a confidence is the expected value of."""
        return self.is_right(results, truths)

    def figure(self, credit, beliefs):
        """What the estimate is of, given each result's credit."""
        return credit.mean()

    def chance_of_result(self, beliefs):
        """The confidence that the rest of the beliefs imply."""
        return beliefs.probability.max(axis=1)

    def promise(self, count):
        return 1

    # What follows from the above

    def answers(self, rows, n_questions, known=None):
        """From (question, worker, value's position) rows, and {question: truth's position}."""
        codes = np.full(n_questions, -1)
        for question, truth in (known or {}).items():
            codes[question] = len(self.values) + truth
        columns = np.array(rows, int).reshape(-1, 3).T
        coded = Answers(*columns, n_questions=n_questions, n_workers=WORKERS, known=codes)
        return self.task.answers(coded, self.table)

    @cached_property
    def table(self):
        return self.task.table([*self.values, *self.truths])

    def simulated(self, n_questions, seed):
        """Return (rows, each question's truth as a position)."""
        rng, (prior, channel) = np.random.default_rng(seed), self.true_law()
        truth = rng.choice(len(prior), n_questions, p=prior)
        question = np.arange(n_questions).repeat(EACH)
        worker = rng.random((n_questions, WORKERS)).argsort()[:, :EACH].ravel()
        below = channel[worker, truth[question]].cumsum(axis=1)[:, :-1]
        value = (rng.random((len(worker), 1)) > below).sum(axis=1)
        return np.column_stack([question, worker, value]), truth

    @cached_property
    def crowd(self):
        """(answers, a table of the truths)."""
        rows, truth = self.simulated(QUESTIONS, seed=0)
        return self.answers(rows, QUESTIONS), self.task.table(self.truths)[truth]

    @cached_property
    def fitted(self):
        return fit(self.task, self.crowd[0])

    @cached_property
    def fitted_law(self):
        return self.law_of(self.fitted.model)


class Labels(World):
    task = ChoiceTask(Task(Tree.flat(3)))
    truths = values = range(3)

    def true_law(self):
        knows = np.array([0.85, 0.75, 0.65, 0.6, 0.55, 0])[:, None, None]
        frequency = np.array([0.4, 0.35, 0.25])
        return frequency, knows * np.eye(3) + (1 - knows) * frequency

    def law_of(self, model):
        return model.frequency, np.exp(model.log_confusion)

    def risk(self, model, posterior):
        return 1 - (posterior**2).sum(axis=-1)

    def loss(self, model, posterior):
        return 1 - posterior.max(axis=-1)


class Taxonomy(World):
    """Two inner labels with two leaves each. A worker may stray, or stop, at either level."""

    task = ChoiceTask(Task(Tree([-1, -1, 0, 0, 1, 1])))
    truths = values = range(6)
    tolerance = 1e-3  # The model leaves each answer out of its worker's habits.

    def true_law(self):
        channel = np.zeros((WORKERS, 6, 6))
        guess = np.array([0.05, 0.05, *[0.225] * 4])
        for worker, knows in enumerate([0.9, 0.85, 0.8, 0.75, 0.7, 0]):
            for truth in range(2, 6):
                parent, row = truth // 2 - 1, channel[worker, truth]
                row += (1 - knows) * guess
                row[parent] += knows * 0.1
                row[2 * parent + 2 : 2 * parent + 4] += knows * 0.9 * (1 - knows) / 2
                row[truth] += knows * 0.9 * knows
        return np.array([0, 0, 0.3, 0.2, 0.25, 0.25]), channel

    def law_of(self, model):
        labels, blank = np.arange(6), model.infer(self.answers([], 1))
        channel = [model.likelihood(w, labels, labels[:, None]) for w in range(WORKERS + 1)]
        return np.bincount(blank.label[0], blank.probability[0], 6), np.array(channel)

    def posterior(self, said):
        """The evidence is discounted by Kish's design effect, since workers share errors.

        Where someone names a leaf, those who name its parent are discounted against its children.
        """
        (prior, channel), model = self.fitted_law, self.fitted.model
        labels, parent = [value for _, value in said], self.task.task.tree.parent
        likelihood, total, squares = np.ones(6), 0, 0
        for worker, label in said:
            others = (labels.count(label) - 1) * (label in parent[labels])
            share, chance = 1 / (1 + model.stop_correlation * others), channel[worker, :, label]
            likelihood *= chance * (chance / chance[label]) ** ((share - 1) * (parent == label))
            total += share * model.accuracy[worker]
            squares += share * model.accuracy[worker] ** 2
        effective = total**2 / squares if said else 1
        return normalised(prior * likelihood ** (1 / (1 + constants.CORRELATION * (effective - 1))))

    def mark(self, given, truths):
        return given == truths

    def risk(self, model, posterior):
        return 1 - posterior.max(axis=-1)

    def promise(self, count):
        return 1 / (1 + count)


class Tags(World):
    task = MultiTask(Tree.flat(3))
    ticks = np.array(list(itertools.product([0, 1], repeat=3)))
    truths = values = [np.flatnonzero(row).tolist() for row in ticks]

    def true_law(self):
        rates = [[0.05, 0.3, 0.02, 0.1, 0.1, 0.3], [0.9, 0.95, 0.5, 0.8, 0.75, 0.3]]
        return self._law(np.array([0.4, 0.3, 0.2]), np.array(rates)[:, :, None].repeat(3, axis=2))

    def law_of(self, model):
        false, true = expit(model.label_effect[:, None] + model.worker_effect[:, :, None])
        return self._law(model.frequency, np.stack([false, np.maximum(true, false)]))

    def chance_of_result(self, beliefs):
        return np.maximum(beliefs.probability, 1 - beliefs.probability).prod(axis=1)

    def _law(self, frequency, rate):
        """`rate` (2, workers, labels) is of a tick where the label does not apply, and does."""
        prior = np.where(self.ticks, frequency, 1 - frequency).prod(axis=-1)
        tick = np.where(self.ticks, rate[1][:, None], rate[0][:, None])[:, :, None]
        return prior, np.where(self.ticks, tick, 1 - tick).prod(axis=-1)

    def risk(self, model, posterior):
        applies, frequency = posterior @ self.ticks, np.broadcast_to(model.frequency, 3)
        return (applies * (1 - applies)).sum(axis=-1) / (frequency @ (1 - frequency))


class Spans(Tags):
    task = SpansTask(3)
    truths = values = [[(place, place + 1) for place in tags] for tags in Tags.values]

    def true_law(self):
        rates = [[0.05, 0.3, 0.02, 0.1, 0.1, 0.3], [0.9, 0.95, 0.5, 0.8, 0.75, 0.3]]
        return self._law(0.3, np.array(rates)[:, :, None])

    def law_of(self, model):
        return self._law(model.frequency, model.rate[:, :, None])


class Preferences(World):
    task = PreferenceTask()
    truths = [(outcome, 0) for outcome in range(3)]
    values = list(itertools.product(range(3), range(2)))

    def true_law(self):
        habit = [[0.4, 0.4, 0.2], [0.8, 0.1, 0.1], [0.2, 0.6, 0.2], [0.1, 0.1, 0.8]]
        skill = [0.85, 0.7, 0.65, 0.6, 0.55, 0]
        return self._law(np.array([0.45, 0.35, 0.2]), skill, [*habit, habit[0], habit[0]])

    def law_of(self, model):
        return self._law(model.frequency, model.skill, model.habit)

    def _law(self, frequency, skill, habit):
        channel = np.zeros((len(skill), 3, 6))
        for worker, truth, at in np.ndindex(channel.shape):
            said, swapped = self.values[at]
            place = 1 - said if swapped and said < 2 else said
            chance = skill[worker] * (said == truth) + (1 - skill[worker]) * habit[worker][place]
            channel[worker, truth, at] = chance / 2
        return frequency, channel

    def risk(self, model, posterior):
        return (1 - (posterior**2).sum(axis=-1)) / (1 - 1 / 3)


class Ratings(World):
    """Sums over fine grids stand for the integrals. `t` and `x` are on a scale from 0 to 1."""

    task = RatingTask(10, 30)
    t, x = np.linspace(-0.3, 1.3, 1600), np.linspace(-0.7, 1.7, 161)
    truths, values = 10 + 20 * t, 10 + 20 * x

    def true_law(self):
        offset, scale = [0.08, -0.08, 0, 0.03, -0.03, 0], [1.4, 1.3, 1.2, 1.1, 1, 0]
        noise = np.array([0.08, 0.1, 0.12, 0.15, 0.2, 0.15]) ** 2
        return self._law(0.55, 0.12**2, np.array(offset), np.array(scale), noise)

    def law_of(self, model):
        return self._law(model.mean, model.spread, model.offset, model.scale, model.noise)

    def _law(self, mean, spread, offset, scale, noise):
        centre = mean + offset[:, None] + scale[:, None] * (self.t - mean)
        squares = (self.x - centre[:, :, None]) ** 2 / noise[:, None, None]
        return self._normal(mean, spread), normalised(np.exp(-squares / 2))

    def chance_of_result(self, beliefs):
        return 2 * ndtr(self.task.tolerance / beliefs.error) - 1

    def _normal(self, mean, variance):
        return normalised(np.exp(-((self.t - mean) ** 2) / variance / 2))

    def posterior(self, said):
        """The variance is widened or narrowed by how well the answers fit each other."""
        model, plain, misfit = self.fitted.model, super().posterior(said), 0
        for w, value in said:
            centre = model.mean + model.offset[w] + model.scale[w] * (self.t - model.mean)
            misfit += plain @ (self.x[value] - centre) ** 2 / model.noise[w]
        factor = (constants.NOISE_WEIGHT + misfit) / (constants.NOISE_WEIGHT + len(said))
        return self._normal(plain @ self.t, factor * self.risk(model, plain) * model.spread)

    def best(self, posterior):
        return np.array([posterior @ self.truths])

    def risk(self, model, posterior):
        return (posterior @ self.t**2 - (posterior @ self.t) ** 2) / model.spread


class Regions(World):
    """Spans or boxes. The values are those of one large simulated crowd."""

    is_finite = False
    misfit = 1.5
    markers = [
        Marker(0.93, 0.03, 0.97, 0.05),
        Marker(),
        Marker(finds=0.6),
        Marker(invents=0.3),
        Marker(names=0.7, strays=0.3),
        Marker(finds=0.01, invents=1),
    ]
    values = property(lambda self: self.drawn[0].given)
    truths = property(lambda self: self.drawn[1])

    def __init__(self, task):
        self.task = task

    @cached_property
    def drawn(self):
        return simulate(self.task, self.markers, QUESTIONS, EACH, spread=1.5, effort=0.8)

    def simulated(self, n_questions, seed):
        truth = np.random.default_rng(seed).permutation(QUESTIONS)[:n_questions]
        some = self.drawn[0].select(truth)
        return np.column_stack([some.question, some.worker, some.label]), truth

    def credit(self, results, truths):
        return self.mark(results, truths)

    def figure(self, credit, beliefs):
        """The F-score of all objects together weighs a question by how many it has."""
        return np.average(credit, weights=beliefs.objects + list(map(len, beliefs.result)))

    def chance_of_result(self, beliefs):
        """Each object earns its share of the F-score with its own confidence."""
        earned = np.array([2 * each[:, -2].sum() for each in beliefs.result])
        before = np.array([2 * each[:, -2].sum() for each in self.fitted.posterior.result])
        scaled = self.fitted.posterior.confidence * earned / before.clip(1e-9)
        is_lowered = (before > 0) & (beliefs.confidence < self.fitted.posterior.confidence)
        return np.where(is_lowered, scaled, beliefs.confidence)


#: By the kind's name in `KINDS`.
WORLDS = {
    "choice": [Labels(), Taxonomy()],
    "multi": [Tags()],
    "rating": [Ratings()],
    "preference": [Preferences()],
    "spans": [Regions(SPANS)],
    "boxes": [Regions(BOXES)],
}
