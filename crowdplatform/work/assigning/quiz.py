"""The qualification quiz: unpaid gold questions, and one try."""

from collections.abc import Mapping
from statistics import fmean

from crowdplatform.projects.fields.values import Values, mark
from crowdplatform.projects.models import Project, Question


def passes(project: Project, asked: list[Question], given: Mapping[int, Values | None]) -> bool:
    """`given` goes by question number. A question earns the mean mark of its known fields.

    A skip or a blank is wrong. A question that has lost its known values since the quiz was drawn
    is not marked.
    """
    marks = [
        fmean(
            mark(project.fields[key], (given.get(question.number) or {}).get(key), right)
            for key, right in question.known.items()
        )
        for question in asked
        if question.known
    ]
    return not marks or fmean(marks) >= project.quiz_pass_mark - 1e-9
