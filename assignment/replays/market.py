"""A replay's accounts: which recorded answers are for sale, and what money is left."""

from collections.abc import Callable

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Bools, Ints
from assignment.errors import InputError


class Market:
    """Sells the rows of a record, one unit each.

    Each question ends between its `floor` and `ceiling` of answers. These are r_min and r_max,
    lowered to what the record holds, so that no money is kept for an answer that cannot come.
    """

    def __init__(
        self,
        record: Answers,
        budget: int,
        r_min: int,
        r_max: int | None,
        even: bool,
        free: Bools | None,
        progress: Callable[[int], object] | None,
    ) -> None:
        self.record, self._progress = record, progress
        given = record.machine[record.worker] | (False if free is None else free)
        self._given = np.flatnonzero(given)
        self.unsold = ~given & (record.known[record.question] < 0)
        self.count = record.take(given).count.copy()
        self._log, self._sold = np.empty(len(record), np.intp), 0
        self.left = budget

        stock = record.take(self.unsold)
        order, start = stock.by_question
        self._queue, self._queue_start = np.flatnonzero(self.unsold)[order], start[:-1] - self.count
        self.ceiling = np.minimum(self.count + stock.count, min(r_max or len(record), len(record)))
        self.r_min = min(r_min, len(record))
        if self._cost(self.r_min) > budget:
            raise InputError(
                f"A budget of {budget:,} answers cannot give every question r_min = {r_min}, "
                f"which takes {self._cost(self.r_min):,}. Raise the budget or lower r_min."
            )
        if even:
            # A recorded worker can answer only some questions, so evenness has to be planned.
            highest = self.ceiling.max(initial=0)
            while self.r_min < highest and self._cost(self.r_min + 1) <= budget:
                self.r_min += 1
            self.ceiling = np.minimum(self.ceiling, self.r_min + 1)
        self.floor = np.minimum(self.ceiling, self.r_min)
        self.spare = budget - self._cost(self.r_min)

    @property
    def bought(self) -> Ints:
        return self._log[: self._sold]

    def answers(self) -> Answers:
        """Return all that the policy may see."""
        return self.record.take(np.concatenate([self._given, self.bought]))

    def open(self) -> Bools:
        return self.count < self.ceiling

    def needy(self) -> Bools:
        return self.count < self.floor

    def next_rows(self, questions: Ints) -> Ints:
        """Return each question's next recorded answer, if all were bought in this way."""
        return self._queue[self._queue_start[questions] + self.count[questions]]

    def rows_by_worker(self) -> list[Ints]:
        """Return each worker's rows for sale, sorted by question."""
        rows = self._queue[np.argsort(self.record.worker[self._queue], kind="stable")]
        sizes = np.bincount(self.record.worker[rows], minlength=self.record.n_workers)
        return np.split(rows, sizes.cumsum()[:-1])

    def buy(self, rows: Ints) -> None:
        """Buy rows that answer distinct questions."""
        questions = self.record.question[rows]
        count = self.count[questions]
        self.spare -= int(np.count_nonzero(count >= self.floor[questions]))
        self.count[questions] = count + 1
        self.unsold[rows] = False
        self._log[self._sold : self._sold + len(rows)] = rows
        self._sold += len(rows)
        self.left -= len(rows)
        if self._progress:
            self._progress(len(rows))

    def _cost(self, level: int) -> int:
        """Return what it takes to give every question `level` answers, if the record has them."""
        return int(np.maximum(np.minimum(self.ceiling, level) - self.count, 0).sum())
