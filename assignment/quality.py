"""The model's own estimate of the metric. It sees no true labels, so it is never a measurement."""

from dataclasses import replace

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, row_sums, sum_by
from assignment.beliefs import Beliefs
from assignment.decisions import target_probability, unlisted_share
from assignment.expected_fscore import terms
from assignment.fitting import Fit, fit
from assignment.shared_errors import misleading_share
from assignment.task import Task
from assignment.tree import Tree

# A mean over this many questions is within about 0.003 of that over all of them.
SAMPLE = 20_000


def estimate(fitted: Fit, answers: Answers) -> float | None:
    """What the results of `fitted`, a fit of `answers`, are expected to score, if that is defined.

    It is the posterior's expectation, less an allowance for errors that workers share.
    """
    if not len(answers):
        return None
    questions = sample_of(answers)
    answers, task = answers.select(questions), fitted.task
    auto = judge(fitted, answers)
    # The model's own allowance would show as shared errors, and be counted twice.
    shown = replace(auto, model=auto.model.without_allowance()).infer(answers)
    misled = misleading_share(task.tree, answers, shown) * (answers.known < 0)
    return expected(task, fitted.beliefs.result[questions], auto.infer(answers), misled)


def sample_of(answers: Answers) -> Ints:
    n = answers.n_questions
    return np.sort(np.random.default_rng(0).choice(n, min(n, SAMPLE), replace=False))


def judge(fitted: Fit, selected: Answers) -> Fit:
    """A fit by `auto`, since another method's share of the votes is no probability."""
    return fitted if fitted.method == "auto" else fit(fitted.task, selected)


def expected(
    task: Task, result: Ints, beliefs: Beliefs, misled: Floats | float = 0.0
) -> float | None:
    """The metric of these results, with the truth drawn from the beliefs.

    With probability `misled` (n,), a question's truth is drawn from the average belief instead.
    """
    tree = task.tree
    if task.metric == "fscore":
        assert task.target is not None
        target = target_probability(task, beliefs.label, beliefs.probability)
        target = (1 - misled) * target + misled * target.mean()
        found, size = terms(target, tree.covers(task.target, result), task.f_alpha)
        return found / size if size else None

    label, share = beliefs.label, unlisted_share(tree, beliefs.label, beliefs.probability)
    excess = beliefs.probability - share[:, None] * tree.is_leaf[label]
    hit = row_sums(excess * tree.covers(result[:, None], label)) + share * tree.leaf_count[result]
    by_chance = _average_subtrees(tree, label, excess, share)[result]
    hit = (1 - misled) * hit + misled * by_chance
    # A known label may be an inner one, and is then right as it stands.
    settled = ((label == result[:, None]) & (beliefs.probability == 1)).any(axis=1)
    worth = {"accuracy": tree.is_leaf, "coherence": tree.specificity}.get(task.metric)
    return float(np.mean(hit if worth is None else hit * np.where(settled, 1, worth[result])))


def _average_subtrees(tree: Tree, label: Ints, excess: Floats, share: Floats) -> Floats:
    """(labels,) the probability that a random question's truth is under each label."""
    listed = sum_by(label.ravel(), excess.ravel(), tree.size) @ tree.ancestry
    return (listed + share.sum() * tree.leaf_count) / len(label)
