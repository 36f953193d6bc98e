"""The qualification quiz: unpaid gold questions, and one try."""

from collections.abc import Mapping
from statistics import fmean

from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Project, Question


def passes(project: Project, asked: list[Question], given: Mapping[int, Values | None]) -> bool:
    """Whether the values `given`, by question number, pass the quiz.

    A question earns the mean mark of its gold fields. A skip or a blank is wrong. A question that
    has lost its known values since the quiz was drawn is not marked.
    """
    by_field = (
        values.marks(project, given.get(question.number) or {}, question.gold or question.known)
        for question in asked
        if question.known
    )
    marks = [fmean(each) for each in by_field if each]
    return not marks or fmean(marks) >= project.quiz_pass_mark - 1e-9
