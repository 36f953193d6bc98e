"""The marks of many values, as columns.

In a table, each value is an array with a row for each mark: its edges, and then three numbers.
"""

from typing import NamedTuple, Self

import numpy as np

from assignment.arrays import Bools, Floats, Ints
from assignment.tables import Table, items_of, ragged

LABEL, CONFIDENCE, WORDS = -3, -2, -1


class Marks(NamedTuple):
    row: Ints  # the value that each mark belongs to, in rising order
    edges: Floats  # (marks, 2 × axes)
    label: Ints
    confidence: Floats  # of a result's object, and 0 in an answer
    words: Ints  # as `lexicon.fingerprint` gives it for a span, or 0 where the text is not known

    @classmethod
    def of(cls, table: Table, axes: int) -> Self:
        items, sizes = items_of(table)
        items = items.reshape(-1, 2 * axes + 3)
        label, words = items[:, LABEL].astype(np.intp), items[:, WORDS].astype(np.int64)
        row = np.arange(len(table)).repeat(sizes)
        return cls(row, items[:, :LABEL], label, items[:, CONFIDENCE], words)

    def take(self, some: Ints | Bools) -> Self:
        row, edges, label, confidence, words = self
        return type(self)(row[some], edges[some], label[some], confidence[some], words[some])

    def table(self, n_rows: int) -> Table:
        return ragged(np.column_stack(self[1:]), np.bincount(self.row, minlength=n_rows))
