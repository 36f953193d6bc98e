"""What a policy ranks from."""

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.boards.listing import Listing
from assignment.fitting import Fit
from assignment.metrics.decisions import target_probability
from assignment.metrics.expected_fscore import Outside, terms
from assignment.task import Task


class Shortlist(Listing):
    """The m questions worth asking next, with their answers, beliefs and the frozen model.

    Row i of every array here is the question `questions[i]`. Policies read it, and `Board` keeps
    it up to date.
    """

    def __init__(
        self,
        fit: Fit,
        questions: Ints,
        count: Ints,
        answers: Answers,
        beliefs: Beliefs,
        priority: Floats,
        outside: Outside,
    ) -> None:
        super().__init__(questions, count, answers)
        self.fit, self.task = fit, fit.task
        self.beliefs, self.priority = beliefs, priority
        # For F-score: each row's chance of being the target, and the sums over all other questions.
        self.target, self.outside = chance_of_target(self.task, beliefs), outside


def chance_of_target(task: Task, beliefs: Beliefs) -> Floats:
    """(n,), and all zero under a metric that has no target."""
    if not task.scoring.needs_target:
        return np.zeros(len(beliefs))
    assert task.target is not None
    return target_probability(task.tree, task.target, beliefs.label, beliefs.probability)


def sums_outside(fit: Fit, questions: Ints) -> Outside:
    task = fit.task
    if not task.scoring.needs_target:
        return 0, 0
    assert task.target is not None
    target = np.delete(chance_of_target(task, fit.beliefs), questions)
    chosen = task.tree.covers(task.target, np.delete(fit.beliefs.result, questions))
    return terms(target, chosen, task.f_alpha)
