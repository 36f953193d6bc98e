"""How much it would help to have a result reviewed.

A review puts one question right, so its expected help is the chance that the result is wrong.
"""

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.field_task import FieldTask
from assignment.tables import Table


def dissent(task: FieldTask, results: Table, answers: Answers) -> Floats:
    """Return (n,) the share of people's answers that contradict each row of the table of results.

    An answer that is only more general, or more specific, does not contradict.
    """
    people = answers.by_people
    if not len(people):
        return np.zeros(len(results))
    given, result = people.given, results[people.question]
    against = 1 - np.maximum(task.marks(given, result), task.marks(result, given))
    count = np.bincount(people.question, minlength=len(results))
    return sum_by(people.question, against, len(results)) / np.maximum(count, 1)


def doubt(confidence: Floats, dissent: Floats, is_disputed: Bools) -> Floats:
    """Return (n,) the chance that each result is wrong.

    Many answers make a model surer than it should be, and dissent orders what it cannot. Where
    content disputes the crowd, it has as many votes as all the people together.
    """
    against = np.where(is_disputed, (1 + dissent) / 2, dissent)
    return (1 - constants.MISLED) * (1 - confidence) + constants.MISLED * against


def with_flags(doubt: Floats, flags: Ints, answers: Ints) -> Floats:
    """Return (n,) the doubt with flags counted as votes that a question has no right result."""
    broken = flags / np.maximum(flags + answers, 1)
    return broken + (1 - broken) * doubt
