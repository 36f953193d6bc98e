"""Which candidates are true objects, and how many objects nobody has marked.

A question holds true objects; *lures*, which tempt many workers; and *slips*, which are all the
other places that one might mark. Their numbers are Poisson, in proportion to the question's size,
which has a gamma distribution. Each has a difficulty, and an answer marks it with probability
expit(the answer's rate − the difficulty). An answer has a rate for each of the three sorts, which
varies about its worker's, as theirs does about the crowd's.

This is Rasch's model, so a candidate's evidence is a sum over its marks and a term that its whole
question shares. The cost is therefore linear in the marks.

A *class* is a sort with one level of difficulty. Gauss-Hermite quadrature gives the levels.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from assignment.agreement.levels import nominal
from assignment.arrays import Floats, Ints, softmax, sum_by
from assignment.kinds.regions import priors
from assignment.kinds.regions.ballots import pooled
from assignment.kinds.regions.candidates import Candidates

SLIP, LURE, OBJECT = range(3)
_LEVELS = 1, 5, 7
_NODES, _WEIGHTS = np.hstack([np.polynomial.hermite_e.hermegauss(each) for each in _LEVELS])
#: (classes,) each one's sort, its difficulty, and how many of it there are for each true object.
SORT = np.arange(3).repeat(_LEVELS)
DIFFICULTY = np.array(priors.DIFFICULTY)[SORT] * _NODES
ABUNDANCE = np.array(priors.ABUNDANCE)[SORT] * _WEIGHTS / np.sqrt(2 * np.pi)
#: (classes, sorts) adds up each sort's classes.
BY_SORT = np.eye(3)[SORT]

_ROUNDS = 20
#: How many times an answer's own rates are refined once its worker's are known.
_STEPS = 3
#: Newton's method moves a rate by about this much at most, in one step.
_STRIDE = 1.5


def marking(rate: Floats) -> Floats:
    """Return (..., classes) the chance of a mark, from (..., sorts) rates."""
    return expit(rate[..., SORT] - DIFFICULTY).clip(max=1 - 1e-12)


@dataclass(frozen=True, eq=False)
class Detection:
    """What is believed of some candidates, given each answer's rates."""

    candidates: Candidates
    rate: Floats  # (answers, sorts)
    size: float  # the mean number of objects in a question
    evenness: float  # the shape of the gamma distribution of a question's size
    #: (candidates,) what else is known of each, as log odds that it is an object.
    evidence: Floats | float = 0.0

    @cached_property
    def classes(self) -> Floats:
        """(candidates, classes) the probability that each is of each class."""
        found = self.candidates
        rates = np.vstack([self.rate, np.zeros(3)]).T.take(found.marks.row, axis=1, mode="clip")
        own = np.column_stack([found.total(each) for each in rates])
        own[:, OBJECT] += self.evidence
        own[found.is_true, :OBJECT] = -np.inf
        own[found.answers.is_known[found.question] & ~found.is_true, OBJECT] = -np.inf
        logits = (self._unmarked + np.log(ABUNDANCE))[found.question]
        logits += own[:, SORT]
        logits -= found.votes[:, None] * DIFFICULTY
        return softmax(logits)

    @cached_property
    def exists(self) -> Floats:
        """(candidates,) the probability that each is a true object."""
        chance = (self.classes @ BY_SORT[:, OBJECT]).clip(0, 1)
        return np.where(self.candidates.is_true, 1, chance)

    @cached_property
    def unseen(self) -> Floats:
        """(questions, classes) how many of each class are expected to have no mark."""
        answers, missed = self.candidates.answers, np.exp(self._unmarked)
        missed[np.ix_(answers.is_known, SORT == OBJECT)] = 0
        seen = np.bincount(self.candidates.question, minlength=answers.n_questions)
        size = (self.evenness + seen) / (self.evenness / self.size + (1 - missed) @ ABUNDANCE)
        return size[:, None] * ABUNDANCE * missed

    @cached_property
    def counts(self) -> Floats:
        """(questions, classes) how many of each class there are expected to be."""
        return self.unseen + _summed(self.candidates.question, self.classes, len(self.unseen))

    def pull(self) -> tuple[Floats, Floats]:
        """Return (answers, sorts) each: the likelihood of the rates, as that of a normal sample.

        The second is its precision, and the first is that times its mean.
        """
        found, n = self.candidates, len(self.rate)
        sorts = (self.classes @ BY_SORT).T
        made = np.column_stack([sum_by(found.marks.row, x[found.of_mark], n)[:n] for x in sorts])
        expected = self.counts[found.answers.question] * self._chance
        precision = (expected * (1 - self._chance)) @ BY_SORT
        most = _STRIDE * precision + 1
        return precision * self.rate + (made - expected @ BY_SORT).clip(-most, most), precision

    def likelier_sizes(self) -> tuple[float, float]:
        """Return `size` after one round of EM, and `evenness` by the method of moments."""
        found, is_object = self.candidates, BY_SORT[:, OBJECT]
        objects = (self.counts @ is_object)[found.given > 0]
        size = float((objects.sum() + 1) / (len(objects) + 1))

        seen = sum_by(found.question, self.exists, len(found.given))
        usual = size * -np.expm1(self._unmarked) @ (ABUNDANCE * is_object)
        usual[found.answers.is_known] = size
        weight = priors.PRIOR_QUESTIONS * size**2
        excess = ((seen - usual) ** 2 - usual).sum() + weight / priors.USUAL_EVENNESS
        evenness = 1 / np.clip(excess / (usual @ usual + weight), 1 / priors.MOST_EVENNESS, 2)
        return size, float(evenness)

    @cached_property
    def _chance(self) -> Floats:
        return marking(self.rate)

    @cached_property
    def _unmarked(self) -> Floats:
        """(questions, classes) the log of the chance that no answer marks one."""
        answers = self.candidates.answers
        return _summed(answers.question, np.log1p(-self._chance), answers.n_questions)


