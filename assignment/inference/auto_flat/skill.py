"""How much a worker's answers have to do with the questions, judged by other evidence alone.

A worker of skill s knows the label that often, and otherwise answers out of habit, so

    P(says a) = says(a) + s × (P(truth = a | the other answers) − its mean over their questions)

A question that nobody else has answered says nothing about s, and an easy or a lopsided run of
questions flatters nobody. Skills and truths are found together by belief propagation, which keeps
a whole distribution for each skill: of two strangers who disagree, it does not condemn both.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import ndtr, rel_entr, xlogy

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, row_sums, softmax, sum_by

# The edges of the bins in which skill is weighed. Below 0, a worker is wrong on purpose.
EDGES = np.linspace(-0.2, 1, 13)
SKILLS = (EDGES[1:] + EDGES[:-1]) / 2
# What is expected of a crowd before it has answered, and how many workers that is worth.
AT_FIRST = np.array([1, 1, 3, 2, 2, 3, 4, 5, 6, 6, 5, 3]) / 41
AT_FIRST_WEIGHT = 10.0
# However sure the others are, an answer is never less likely than this share of its usual chance.
SURPRISE = 0.05
# A worker's habits start as the crowd's, which are worth this many answers for each label.
HABIT_WEIGHT = 3.0
ROUNDS = 8
# Each round goes this much of the way, or workers who vouch for each other would swing in step.
DAMPING = 0.7

# An answer's agreement is how much likelier the others make it. It is rounded to these steps.
STEP, BELOW, ABOVE = 0.125, 16, 31
AGREEMENT = np.expm1(STEP * np.arange(-BELOW, ABOVE + 1))
LIKELIHOOD = np.maximum(1 + AGREEMENT[:, None] * SKILLS, SURPRISE)  # (steps, bins)


class Skills(NamedTuple):
    bins: Floats  # (n_workers + 1, bins) each worker's probability of each skill
    truth: Floats  # (n, L)


def propagate(answers: Answers, prior: Floats) -> Skills:
    """Every question must have a person's answer or a known label."""
    worker, label = answers.worker, answers.label
    slots, n_labels = answers.n_workers + 1, len(prior)
    habit = worker * n_labels + label
    said = np.bincount(habit, minlength=slots * n_labels).reshape(slots, n_labels)
    says, given = _shares(said, prior), said.sum(axis=1)
    usual, person = says.ravel()[habit], np.append(~answers.machine, False) & (given > 0)
    witnesses = _Witnesses(answers, prior)

    crowd, met = AT_FIRST, np.tile(prior, (slots, 1))
    skill = np.where(answers.machine[worker], 0, AT_FIRST @ SKILLS)
    for _ in range(ROUNDS):
        chance, seen = witnesses.without_each(_odds(skill, usual, met.ravel()[habit]))
        met = _shares(seen, prior)
        ratio = np.maximum(1 + (chance - met.ravel()[habit]) / usual, 1e-9)
        step = np.rint(np.log(ratio) / STEP).clip(-BELOW, ABOVE).astype(np.intp) + BELOW
        cell = worker * len(AGREEMENT) + step
        tally = np.bincount(cell, minlength=slots * len(AGREEMENT)).reshape(slots, -1)
        evidence = tally @ np.log(LIKELIHOOD) - given[:, None] * _unsaid(says, met)
        # Empirical Bayes: where many have proved to be guessing, a poor start counts for more.
        crowd = person @ softmax(evidence + np.log(crowd)) + AT_FIRST_WEIGHT * AT_FIRST
        bins = softmax(evidence + np.log(crowd))
        # An answer is weighed by what the worker's other answers say of them.
        without = (bins * SKILLS) @ (1 / LIKELIHOOD.T) / (bins @ (1 / LIKELIHOOD.T))
        skill += DAMPING * (without.ravel()[cell] - skill)
    return Skills(bins, witnesses.truth(_odds(skill, usual, met.ravel()[habit]))[: witnesses.n])


class _Witnesses:
    """The truth as answers of given odds see it. Machines err alike, so only people judge them."""

    def __init__(self, answers: Answers, prior: Floats) -> None:
        self.answers, self.n, self.n_labels = answers, answers.n_questions, len(prior)
        self.machine = answers.machine[answers.worker]
        self.start = np.tile(np.log(prior), (self.n, 1))
        gold = answers.known >= 0
        self.start[gold] = np.where(np.eye(len(prior)), 0, -np.inf)[answers.known[gold]]
        self.cell = answers.question * len(prior) + answers.label
        machines = sum_by(answers.question, self.machine, self.n)[answers.question]
        self.share = 1 / np.where(self.machine, machines, 1)
        self.row = answers.question + self.n * self.machine

    def truth(self, odds: Floats) -> Floats:
        """(n, L) from all answers; where there are machines, n more rows from people's alone."""
        weights = [self.share, ~self.machine] if self.machine.any() else [1]
        totals = [sum_by(self.cell, np.log(odds) * weight, self.start.size) for weight in weights]
        return softmax(np.concatenate([self.start + t.reshape(self.start.shape) for t in totals]))

    def without_each(self, odds: Floats) -> tuple[Floats, Floats]:
        """Leaving each answer out: its chance of being true, and each worker's summed truths."""
        truth, worker, label = self.truth(odds), self.answers.worker, self.answers.label
        own = truth.ravel()[self.row * self.n_labels + label]
        undone = np.where(self.machine, own, own / odds)
        scale, slots = 1 / (1 - own + undone), self.answers.n_workers + 1
        seen = sparse.coo_array((scale, (worker, self.row)), (slots, len(truth))) @ truth
        excess = sum_by(worker * self.n_labels + label, (own - undone) * scale, seen.size)
        return undone * scale, seen - excess.reshape(seen.shape)


def _odds(skill: Floats, usual: Floats, met: Floats) -> Floats:
    """(answers,) how much likelier each answer is if it is true than if it is not."""
    known = skill.clip(0, 1)
    guess = np.maximum(usual - known * met, (1 - known) * usual / 2)
    return 1 + known / guess


def _unsaid(says: Floats, met: Floats) -> Floats:
    """(workers, bins) the nats an answer against a skill at which some label would be said more."""
    scarcest = (says / met).argmin(axis=1)[:, None]
    share = np.take_along_axis(says, scarcest, axis=1)
    least = np.maximum(SKILLS * np.take_along_axis(met, scarcest, axis=1), share)
    return rel_entr(share, least) + rel_entr(1 - share, 1 - least)


def _shares(counts: Floats | Ints, prior: Floats) -> Floats:
    """Rows as shares, after a few answers' worth of the prior."""
    smoothed = counts + HABIT_WEIGHT * len(prior) * prior
    return smoothed / row_sums(smoothed)[:, None]


def variance(bins: Floats) -> Floats:
    return bins @ SKILLS**2 - (bins @ SKILLS) ** 2 + np.diff(EDGES)[0] ** 2 / 12


def quantile(bins: Floats, deviations: float) -> Floats:
    """(workers,) the skill that is so many standard deviations above the median."""
    below = bins.cumsum(axis=1) - bins
    filled = ((ndtr(deviations) - below) / (bins + 1e-300)).clip(0, 1)
    return EDGES[0] + filled @ np.diff(EDGES)


def information(skill: Floats, prior: Floats) -> Floats:
    """(workers,) in nats, between the truth and an answer that is it or a draw from `prior`."""
    known = skill.clip(0, 1)[:, None]
    right, wrong = known + (1 - known) * prior, (1 - known) * (1 - prior)
    return (xlogy(right, right / prior) + xlogy(wrong, 1 - known)) @ prior
