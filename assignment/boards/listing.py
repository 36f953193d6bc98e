"""Some questions with their answers, to which more answers can be added quickly."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assignment.answers import Answers
from assignment.arrays import Bools, Ints


class Listing:
    """Row i is the question `questions[i]`, which has `count[i]` answers by people."""

    def __init__(self, questions: Ints, count: Ints, answers: Answers) -> None:
        self.questions, self.count = questions, count
        # Kept apart so that adding a few answers never copies or sorts the many.
        self._settled, self._recent = answers, answers.take(slice(0))

    @property
    def answers(self) -> Answers:
        """Every answer to the board's questions, which are numbered by row."""
        return self._settled.followed_by(self._recent)

    def answers_to(self, rows: Ints) -> Answers:
        """The answers to these distinct rows, which are renumbered from 0 as listed."""
        place = np.full(len(self.questions), -1, np.int32)
        place[rows] = np.arange(len(rows))
        renumbered = self._recent.replace(question=place[self._recent.question])
        return self._settled.select(rows).followed_by(renumbered.take(renumbered.question >= 0))

    def answered_by(self, worker: int) -> Bools:
        answered = np.zeros(len(self.questions), bool)
        for part in (self._settled, self._recent):
            answered[part.question[part.worker == worker]] = True
        return answered

    def answered_since(self, worker: int) -> Ints:
        """The rows that the worker has answered since the fit."""
        return self._recent.question[self._recent.worker == worker]

    def _record(
        self, question: ArrayLike, worker: ArrayLike, given: NDArray[Any], confidence: ArrayLike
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
        self._recent = self._recent.followed_by(added.saying(given[here]))
        np.add.at(self.count, row[~machine[worker]], 1)
        return np.unique(row)
