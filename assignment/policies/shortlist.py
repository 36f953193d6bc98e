"""What a policy ranks from."""

import numpy as np
from numpy.typing import ArrayLike

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints
from assignment.beliefs import Beliefs
from assignment.fitting import Fit
from assignment.metrics.expected_fscore import Outside


class Shortlist:
    """The questions worth asking next, with their answers, beliefs and the frozen model.

    Row i of every array here is the question `questions[i]`, which has `count[i]` answers by
    people. Policies read it, and `Board` keeps it up to date.
    """

    priority: Floats  # as `Policy.priority` gives it
    target: Floats  # as `Policy.target` gives it
    outside: Outside  # as `Policy.outside` gives it

    def __init__(
        self, fit: Fit, questions: Ints, count: Ints, answers: Answers, beliefs: Beliefs
    ) -> None:
        self.fit, self.questions, self.count, self.beliefs = fit, questions, count, beliefs
        # New answers are kept apart, so that adding a few never copies or sorts the many.
        self._fitted, self._recent = answers, answers.take(slice(0)).compact()

    @property
    def answers(self) -> Answers:
        """Every answer to the listed questions, which are numbered by row."""
        return self._fitted.followed_by(self._recent)

    def answers_to(self, rows: Ints) -> Answers:
        """Return the answers to these distinct rows, which are renumbered from 0 as listed."""
        place = np.full(len(self.questions), -1, np.int32)
        place[rows] = np.arange(len(rows))
        renumbered = self._recent.replace(question=place[self._recent.question])
        recent = renumbered.take(renumbered.question >= 0)
        return self._fitted.select(rows).compact().followed_by(recent)

    def answered_by(self, worker: int) -> Bools:
        answered = np.zeros(len(self.questions), bool)
        for part in (self._fitted, self._recent):
            answered[part.question[part.worker == worker]] = True
        return answered

    def answered_since(self, worker: int) -> Ints:
        """Return the rows that the worker has answered since the fit."""
        return self._recent.question[self._recent.worker == worker]

    def _record(
        self, question: ArrayLike, worker: ArrayLike, given: ArrayLike, confidence: ArrayLike
    ) -> Ints:
        """Add the answers to listed questions, and return those questions' rows."""
        question = np.asarray(question, dtype=np.intp)
        row = np.searchsorted(self.questions, question)
        if not len(self.questions):
            return row[:0]
        here = self.questions.take(row, mode="clip") == question
        if not here.any():
            return row[:0]
        row, worker = row[here], np.asarray(worker, dtype=np.intp)[here]
        stated = np.asarray(confidence, dtype=float)[here]
        machine = self._recent.machine
        if (newcomers := worker.max() + 1 - len(machine)) > 0:
            machine = np.pad(machine, (0, newcomers))
        added = self._recent.replace(
            question=row,
            worker=worker,
            confidence=np.where(np.isnan(stated), 1.0, stated),
            machine=machine,
        )
        self._recent = self._recent.followed_by(added.saying(np.asarray(given)[here]))
        np.add.at(self.count, row[~machine[worker]], 1)
        return np.unique(row)
