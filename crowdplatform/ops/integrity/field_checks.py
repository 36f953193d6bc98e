"""Stored values, checked against their fields. Each check yields what it finds broken."""

import json
from collections.abc import Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Min, QuerySet, TextField
from django.db.models.functions import Cast

from crowdplatform.projects.models import Answer, Field, Project, Question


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
        ("The audit of", project.audit_labels.filter(values__isnull=False), "values"),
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


CHECKS = [conditions_follow_their_fields, values_fit_their_fields]
