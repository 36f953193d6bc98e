"""The model's own estimate of quality. It sees no true values, so it is never a measurement."""

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Ints
from assignment.fitting import Fit

# A mean over this many questions is within about 0.003 of that over all of them.
SAMPLE = 20_000


def estimate(fitted: Fit, answers: Answers) -> float | None:
    """Return what the results of `fitted`, a fit of `answers`, are expected to score.

    It is None where the metric is not defined, or where nothing is known of the workers because
    no answer can be compared with anything.
    """
    field, answers = fitted.field, answers.replace(prior=fitted.prior)
    if not answers.n_compared.any() or np.isnan(fitted.worker_accuracy).all():
        return None
    if field.method == "auto":
        return field.expected(fitted.beliefs.result, fitted.beliefs, answers)
    questions = sample_of(answers)
    answers = answers.select(questions)
    return field.expected(fitted.beliefs.result[questions], fitted.judge(answers).beliefs, answers)


def sample_of(answers: Answers) -> Ints:
    n = answers.n_questions
    return np.sort(np.random.default_rng(0).choice(n, min(n, SAMPLE), replace=False))
