"""Stored values, checked against their fields. Each check yields what it finds broken."""

import json
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Min, Q, QuerySet, TextField
from django.db.models.functions import Cast

from crowdplatform.projects.fields.values import applicable
from crowdplatform.projects.models import Answer, Field, Project, Question
from crowdplatform.projects.questions import decisions


def conditions_follow_their_fields(project: Project) -> Iterator[str]:
    earlier: dict[str, Field] = {}
    for key, field in project.fields.items():
        if condition := field.shown_if:
            deciding = earlier.get(condition["field"])
            if not deciding or not _takes(deciding, condition["value"]):
                yield f"The field “{field}” is asked on a condition that cannot be met."
        earlier[key] = field


def values_fit_their_fields(project: Project) -> Iterator[str]:
    sources: list[tuple[str, QuerySet, str]] = [
        ("An answer to", Answer.objects.of(project), "values"),
        ("An earlier answer to", project.earlier_answers.all(), "values"),
        ("The audit of", project.audit_labels.filter(values__isnull=False), "values"),
        ("The guarantee's label of", project.guarantee_labels.all(), "values"),
        ("The requester's decision on", Question.objects.of(project).exclude(known=None), "known"),
    ]
    for subject, rows, column in sources:
        name = "name" if rows.model is Question else "question__name"
        # Most answers are alike, so each distinct one is read once.
        distinct = rows.values_list(Cast(column, TextField())).annotate(example=Min("pk"))
        for text, example in distinct.iterator():
            for fault in _faults(project, json.loads(text)):
                question = rows.values_list(name, flat=True).get(pk=example)
                yield f"{subject} “{question}” {fault}."


def decisions_go_by_field(project: Project) -> Iterator[str]:
    """Check that each question's known values agree with its role and its fields.

    A question is open just while a required field is unknown, and a field that is ruled out has no
    known value.
    """
    plain = Q(known__isnull=True, decisions__isnull=True)
    for question in Question.objects.of(project).exclude(plain).defer("data", "media").iterator():
        known = question.known or {}
        if any(_faults(project, known)):
            continue  # `values_fit_their_fields` tells of it.
        if known.keys() != (question.decisions or {}).keys():
            yield f"The known values of “{question}” and its decisions are of different fields."
        elif applicable(project, known) != known:
            yield f"Question “{question}” has a known value for a field that is not asked of it."
        elif (due := decisions.standing(project, question)) != (question.role, question.is_open):
            state = "need" if due[1] else "do not need"
            yield f"Question “{question}” should be {due[0]}, with fields that {state} answers."


def _faults(project: Project, values: Any) -> Iterator[str]:
    if not isinstance(values, dict):
        yield "has no values by field"
        return
    for key, value in values.items():
        if key not in project.fields:
            yield f"has a value for “{key}”, which is no field"
        elif not _takes(project.fields[key], value):
            yield f"has {json.dumps(value)[:80]}, which “{project.fields[key]}” does not take"


def _takes(field: Field, stored: Any) -> bool:
    try:
        field.type.recheck(stored)
        field.type.text(stored)
    except (ValidationError, LookupError, TypeError, ValueError):
        return False
    return True


CHECKS = [conditions_follow_their_fields, values_fit_their_fields, decisions_go_by_field]
