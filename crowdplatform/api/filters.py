"""The filters that the list of results and the downloads share."""

from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from numpy.typing import NDArray
from rest_framework import serializers

from assignment.content import DECIDERS
from crowdplatform.api.fields import Choice, Name, Share, Text
from crowdplatform.api.values import FieldQuery
from crowdplatform.projects.models import Field, Project, Question
from crowdplatform.results.filtering import matching, of_questions
from crowdplatform.results.reading import Results
from crowdplatform.search import finding

_OF_RESULTS = ("label", "min_confidence", "max_confidence", "decided_by", "disputed")
_OF_QUESTIONS = ("question", "role", "settled", "q")
FILTERS = {*_OF_RESULTS, *_OF_QUESTIONS}


class ArmQuery(serializers.Serializer):
    arm = Text(required=False, help_text="A policy in `compare`: only what its arm has seen.")


class Filters(FieldQuery, ArmQuery):
    """The filters apply to `field`."""

    question = Name(required=False, help_text="Its id.")
    q = Text(required=False, max_length=finding.LONGEST, help_text=finding.ABOUT)
    role = Choice(Question.Role.values, required=False)
    settled = serializers.BooleanField(required=False)
    label = Text(required=False, help_text="A value. A label takes in those below it.")  # type: ignore[assignment]
    min_confidence = Share(required=False)
    max_confidence = Share(required=False)
    decided_by = Choice(DECIDERS[1:], required=False)
    disputed = serializers.BooleanField(required=False, help_text="By content, against the crowd.")


def selected(project: Project, field: Field, query: dict[str, Any]) -> NDArray:
    """Return the numbers of the questions that pass every filter in the query, in order."""
    matches = of_questions(project, **{name: query[name] for name in query.keys() & _OF_QUESTIONS})
    if wanted := {name: query[name] for name in _OF_RESULTS if name in query}:
        matches &= _matching(project, field, wanted)
    return np.flatnonzero(matches)


def _matching(project: Project, field: Field, wanted: dict[str, Any]) -> NDArray:
    if field not in project.fitted_fields:
        raise ValidationError({"field": f"“{field}” has no results."})
    if label := wanted.pop("label", ""):
        try:
            wanted["value"] = field.type.read_filter(label)
        except ValidationError as error:
            raise ValidationError({"label": error}) from None
    return matching(Results(project, field), **wanted)
