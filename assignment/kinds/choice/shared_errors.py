"""How far workers go wrong together, which a posterior that multiplies their answers ignores.

A question that misleads everyone looks like an easy one, so these cannot be counted. But they are
the far end of the questions that mislead many, and those show: their answers are right or wrong
together more often than the workers' own accuracies explain.
"""

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.beliefs import Beliefs
from assignment.tree import Tree

# How many of each question's labels are weighed as its truth.
WIDTH = 4


def misleading_share(tree: Tree, answers: Answers, beliefs: Beliefs) -> float:
    """Return the share of questions whose answers are thought to say nothing of the truth."""
    answers = answers.by_people
    top, question = beliefs.top(WIDTH), answers.question
    truth, weight = top.label[question], top.probability[question]
    right = tree.covers(answers.label[:, None], truth)
    accuracy = _accuracy(answers.worker, truth, right, weight)
    spread = np.sqrt(accuracy * (1 - accuracy))

    def over_pairs(values: Floats) -> float:
        """Return the expected sum of products over each ordered pair of a question's answers."""
        totals = np.column_stack([sum_by(question, column, len(top)) for column in values.T])
        return float((top.probability * totals**2).sum() - (weight * values**2).sum())

    seen = over_pairs(right - accuracy) / max(over_pairs(spread), 1e-9)
    # A question's first two answers can show no correlation, so they stand for a usual crowd's.
    further = np.maximum(answers.count - 2, 0).sum() / max(np.count_nonzero(answers.count), 1)
    correlation = (2 * constants.USUAL_CORRELATION + further * seen) / (2 + further)
    variance = (weight * spread**2).sum() / max(weight.sum(), 1e-9)
    alike = _alike(answers.label, truth, weight * ~right)
    share = constants.MISLEADING_PER_COVARIANCE * correlation * variance * alike
    return float(np.clip(share, 0, 1))


def _alike(label: Ints, truth: Ints, wrong: Floats) -> float:
    """Return the chance that two wrong answers to one truth agree. Only those can mislead."""
    size = label.max(initial=0) + 1
    keys, cell = np.unique(truth * size + label[:, None], return_inverse=True)
    counts = sum_by(cell.ravel(), wrong.ravel(), len(keys))
    per_truth = np.bincount(keys // size, counts)[keys // size]
    return float((counts**2 / (per_truth + 1e-9)).sum() / (counts.sum() + 1e-9))


def _accuracy(worker: Ints, truth: Ints, right: Bools, weight: Floats) -> Floats:
    """Return (answers, w) the worker's accuracy on that truth, drawn to their overall rate."""

    def pooled(group: Ints, start: Floats | float) -> Floats:
        earned = np.bincount(group.ravel(), (weight * right).ravel())[group]
        return (earned + 2 * start) / (np.bincount(group.ravel(), weight.ravel())[group] + 2)

    worker = worker[:, None].repeat(truth.shape[1], axis=1)
    _, pair = np.unique(worker * (truth.max(initial=0) + 1) + truth, return_inverse=True)
    return pooled(pair, pooled(worker, pooled(np.zeros_like(worker), 0.5)))