class Detector(NamedTuple):
    """What is learnt of the workers' misses and false marks."""

    size: float
    evenness: float
    rate: Floats  # (workers + 1, sorts)
    #: (labels,) the log of how much commoner each is among objects than among false marks.
    told_by_label: Floats
    missed: Floats  # (workers + 1,) the share that each passed over of the objects that were found

    @classmethod
    def fit(cls, found: Candidates, n_labels: int) -> tuple[Self, Floats]:
        """Return the detector, and (candidates,) the probability that each is an object.

        Each round of EM takes one Newton step in the crowd's, the workers' and the answers' rates
        together. They are nested, so that takes one pass up and one pass down.
        """
        worker, slots = found.answers.worker, found.answers.n_workers + 1
        usual, size = np.array(priors.USUAL_RATE), (len(found.of_mark) + 1) / (len(worker) + 1)
        rate = np.tile(priors.STARTING_RATE, (len(worker), 1))
        believed = Detection(found, rate, size, priors.USUAL_EVENNESS)
        for _ in range(_ROUNDS):
            of_answers = believed.pull()
            of_workers = [_summed(worker, x, slots) for x in _up(priors.ANSWER_SPREAD, *of_answers)]
            of_crowd = [each.sum(axis=0) for each in _up(priors.WORKER_SPREAD, *of_workers)]
            crowd = _down(usual, priors.CROWD_SPREAD, *of_crowd)
            workers = _down(crowd, priors.WORKER_SPREAD, *of_workers)
            rate = _down(workers[worker], priors.ANSWER_SPREAD, *of_answers)

            sizes = believed.likelier_sizes()
            told = _told_by_label(found, believed.exists, n_labels)
            believed = Detection(found, rate, *sizes, found.mean(told[found.marks.label]))
        return cls(*sizes, workers, told, _missed(found, believed.exists)), believed.exists

    def detect(self, found: Candidates, evidence: Floats | float) -> Detection:
        """Return what is believed, with each answer's rates fitted about its worker's.

        So the silence of an answer that was given up halfway counts for little.
        """
        usual = self.rate.take(found.answers.worker, axis=0, mode="clip")
        evidence = evidence + found.mean(self.told_by_label[found.marks.label])
        believed = Detection(found, usual, self.size, self.evenness, evidence)
        for _ in range(_STEPS):
            rate = _down(usual, priors.ANSWER_SPREAD, *believed.pull())
            believed = Detection(found, rate, self.size, self.evenness, evidence)
        return believed

    @property
    def marked(self) -> Floats:
        """(workers + 1, sorts) how many of each sort a worker marks, for each true object."""
        return marking(self.rate) * ABUNDANCE @ BY_SORT


def _missed(found: Candidates, exists: Floats) -> Floats:
    answers, n = found.answers, len(found.answers)
    there = sum_by(found.question, exists, answers.n_questions)[answers.question]
    missed = 1 - sum_by(found.marks.row, exists[found.of_mark], n)[:n] / there.clip(1e-12)
    is_compared = (found.given + answers.is_known > 1)[answers.question]
    usual = float(expit(-priors.USUAL_RATE[OBJECT]))
    return pooled(answers.worker, missed, there * is_compared, usual, answers.n_workers + 1)


def _told_by_label(found: Candidates, exists: Floats, n_labels: int) -> Floats:
    share = 1 / (found.votes + found.is_true)
    shares = share * (1 - exists), share * exists
    counts = np.array([sum_by(found.marks.label, x[found.of_mark], n_labels) for x in shares])
    usual = (counts.sum(axis=0) + 1) / (counts.sum() + n_labels)
    expected = counts.sum(axis=1, keepdims=True) * usual
    false, true = np.log((counts + priors.PRIOR_MARKS) / (expected + priors.PRIOR_MARKS))
    return (true - false).clip(-priors.MOST_TOLD_BY_LABEL, priors.MOST_TOLD_BY_LABEL)


def _up(spread: tuple[float, ...], pull: Floats, precision: Floats) -> tuple[Floats, Floats]:
    """Return what the likelihood of some rates says of those that they are spread about."""
    share = 1 / (1 + np.square(spread) * precision)
    return pull * share, precision * share


def _down(above: Floats, spread: tuple[float, ...], pull: Floats, precision: Floats) -> Floats:
    """Return the likeliest rates, given those that they are spread about."""
    return (above + np.square(spread) * pull) / (1 + np.square(spread) * precision)


def _summed(group: Ints, rows: Floats, size: int) -> Floats:
    """Return (size, columns) the sum of the rows in each group."""
    sums: Floats = nominal(group, size).T @ rows
    return sums
