"""How good results are, measured against the truth. All take (n,) label numbers."""

import numpy as np
from numpy.typing import ArrayLike

from assignment.arrays import Bools, Floats, Ints
from assignment.task import Task
from assignment.tree import Tree


def score(task: Task, result: ArrayLike, truth: ArrayLike) -> float | None:
    """The task's metric over the questions whose truth is not -1, or None where it has no value.

    A truth of `tree.size` stands for a label outside the tree, which no result can match.
    """
    result, truth = np.asarray(result, dtype=np.intp), np.asarray(truth, dtype=np.intp)
    result, truth = result[truth >= 0], truth[truth >= 0]
    if not len(truth):
        return None
    if task.metric == "fscore":
        assert task.target is not None
        return fscore(task.tree, result, truth, task.target, task.f_alpha)
    return float(marks(task, result, truth).mean())


def marks(task: Task, result: Ints, truth: Ints) -> Floats:
    """What each result earns under accuracy, hit rate or coherence, whose mean is the metric."""
    if task.metric == "hit-rate":
        return hits(task.tree, result, truth).astype(float)
    if task.metric == "coherence":
        specificity = task.tree.specificity
        ratio = specificity[result] / specificity.take(truth, mode="clip")
        return hits(task.tree, result, truth) * ratio
    return (result == truth).astype(float)


def hits(tree: Tree, upper: ArrayLike, truth: Ints) -> Bools:
    """Whether `upper` is the truth or an ancestor of it."""
    return (truth < tree.size) & tree.covers(upper, np.minimum(truth, tree.size - 1))


def fscore(tree: Tree, result: Ints, truth: Ints, target: int, f_alpha: float) -> float | None:
    """The F-score of the target's subtree against the rest."""
    reported, real = tree.covers(target, result), hits(tree, target, truth)
    denominator = f_alpha * reported.sum() + (1 - f_alpha) * real.sum()
    return float((reported & real).sum() / denominator) if denominator else None
