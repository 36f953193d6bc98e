"""Whether a project can finish early: its results are good enough, or answers no longer help.

When a single question settles is decided in `crowdplatform/results/feed/settling.py`.
"""

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools
from assignment.fitting import Fit
from assignment.quality.audit import Audit
from assignment.quality.estimate import sample_of


def reached(target: float, estimate: float | None, audit: Audit | None = None) -> bool:
    """Return whether the target is met, by the lower of the estimate and the audit's figure."""
    figures = [estimate, audit.value if audit else None]
    return min((figure for figure in figures if figure is not None), default=-1) >= target


def exhausted(fitted: Fit, answers: Answers, open: Bools) -> bool:
    """Return whether more answers would do next to nothing for the results."""
    if not open.any():
        return True
    if not fitted.model.foresees_gain:
        return _latest_did_nothing(fitted, answers, open)
    gain = fitted.model.gain(fitted.posterior.select(np.flatnonzero(open)), answers.n_workers)
    return bool(gain.max() * constants.ANSWERS_PER_CORRECTION < 1)


def _latest_did_nothing(fitted: Fit, answers: Answers, open: Bools) -> bool:
    """Compare today's labels with those that the same model gives without the latest answers.

    The rows of `answers` are in time order.
    """
    paid = np.flatnonzero(~answers.machine[answers.worker] & (answers.known[answers.question] < 0))
    size = max(int(constants.LATEST_SHARE * len(paid)), constants.ANSWERS_PER_CORRECTION)
    unanswered = np.diff(answers.by_question[1]) == 0
    if len(paid) < 2 * size or (unanswered & open).any():
        return False
    accuracy = fitted.worker_accuracy[answers.worker[paid]]
    if accuracy[-size:].mean() < constants.COMPARABLE_ACCURACY * accuracy[:-size].mean():
        return False

    questions, answers = sample_of(answers), answers.replace(prior=fitted.prior)
    earlier = answers.take(np.delete(np.arange(len(answers)), paid[-size:])).select(questions)
    selected = answers.select(questions)
    beliefs = fitted.judge(selected).posterior_of(selected)
    now = fitted.task.scoring.expected(fitted.beliefs.result[questions], beliefs)
    before = fitted.task.scoring.expected(fitted.posterior_of(earlier).result, beliefs)
    if now is None or before is None:
        return False
    return (now - before) * answers.n_questions * constants.ANSWERS_PER_CORRECTION < size
