"""What one more answer is worth over a taxonomy or a long list, in the project's metric.

Everything is worked out on the few labels that `Beliefs` lists, so the cost does not grow with
the tree. Hit rate asks for the most specific label that is right, and is valued as coherence is.
"""

import numpy as np

from assignment.arrays import Floats, Ints, row_sums
from assignment.beliefs import Beliefs
from assignment.decisions import target_probability
from assignment.fitting import Fit

# How many of a board's rows are worth an exact gain for each HIT.
CANDIDATES = 100
# How many of a question's labels are tried as the truth, the answer and the new result.
WIDTH = 6
# One answer often cannot change a result although a few could. This is their weight.
PATIENCE = 0.25


def regret(fit: Fit, beliefs: Beliefs) -> Floats:
    """(n,) what knowing the truth would add to each question's expected marks."""
    task = fit.task
    if task.metric == "fscore":
        target = target_probability(task, beliefs.label, beliefs.probability).clip(0, 1)
        return np.minimum(target * (1 - _cut(fit)), (1 - target) * _cut(fit))
    specificity = 1 if task.metric == "accuracy" else task.tree.specificity[beliefs.result]
    return np.maximum(1 - specificity * beliefs.confidence, 0)


def promise(count: Ints) -> Floats:
    """(n,) the share of a regret or gain that is to be believed, after `count` answers.

    The model takes all questions to be equally hard. One that many answers have not settled is
    probably harder, and would otherwise draw ever more of them.
    """
    return 1 / (1.0 + count)


def gain(fit: Fit, beliefs: Beliefs, worker: int) -> Floats:
    """(n,) the expected rise in each question's marks from this worker's answer.

    Σ over answers a of: max over results r of Σ_y P(y) P(a | y) (marks(r, y) − marks(now, y))
    """
    model, top = fit.model, beliefs.top(WIDTH)
    label, probability = top.label, top.probability
    joint = model.likelihood(worker, label[:, :, None], label[:, None, :]) * probability[:, None]
    better = _marks(fit, label[:, None, :], label[:, :, None])
    better -= _marks(fit, beliefs.result[:, None], label)[:, :, None]
    listed = row_sums((joint @ better).max(axis=2, initial=0))

    # The worker may also name a leaf that is not listed, rightly or as a guess.
    accuracy, lacking = model.accuracy[model.slot(worker)], regret(fit, beliefs)
    on_leaves = probability * fit.task.tree.is_leaf[label] * better.diagonal(axis1=1, axis2=2)
    unlisted = accuracy * (lacking - row_sums(on_leaves)) - (1 - accuracy) * (1 - lacking)
    return listed + np.maximum(unlisted, 0) + PATIENCE * accuracy * lacking


def _marks(fit: Fit, result: Ints, truth: Ints) -> Floats:
    """What a result earns. The two broadcast; an inner `truth` is some unlisted leaf below it."""
    task, tree = fit.task, fit.task.tree
    if task.metric == "fscore":
        assert task.target is not None
        return tree.covers(task.target, result) * (tree.covers(task.target, truth) - _cut(fit))
    if task.metric == "accuracy":
        return (result == truth) * tree.is_leaf[truth].astype(float)
    return tree.covers(result, truth) * tree.specificity[result]


def _cut(fit: Fit) -> float:
    """Reporting the target raises the F-score exactly where it is likelier than this."""
    return 0.5 if fit.threshold is None else fit.threshold
