"""Whether to finish early: the results are good enough, or answers no longer help."""

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Bools
from assignment.fitting import Fit
from assignment.quality.audit import Audit
from assignment.quality.estimate import judge, sample_of

# Answers no longer help once it takes this many to put one result right.
ANSWERS_PER_CORRECTION = 200
# The latest answers that show this: a share of them all, and enough to expect a correction.
LATEST_SHARE = 0.2
# Their workers must be about as accurate as the earlier ones, or they say little of the next.
COMPARABLE = 0.9


def reached(target: float, estimate: float | None, audit: Audit | None = None) -> bool:
    """Where an audit has measured less than the model claims, the audit wins."""
    figures = [estimate, audit.value if audit else None]
    return min((figure for figure in figures if figure is not None), default=-1) >= target


def exhausted(fitted: Fit, answers: Answers, open: Bools) -> bool:
    """Whether the latest answers did next to nothing for the results. Rows are in time order.

    It compares today's results with those that the same model gives without these answers.
    """
    if not open.any():
        return True
    paid = np.flatnonzero(~answers.machine[answers.worker] & (answers.known[answers.question] < 0))
    size = max(int(LATEST_SHARE * len(paid)), ANSWERS_PER_CORRECTION)
    unanswered = np.diff(answers.by_question[1]) == 0
    if len(paid) < 2 * size or (unanswered & open).any():
        return False
    accuracy = fitted.worker_accuracy[answers.worker[paid]]
    if accuracy[-size:].mean() < COMPARABLE * accuracy[:-size].mean():
        return False

    questions, answers = sample_of(answers), answers.replace(prior=fitted.prior)
    earlier = answers.take(np.delete(np.arange(len(answers)), paid[-size:])).select(questions)
    selected = answers.select(questions)
    beliefs = judge(fitted, selected).infer(selected)
    now = fitted.task.scoring.expected(fitted.beliefs.result[questions], beliefs)
    before = fitted.task.scoring.expected(fitted.infer(earlier).result, beliefs)
    if now is None or before is None:
        return False
    return (now - before) * answers.n_questions * ANSWERS_PER_CORRECTION < size
