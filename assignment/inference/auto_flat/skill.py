"""How much a worker's answers have to do with the questions, judged by other evidence alone.

A worker of skill s knows the label that often, and otherwise answers out of habit, so

    P(says a) = habit(a) + s × (P(truth = a | the other answers) − its mean over their questions)

A question that nobody else has answered says nothing about s, and an easy or a lopsided run of
questions flatters nobody.
"""

import numpy as np
from scipy.special import ndtr, xlogy

from assignment.arrays import Floats, Ints, row_sums, softmax, sum_by

# The edges of the bins in which skill is weighed. Below 0, a worker is wrong on purpose.
EDGES = np.linspace(-0.2, 1, 13)
SKILLS = (EDGES[1:] + EDGES[:-1]) / 2
# However sure the others are, an answer is never less likely than this share of its habit.
SURPRISE = 0.05
# How many workers an even spread of skills is worth, before the crowd's own is learnt.
EVEN_WEIGHT = 5.0
PASSES = 5


def posterior(worker: Ints, label: Ints, others: Floats, n_workers: int) -> Floats:
    """(n_workers, bins) of skill. `others` (answers, L) is the truth as the other answers see it."""
    n_labels = others.shape[1]
    said = np.bincount(worker * n_labels + label, minlength=n_workers * n_labels)
    habit = _towards_crowd(said.reshape(n_workers, n_labels))
    met = _towards_crowd(np.stack([sum_by(worker, truth, n_workers) for truth in others.T], axis=1))
    agreement = (others[np.arange(len(label)), label] - met[worker, label]) / habit[worker, label]
    evidence = np.stack(
        [
            sum_by(worker, np.log(np.maximum(1 + s * agreement, SURPRISE)), n_workers)
            for s in SKILLS
        ],
        axis=1,
    )
    # Empirical Bayes: where many have proved to be guessing, a poor start counts for more.
    crowd, active = np.ones(len(SKILLS)), np.bincount(worker, minlength=n_workers) > 0
    for _ in range(PASSES):
        crowd = active @ softmax(evidence + np.log(crowd)) + EVEN_WEIGHT / len(SKILLS)
    return softmax(evidence + np.log(crowd))


def quantile(bins: Floats, deviations: float) -> Floats:
    """(n_workers,) the skill that is so many standard deviations above the median."""
    below = bins.cumsum(axis=1) - bins
    filled = ((ndtr(deviations) - below) / (bins + 1e-300)).clip(0, 1)
    return EDGES[0] + filled @ np.diff(EDGES)


def information(skill: Floats, prior: Floats) -> Floats:
    """(n_workers,) in nats, between the truth and an answer that is it or else a draw from `prior`."""
    known = skill.clip(0, 1)[:, None]
    right, wrong = known + (1 - known) * prior, (1 - known) * (1 - prior)
    return (xlogy(right, right / prior) + xlogy(wrong, 1 - known)) @ prior


def _towards_crowd(counts: Floats) -> Floats:
    """Rows as shares, after two answers' worth of the whole crowd's."""
    crowd = counts.sum(axis=0) + 1
    counts = counts + 2 * crowd / crowd.sum()
    return counts / row_sums(counts)[:, None]
