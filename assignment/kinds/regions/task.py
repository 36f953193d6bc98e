"""The task of marking regions, whose measure is the F-score."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from assignment.agreement.levels import Level
from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.content.verdicts import NOBODY
from assignment.field_task import FieldTask
from assignment.kinds.regions import priors
from assignment.kinds.regions.candidates import Candidates
from assignment.kinds.regions.edges import Corners, Ends
from assignment.kinds.regions.geometry import distinct, matching
from assignment.kinds.regions.marks import Marks
from assignment.kinds.regions.model import RegionsModel
from assignment.kinds.regions.results import Objects
from assignment.tables import Table, ragged


@dataclass(frozen=True)
class RegionsTask(FieldTask):
    """A value is a list of marks, each of them a row as `marks.py` lays it out."""

    n_labels: int
    axes: int  # 1 for spans, and 2 for boxes
    #: A mark is right if it has a true object's label, and this intersection over union with it.
    least_overlap: float
    may_overlap: bool = True

    beliefs = Objects

    @property
    def model(self) -> type[RegionsModel]:
        return RegionsModel

    @property
    def edging(self) -> type[Ends | Corners]:
        return Ends if self.axes == 1 else Corners

    def candidates(self, answers: Answers) -> Candidates:
        least = priors.SPANS_JOIN if self.axes == 1 else priors.BOXES_JOIN
        return Candidates.of(answers, self.axes, least)

    def table(self, values: Sequence[Any]) -> Table:
        items = np.array([mark for value in values for mark in value], float)
        return ragged(items.reshape(-1, 2 * self.axes + 3), [len(value) for value in values])

    def right(self, ours: Marks, true: Marks) -> Ints:
        """Return the marks that are right. Each true object makes one so, at most."""
        labels = max(self.n_labels, true.label.max(initial=0) + 1)
        groups = [each.row * labels + each.label for each in (ours, true)]
        return matching(ours.edges, groups[0], true.edges, groups[1], self.least_overlap)[0]

    def marks(self, given: Table, truth: Table) -> Floats:
        """Return (n,) each value's own F-score. Nothing, where there is nothing, earns 1."""
        earned, possible = self.audited_parts(given, truth)
        return np.where(possible > 0, earned / possible.clip(1), 1.0)

    # Agreement

    def levels(self, given: Table) -> list[Level]:
        """Return the levels of values that all answer one question."""
        each = np.arange(len(given))
        coded = Answers(0 * each, each, each, n_questions=1, n_workers=len(given))
        return self.levels_of(self.answers(coded, given))

    def levels_of(self, answers: Answers) -> list[Level]:
        """Each candidate is a dimension, and at the first level so is each way of marking it."""
        found = self.candidates(answers.replace(known=np.full(answers.n_questions, -1)))
        ends = found.marks.edges.T if self.least_overlap == 1 else ()
        _, exactly = distinct(found.of_mark, found.marks.label, *ends)

        def points(dimension: Ints) -> sparse.csr_array:
            cells = np.ones(len(dimension)), (found.marks.row, dimension)
            return sparse.csr_array(cells, (len(answers), dimension.max(initial=0) + 1))

        return [Level("objects", points(exactly)), Level("places", points(found.of_mark))]

    # Confidence

    def tempered(self, confidence: Floats, design_effect: Floats) -> Floats:
        """The model has already discounted the evidence on each object."""
        return confidence.copy()

    def with_confidence(self, beliefs: Objects, confidence: Floats) -> Objects:
        """A question's objects lose the same share of their confidence as it does, or of doubt."""
        before = beliefs.confidence
        kept = np.minimum(confidence / before.clip(1e-12), 1)
        lifted = ((confidence - before) / (1 - before).clip(1e-12)).clip(0)

        def rescaled(table: Table) -> Marks:
            marks = Marks.of(table, self.axes)
            chance = marks.confidence * kept[marks.row]
            return marks._replace(confidence=chance + (1 - chance) * lifted[marks.row])

        n, candidates = len(beliefs), rescaled(beliefs.label)
        return replace(
            beliefs,
            label=candidates.table(n),
            probability=ragged(candidates.confidence, np.bincount(candidates.row, minlength=n)),
            result=rescaled(beliefs.result).table(n),
            confidence=confidence,
        )

    # The F-score, which counts all the questions' objects together

    def score(self, beliefs: Beliefs, truth: Table) -> float | None:
        earned, possible = (each.sum() for each in self.audited_parts(beliefs.result, truth))
        return float(earned / possible) if possible else 1.0

    def expected(self, results: Table, beliefs: Any, answers: Answers) -> float | None:
        has_result = self.decided_by(beliefs, answers) != NOBODY
        if not has_result.any():
            return None
        marks = Marks.of(results[has_result], self.axes)
        if not len(marks.row):
            return float(beliefs.confidence[has_result].mean())
        possible = len(marks.row) + beliefs.objects[has_result].sum()
        return min(float(2 * marks.confidence.sum() / possible), 1)

    def audited_parts(self, results: Table, truth: Table) -> tuple[Floats, Floats]:
        ours, true = Marks.of(results, self.axes), Marks.of(truth, self.axes)
        rows = ours.row[self.right(ours, true)], ours.row, true.row
        right, found, real = (np.bincount(each, minlength=len(results)) for each in rows)
        return 2.0 * right, 1.0 * (found + real)
