"""Which workers add too little to be asked any more. The rule is the same for every kind.

Nothing is remembered: each refit weighs all the evidence again, so a worker whom later answers
bear out is taken back.
"""

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, grouped
from assignment.fitting import Fit


def declined(fitted: Fit, answers: Answers) -> dict[int, str]:
    """Return each worker to decline, with the reason. Rows are in time order.

    Where content is used, a worker must fail both with it and without it. It may be wrong where
    they are right; and people overlap mostly where it is in doubt, which makes anyone look poor.
    """
    failed = _failing(fitted, answers)
    if not failed or not fitted.unaided:
        return failed
    by_people = _failing(fitted.without_content(), answers)
    return {worker: reason for worker, reason in by_people.items() if worker in failed}


def _failing(fitted: Fit, answers: Answers) -> dict[int, str]:
    given = np.bincount(answers.worker, minlength=answers.n_workers) * ~answers.machine
    judged = given >= constants.FEWEST_ANSWERS
    if not judged.any():
        return {}
    answers = answers.replace(prior=fitted.prior)
    standing = fitted.judge(answers).model.standing(answers, constants.OPTIMISM)

    reasons = {}
    usual = _usual(standing.information, given)
    bar = min(constants.WORTH * usual, standing.enough)
    for worker in np.flatnonzero(judged & (standing.at_best < bar)).tolist():
        share = standing.information[worker] / usual
        reasons[worker] = _too_little(given[worker], share)
    odds, length = _lapses(answers, standing.support)
    has_lapsed = (odds > constants.LAPSE) & (length >= constants.FEWEST_ANSWERS)
    for worker in np.flatnonzero(judged & has_lapsed).tolist():
        reasons.setdefault(worker, _lapsed(length[worker]))
    # If everyone looks bad, the fault is more likely in the questions or the known labels.
    return reasons if len(reasons) < np.count_nonzero(given) else {}


def _usual(information: Floats, given: Ints) -> float:
    """Return what a useful answer tells: the mean of those that reach half the overall mean."""
    useful = information >= np.average(information, weights=given) / 2
    return float(np.average(information, weights=given * useful))


def _lapses(answers: Answers, support: Floats) -> tuple[Floats, Ints]:
    """Return the odds and the length of each worker's latest run that most looks guessed.

    This is Page's cumulative sum: the log-odds of guessing against answering as the model expects.
    """
    order = len(answers) - 1 - grouped(answers.worker[::-1])  # Each worker's latest comes first.
    worker, against = answers.worker[order], -support[order].clip(-2, None)
    given = np.bincount(worker)
    first = (given.cumsum() - given).repeat(given)
    running = against.cumsum()
    running -= (running - against)[first]
    odds, length = np.zeros(answers.n_workers), np.zeros(answers.n_workers, np.intp)
    np.maximum.at(odds, worker, running)
    peak = np.flatnonzero(running == odds[worker])
    length[worker[peak]] = peak - first[peak] + 1
    return odds, length


def _too_little(given: int, share: float) -> str:
    worth = "next to nothing" if share < 0.05 else f"about {share:.0%} as much as a typical answer"
    return (
        f"Judged by other workers' answers and any known labels, each of their {given:,} answers "
        f"tells {worth}."
    )


def _lapsed(length: int) -> str:
    return (
        f"Their last {length:,} answers agree with other workers' answers and any known labels "
        "about as often as guesses would, though their earlier ones were better."
    )
