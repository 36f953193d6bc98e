"""The workers as other people and known labels see them, with no say for content.

A worker who keeps contradicting content may be careless, or may be right where it is wrong. Only
people can tell which, so content may raise a worker's accuracy but never lowers or declines them.
"""

import numpy as np

from assignment.answers import Answers
from assignment.arrays import places_in_groups

# This many of a worker's latest answers measure their accuracy to within a few points.
LATEST = 300


def comparable(answers: Answers) -> Answers:
    """Return the questions on which workers' latest answers can be checked, without a prior."""
    witnesses = np.diff(answers.by_question[1]) + (answers.known >= 0)
    rows = np.flatnonzero(witnesses[answers.question] > 1)[::-1]
    latest = rows[places_in_groups(answers.worker[rows]) < LATEST]
    return answers.replace(prior=None).select(np.unique(answers.question[latest]))
