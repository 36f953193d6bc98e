"""Each worker's confusion matrix, P(says a | perceives z), from however few answers.

It starts as the crowd's. A handful of answers give it the worker's overall skill and their
leaning towards some labels; only many give it confusions of their own.

`counts` is always (workers, L, L): how often each worker perceived z and said a.
"""

import numpy as np

from assignment.arrays import Bools, Floats

# Before any answers, workers are taken to know the label this often, and otherwise to guess.
NEWCOMER_SKILL = 0.5
# How many answers each prior is worth. The first and last are for each label in a row.
CROWD_WEIGHT = 2.0
SKILL_WEIGHT = 6.0
LEANING_WEIGHT = 2.0
OWN_WEIGHT = 3.0
# No worker counts for more answers than this in the crowd's matrix.
VOICE = 20.0
# How much of the final matrix is the worker's plain accuracy.
HEDGE = 0.4


def confusions(counts: Floats, machine: Bools) -> Floats:
    """(workers, L, L) the posterior mean under a Dirichlet prior about `expected_of`."""
    expected = expected_of(counts, crowd_confusion(counts, machine))
    return _rows(counts + OWN_WEIGHT * min(counts.shape[1] - 1, 4) ** 2 * expected)


def crowd_confusion(counts: Floats, machine: Bools) -> Floats:
    """(L, L) the typical person's matrix."""
    n_labels = counts.shape[1]
    voice = ~machine * VOICE / (VOICE + counts.sum(axis=(1, 2)))
    habit = np.einsum("j,jza->a", voice, counts) + CROWD_WEIGHT
    at_first = CROWD_WEIGHT * n_labels * _newcomer(habit)
    return _rows(np.einsum("j,jza->za", voice, counts) + at_first)


def unproven(confusion: Floats, machine: Bools) -> Floats:
    """(workers, L, L) what to go by until people have been checked against each other.

    A person is a newcomer. A model that seems worse than chance is ignored, not read backwards.
    """
    n_labels = confusion.shape[1]
    perverse = np.einsum("jzz->j", confusion) < 1
    model = np.where(perverse[:, None, None], 1 / n_labels, confusion)
    return np.where(machine[:, None, None], model, _newcomer(np.ones(n_labels)))


def _newcomer(habit: Floats) -> Floats:
    """(L, L) the matrix of an unknown worker, who guesses labels in proportion to `habit`."""
    return NEWCOMER_SKILL * np.eye(len(habit)) + (1 - NEWCOMER_SKILL) * _rows(habit)


def expected_of(counts: Floats, crowd: Floats) -> Floats:
    """(workers, L, L) the crowd's matrix, rescaled by ratios of observed to expected counts."""
    perceived, right = counts.sum(axis=2), np.einsum("jzz->j", counts)
    total, par = perceived.sum(axis=1), perceived @ crowd.diagonal()
    usual = crowd.diagonal().mean()
    hits, misses = SKILL_WEIGHT * usual, SKILL_WEIGHT * (1 - usual)
    skill = (right + hits) / (par + hits) * (total - par + misses) / (total - right + misses)
    skilled = _rows(crowd * np.where(np.eye(len(crowd)), skill[:, None, None], 1))

    said, foreseen = counts.sum(axis=1), np.einsum("jz,jza->ja", perceived, skilled)
    leaning = (said + LEANING_WEIGHT) / (foreseen + LEANING_WEIGHT)
    return _rows(skilled * leaning[:, None])


def hedged(confusion: Floats, prior: Floats, trust: float) -> Floats:
    """Pull each matrix towards the one-coin model with the same accuracy.

    Errors that workers share are learnt as if they were the truth, and more answers do not undo
    that. They distort a full matrix more than a single accuracy, so this pull never fades.
    """
    n_labels = confusion.shape[1]
    right = np.einsum("jzz,z->j", confusion, prior)[:, None, None]
    coin = np.where(np.eye(n_labels), right, (1 - right) / (n_labels - 1))
    own = trust * (1 - HEDGE)
    return _rows(confusion**own * coin ** (1 - own))


def _rows(weights: Floats) -> Floats:
    return weights / np.einsum("...a->...", weights)[..., None]
