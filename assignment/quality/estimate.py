"""The model's own estimate of the metric. It sees no true labels, so it is never a measurement."""

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Ints
from assignment.content.checking import checked_prior
from assignment.fitting import Fit, fit
from assignment.quality.comparisons import compared_answers
from assignment.quality.shared_errors import misleading_share

# A mean over this many questions is within about 0.003 of that over all of them.
SAMPLE = 20_000


def estimate(fitted: Fit, answers: Answers) -> float | None:
    """What the results of `fitted`, a fit of `answers`, are expected to score.

    It is the posterior's expectation, less an allowance for errors that workers share. It is None
    where the metric is not defined, or where no answer can be compared with anything.
    """
    if not compared_answers(answers.replace(prior=fitted.prior)).any():
        return None
    questions, answers = sample_of(answers), with_checked_prior(fitted, answers)
    answers, task = answers.select(questions), fitted.task
    beliefs = judge(fitted, answers).infer(answers)
    misled = misleading_share(task.tree, answers, beliefs) * (answers.known < 0)
    return task.scoring.expected(fitted.beliefs.result[questions], beliefs, misled)


def with_checked_prior(fitted: Fit, answers: Answers) -> Answers:
    """The answers with the fit's prior. Content gets no more credit than people have borne out."""
    answers = answers.replace(prior=fitted.prior)
    if fitted.content and fitted.content.is_used:
        return answers.replace(prior=checked_prior(fitted.task.tree, answers))
    return answers


def sample_of(answers: Answers) -> Ints:
    n = answers.n_questions
    return np.sort(np.random.default_rng(0).choice(n, min(n, SAMPLE), replace=False))


def judge(fitted: Fit, selected: Answers) -> Fit:
    """A fit by `auto`, since another method's share of the votes is no probability."""
    return fitted if fitted.method == "auto" else fit(fitted.task, selected)
