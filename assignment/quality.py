"""The model's own estimate of the metric. It sees no true labels, so it is never a measurement."""

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, row_sums
from assignment.beliefs import Beliefs
from assignment.decisions import target_probability, unlisted_share
from assignment.expected_fscore import terms
from assignment.fitting import Fit, fit
from assignment.task import Task

# Means over this many questions are within about 0.003 of those over all of them.
SAMPLE = 20_000


def estimate(fitted: Fit, answers: Answers) -> float | None:
    """What `fitted`'s results are expected to score; None with no answers, or where undefined."""
    if not len(answers):
        return None
    questions = sample_of(answers)
    return expected(
        fitted.task, fitted.beliefs.result[questions], judge(fitted, answers, questions)
    )


def sample_of(answers: Answers) -> Ints:
    n = answers.n_questions
    return np.sort(np.random.default_rng(0).choice(n, min(n, SAMPLE), replace=False))


def judge(fitted: Fit, answers: Answers, questions: Ints) -> Beliefs:
    """`auto`'s beliefs about these questions. A share of the votes, say, is no probability."""
    if fitted.method == "auto":
        return fitted.beliefs.select(questions)
    return fit(fitted.task, answers.select(questions)).beliefs


def expected(task: Task, result: Ints, beliefs: Beliefs) -> float | None:
    """The metric of these results, with the truth drawn from the beliefs."""
    if task.metric == "fscore":
        assert task.target is not None
        target = target_probability(task, beliefs.label, beliefs.probability)
        found, size = terms(target, task.tree.covers(task.target, result), task.f_alpha)
        return found / size if size else None
    return float(_expected_marks(task, result, beliefs).mean())


def _expected_marks(task: Task, result: Ints, beliefs: Beliefs) -> Floats:
    tree, label = task.tree, beliefs.label
    inside = tree.covers(result[:, None], label)
    unlisted_leaves = tree.leaf_count[result] - (inside & tree.is_leaf[label]).sum(axis=1)
    share = unlisted_share(tree, label, beliefs.probability)
    hit = row_sums(beliefs.probability * inside) + unlisted_leaves * share
    if task.metric == "hit-rate":
        return hit
    return hit * (tree.specificity if task.metric == "coherence" else tree.is_leaf)[result]
