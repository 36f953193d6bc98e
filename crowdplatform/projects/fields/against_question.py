"""Checking values against their question, for the kinds whose values point at what it shows."""

from collections.abc import Collection, Mapping

from django.core.exceptions import ValidationError

from assignment.kinds.field import Cell
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Field, Project, Question


def fields(project: Project) -> list[Field]:
    return [field for field in project.fields.values() if field.type.reads_question]


def cells(question: Question) -> dict[str, Cell]:
    return {name: Cell(str(text)) for name, text in question.data.items()}


def check(project: Project, question: Question, stored: Values) -> None:
    """Refuse, under its field's key, a value that this question cannot have."""
    for field in fields(project):
        if field.key in stored:
            try:
                field.type.check_against(stored[field.key], cells(question))
            except ValidationError as error:
                raise ValidationError({field.key: error}) from None


def load(project: Project, by: str, keys: Collection[int]) -> Mapping[int, Question]:
    """Return questions by `pk` or `number`, to check against. Most projects need none loaded."""
    if not fields(project):
        return {}
    questions = Question.objects.filter(project=project, **{f"{by}__in": keys})
    return {getattr(question, by): question for question in questions}


def check_answers_can_stay(project: Project, changed: Collection[str]) -> None:
    """Refuse to keep a question's answers through a change to a column that they point at."""
    for field in fields(project):
        for column in field.type.columns().keys() & changed:
            raise ValidationError(
                f"The values of “{field}” point at places in “{column}”, so they cannot be kept "
                "when it changes. Discard the question's answers instead."
            )
