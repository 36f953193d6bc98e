"""Marking an arm's results on the project's audit, as they are and as they were on the way."""

import copy
from typing import TypedDict

import numpy as np

from assignment.quality import paired
from assignment.quality.sampling import OUTSIDE
from crowdplatform.projects.models import Project
from crowdplatform.results.quality import measuring
from crowdplatform.results.refit.fitting import Fitted, fit_fields

#: A curve has this many points. Each is a fit of the answers that the arm had bought by then.
POINTS = 6


class Point(TypedDict):
    answers: int
    #: For each audited question, as in `paired.Marked`.
    side: list[int]
    mark: list[float]


class Scores(TypedDict):
    """One field's part of `Snapshot.scores`."""

    #: The audited questions' numbers, and then for each its part of a `paired.Sample`.
    questions: list[int]
    strata: list[int]
    weight: list[float]
    points: list[Point]


def scores(view: Project, fitted: dict[str, Fitted]) -> dict[str, Scores]:
    """Return the scores of each audited field, by key. `fitted` is of all the arm's answers."""
    markers = {
        key: marker
        for key, each in fitted.items()
        if each.unaided and (marker := _Marker(view, each.unaided)).questions
    }
    points: dict[str, list[Point]] = {key: [] for key in markers}
    steps = {view.last_answer * (step + 1) // POINTS for step in range(POINTS)}
    for answers in sorted(steps) if markers else ():
        earlier = copy.copy(view)
        earlier.last_answer = answers
        then = fitted if answers == view.last_answer else fit_fields(earlier)
        for key, marker in markers.items():
            if not (crowd := then[key].unaided):  # The audit was discarded meanwhile.
                return {}
            points[key].append(marker.point(answers, crowd))
    return {key: marker.scores(points[key]) for key, marker in markers.items()}


class _Marker:
    """It holds one field's audited values. Questions that rule the field out are not marked."""

    def __init__(self, view: Project, crowd: measuring.Unaided) -> None:
        self._field, strata = crowd.told.field, crowd.strata
        given, not_asked = measuring.true_values(view, self._field, strata != OUTSIDE)
        self.questions = sorted(given)
        self._truth = self._field.table([given[number] for number in self.questions])
        self._strata = strata[self.questions]
        audited = np.bincount(strata[[*given, *not_asked]])
        self._weight = np.bincount(strata[strata != OUTSIDE])[self._strata] / audited[self._strata]

    def point(self, answers: int, crowd: measuring.Unaided) -> Point:
        task, told = self._field.task, crowd.told.select(np.array(self.questions))
        result = task.audited_results(told.result, told.has_result)
        truth = task.audited_truth(told.result, self._truth)
        side, mark = paired.marked(task.audited_task.scoring, result, truth, told.has_result)
        return Point(answers=answers, side=side.tolist(), mark=mark.tolist())

    def scores(self, points: list[Point]) -> Scores:
        strata, weight = self._strata.tolist(), self._weight.tolist()
        return Scores(questions=self.questions, strata=strata, weight=weight, points=points)
