"""Checking values against their question, for the kinds whose values point at what it shows."""

from collections.abc import Collection, Mapping

from django.core.exceptions import ValidationError

from assignment.kinds.field import Cell
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Field, Project, Question
from crowdplatform.projects.questions import pictures

#: By column.
Cells = Mapping[str, Cell]


def fields(project: Project) -> list[Field]:
    return [field for field in project.fields.values() if field.type.reads_question]


def cells(project: Project, questions: Collection[Question]) -> list[Cells]:
    """Return what each question has in the columns that values point at.

    An upload has no text, since its name is not for workers.
    """
    columns = {column for field in fields(project) for column in field.type.columns()}
    return [
        {
            name: Cell("" if name in q.media else str(q.data.get(name, "")), sizes.get(name))
            for name in columns
        }
        for q, sizes in zip(questions, pictures.sizes_in(questions, columns), strict=True)
    ]


def load(project: Project, by: str, keys: Collection[int]) -> Mapping[int, Cells]:
    """Return questions' cells by `pk` or `number`. Most projects need none loaded."""
    if not fields(project):
        return {}
    questions = list(Question.objects.filter(project=project, **{f"{by}__in": keys}))
    return dict(zip((getattr(q, by) for q in questions), cells(project, questions), strict=True))


def check(project: Project, question: Question, stored: Values) -> None:
    """Refuse, under its field's key, a value that this question cannot have."""
    check_cells(project, cells(project, [question])[0], stored)


def check_cells(project: Project, shown: Cells, stored: Values) -> None:
    for field in fields(project):
        if field.key in stored:
            try:
                field.type.check_against(stored[field.key], shown)
            except ValidationError as error:
                raise ValidationError({field.key: error}) from None


def anchored(project: Project, shown: Cells, stored: Values) -> Values:
    """Return checked values as they are stored, with what the model needs of their question."""
    kinds = {field.key: field.type for field in fields(project)}
    return {key: kinds[key].anchored(x, shown) if key in kinds else x for key, x in stored.items()}


def check_answers_can_stay(project: Project, changed: Collection[str]) -> None:
    """Refuse to keep a question's answers through a change to a column that they point at."""
    for field in fields(project):
        for column in field.type.columns().keys() & changed:
            raise ValidationError(
                f"The values of “{field}” point at places in “{column}”, so they cannot be kept "
                "when it changes. Discard the question's answers instead."
            )
