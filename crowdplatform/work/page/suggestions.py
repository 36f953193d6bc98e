"""Showing workers what a model predicts.

An answer that was given with a suggestion in view is not independent of the model. So only a
question's first worker gets one, and their answer then stands in for the prediction (see
`results.field_evidence`): the model's opinion enters a result once.
"""

import random
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import F
from django.utils.translation import gettext as _

from crowdplatform.projects.fields import sides
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Answer, Field, Hit, Project, Question, Worker
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.work.page import drawings
from crowdplatform.work.page.controls import Control

#: These go without, so that the model is still measured against people who have not seen it.
BLIND_SHARE = 0.2
#: Public values by field key.
Suggestion = dict[str, Any]


def choose(ledger: Ledger, numbers: list[int]) -> dict[str, Suggestion] | None:
    """Return a new HIT's suggestions, under the lock. Of several models, the surest one speaks."""
    project = ledger.project
    if not project.show_suggestions:
        return None
    questions = Question.objects.filter(project=project, number__in=numbers)
    predictions = Answer.objects.to(project, questions).filter(
        worker__kind=Worker.Kind.MODEL, worker__left_out=False
    )
    surest_last = predictions.order_by(F("confidence").asc(nulls_first=True), "pk")
    predicted = dict(surest_last.values_list("question__number", "values"))

    counts = dict(questions.undecided().values_list("number", "answer_count"))
    first = [n for n, count in counts.items() if n in predicted and not count + ledger.held(n)]
    shown = [number for number in first if random.random() >= BLIND_SHARE]
    # Gold gets one as often as the questions around it, or it would stand out.
    share = len(shown) / max(len(counts), 1)
    shown += [n for n in predicted.keys() - counts.keys() if random.random() < share]
    return {str(number): _public(project, predicted[number]) for number in shown} or None


def as_shown(hit: Hit, number: int) -> Suggestion:
    """Return a question's suggestion, if any, with compared columns as the HIT shows them."""
    fields = hit.project.fields
    suggestion = {
        key: value for key, value in (hit.suggestion(number) or {}).items() if key in fields
    }
    if not (suggestion and hit.is_swapped(number)):
        return suggestion
    for key, value in suggestion.items():
        if (kind := fields[key].type).sides():
            suggestion[key] = kind.public(kind.unswapped(kind.clean(value)))
    twins = sides.twins(hit.project)
    return {key: suggestion[own] for key in fields if (own := twins.get(key, key)) in suggestion}


def in_words(hit: Hit) -> dict[str, list[tuple[str, str, Control | None]]]:
    """Return each field's title, its suggested value and any marks to take, by question key."""
    fields = hit.project.fields
    return {
        key: [
            (fields[name].title if len(fields) > 1 else "", *_offered(hit, fields[name], value))
            for name, value in as_shown(hit, number).items()
        ]
        for key, number in (hit.asked.items() if hit.suggestions else ())
    }


def _public(project: Project, stored: Values) -> Suggestion:
    inferred = (field for field in project.fitted_fields if field.key in stored)
    return {field.key: field.type.public(stored[field.key]) for field in inferred}


def _offered(hit: Hit, field: Field, value: Any) -> tuple[str, Control | None]:
    if not drawings.is_drawn(field):
        return _words(field, value), None
    try:
        stored = field.type.clean(value)
    except ValidationError:  # One of its labels has gone since the HIT was handed out.
        return "…", None
    control = Control(hit.project, field, "").show(stored) if stored else None
    return field.type.text(stored), control


def _words(field: Field, value: Any) -> str:
    if field.type.is_list:
        return ", ".join(value) or _("None")
    return _("Tie") if field.type.sides() and value == "tie" else str(value)
