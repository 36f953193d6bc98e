"""One field's answers, where a value is more than the number of a label."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from assignment.answers import Answers
from assignment.arrays import Arrays, Bools


class Values(Answers):
    """Answers whose `label` and `known` are rows of `table`, which holds the values that occur.

    A table is (k,) numbers, or (k, w) label numbers with -1 as padding.
    """

    table: NDArray[Any]

    @classmethod
    def of(cls, answers: Answers, table: NDArray[Any]) -> Self:
        values = object.__new__(cls)
        values.__dict__ = vars(answers.replace()) | {"table": table}
        return values

    @property
    def given(self) -> NDArray[Any]:
        return self.table[self.label]

    def saying(self, given: NDArray[Any]) -> Self:
        """Its `known` means nothing, so it serves only as the later part of `followed_by`."""
        return self.replace(label=np.arange(len(given)), table=given)

    @property
    def is_known(self) -> Bools:
        return self.known >= 0

    @property
    def known_values(self) -> NDArray[Any]:
        """The values of the questions that `is_known` marks."""
        return self.table[self.known[self.is_known]]

    def compact(self) -> Self:
        """The same answers, without the table's unused rows."""
        used = np.unique(np.concatenate([self.label, self.known[self.is_known]]))
        known = np.where(self.is_known, np.searchsorted(used, self.known), -1)
        label = np.searchsorted(used, self.label)
        return self.replace(label=label, known=known, table=self.table[used])

    def compared(self) -> Self:
        """The questions that have several answers, or a known value.

        A lone answer cannot tell a worker's habits from its question's truth.
        """
        sizes = np.bincount(self.question, minlength=self.n_questions)
        return self.select(np.flatnonzero(sizes + self.is_known > 1))

    def followed_by(self, later: Answers) -> Self:
        assert isinstance(later, Values)
        shifted = later.replace(label=later.label + len(self.table))
        return super().followed_by(shifted).replace(table=_stacked(self.table, later.table))

    def replace(self, **arrays: Any) -> Self:
        return super().replace(**{"table": self.table} | arrays)

    def to_arrays(self) -> Arrays:
        return super().to_arrays() | {"table": self.table}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls.of(Answers.from_arrays(arrays), arrays["table"])


def _stacked(*tables: NDArray[Any]) -> NDArray[Any]:
    if tables[0].ndim == 1:
        return np.concatenate(tables)
    width = max(table.shape[1] for table in tables)
    return np.concatenate(
        [np.pad(t, [(0, 0), (0, width - t.shape[1])], constant_values=-1) for t in tables]
    )
