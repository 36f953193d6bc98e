"""The task of marking regions, whose measure is the F-score."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from assignment.agreement.levels import Level
from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.field_task import FieldTask
from assignment.kinds.regions.geometry import matching
from assignment.kinds.regions.marks import Marks
from assignment.kinds.regions.model import RegionsModel
from assignment.tables import Table, ragged


@dataclass(frozen=True)
class RegionsTask(FieldTask):
    """A value is a list of marks, each of them a row as `marks.py` lays it out."""

    n_labels: int
    axes: int  # 1 for spans, and 2 for boxes
    #: A mark is right if it has a true object's label, and this intersection over union with it.
    least_overlap: float
    may_overlap: bool = True

    @property
    def model(self) -> type[RegionsModel]:
        return RegionsModel

    def table(self, values: Sequence[Any]) -> Table:
        items = np.array([mark for value in values for mark in value], float)
        return ragged(items.reshape(-1, 2 * self.axes + 3), [len(value) for value in values])

    def tally(self, given: Table, truth: Table) -> tuple[Ints, Ints, Ints]:
        """Return (n,) each: the marks that are right, the marks given, and the true objects."""
        ours, true = Marks.of(given, self.axes), Marks.of(truth, self.axes)
        rows = ours.row[self.right(ours, true)], ours.row, true.row
        right, found, real = (np.bincount(each, minlength=len(given)) for each in rows)
        return right, found, real

    def right(self, ours: Marks, true: Marks) -> Ints:
        """Return the marks that are right. Each true object makes one so, at most."""
        labels = max(self.n_labels, true.label.max(initial=0) + 1)
        groups = [each.row * labels + each.label for each in (ours, true)]
        return matching(ours.edges, groups[0], true.edges, groups[1], self.least_overlap)[0]

    def marks(self, given: Table, truth: Table) -> Floats:
        right, found, real = self.tally(given, truth)
        return np.where(found + real > 0, 2 * right / np.maximum(found + real, 1), 1.0)

    def score(self, beliefs: Beliefs, truth: Table) -> float | None:
        """Return the F-score of all the questions' objects together."""
        right, found, real = (each.sum() for each in self.tally(beliefs.result, truth))
        return float(2 * right / (found + real)) if found + real else 1.0

    def levels(self, given: Table) -> list[Level]:
        marks = Marks.of(given, self.axes)
        cells = np.ones(len(marks.row)), (marks.row, marks.label)
        return [Level("counts", sparse.csr_array(cells, (len(given), self.n_labels)))]
