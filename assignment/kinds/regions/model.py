"""Merging workers' regions by a vote."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Floats, places_in_groups, sum_by
from assignment.beliefs import Beliefs
from assignment.kinds.regions.geometry import matching
from assignment.kinds.regions.marks import Marks
from assignment.model import Model
from assignment.tables import ragged


@dataclass(frozen=True, eq=False)
class RegionsModel(Model):
    @classmethod
    def fit(cls, task: Any, answers: Answers) -> Self:
        return cls(task, np.full(answers.n_workers + 1, np.nan))

    def infer(self, answers: Answers) -> Beliefs:
        n, marks = answers.n_questions, Marks.of(answers.given, self.task.axes)
        turn, question = places_in_groups(answers.question)[marks.row], answers.question[marks.row]
        group, first = question * self.task.n_labels + marks.label, np.arange(len(turn))
        for now in range(1, turn.max(initial=0) + 1):
            new = np.flatnonzero(turn == now)
            old = np.flatnonzero((turn < now) & (first == np.arange(len(turn))))
            ours, theirs = matching(
                marks.edges[new], group[new], marks.edges[old], group[old], self.task.least_overlap
            )
            first[new[ours]] = old[theirs]
        first, votes = np.unique(first, return_counts=True)
        count = np.bincount(answers.question, minlength=n)
        objects = marks.take(first)._replace(row=question[first])
        objects = objects._replace(confidence=(votes + 0.5) / (count[objects.row] + 1))
        objects = objects.take(np.argsort(objects.row, kind="stable"))
        result = objects.take(np.flatnonzero(objects.confidence >= 0.5)).table(n)
        result[answers.is_known] = answers.known_values
        sizes, p = np.bincount(objects.row, minlength=n), objects.confidence
        sure = (sum_by(objects.row, np.maximum(p, 1 - p), n) + count / (count + 0.5)) / (sizes + 1)
        confidence = np.where(answers.is_known, 1, sure)
        return Beliefs(objects.table(n), ragged(p, sizes), result, confidence)

    def loss(self, beliefs: Beliefs) -> Floats:
        return 1 - beliefs.confidence

    def gain(self, beliefs: Beliefs, worker: int) -> Floats:
        return self.loss(beliefs) / 2
