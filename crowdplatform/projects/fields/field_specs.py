"""Making a field from its settings, and checking it.

A spec is a mapping with `key`, `kind`, any of `SETTINGS`, the kind's own options, and `labels`
(a sequence of `NewLabel`s) for a kind that has them. `target_label` is a label's name, and
`shown_if` is `{"field": key, "value": a public value}`.
"""

import math
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError

from assignment import METHODS, METRICS
from assignment.kinds import KINDS
from assignment.metrics import METRIC_TYPES
from crowdplatform.projects.fields import options
from crowdplatform.projects.models import Field, Project
from crowdplatform.projects.questions import content
from taxonomy import building

#: Only a kind that `has_metric` may set these.
METRIC_SETTINGS = ("metric", "target_label", "f_alpha", "sigma", "beta", "method")
SETTINGS = ("title", "required", "weight", "shown_if", "side", *METRIC_SETTINGS)


def build(project: Project, spec: Mapping[str, Any], earlier: Mapping[str, Field]) -> Field:
    """Return a checked field to stand after the `earlier` ones. Only its labels are saved yet."""
    settings = dict(spec)
    key, kind = settings.pop("key", ""), settings.pop("kind", "choice")
    labels = settings.pop("labels", None)
    if kind not in KINDS:
        raise ValidationError({"kind": f"Choose from {', '.join(KINDS)}."})
    if key.casefold() in map(str.casefold, earlier):
        raise ValidationError({"key": f"There is already a field “{key}”."})
    if KINDS[kind].has_labels == (labels is None):
        reason = "needs labels" if labels is None else "has no labels"
        raise ValidationError({"labels": f"A field of the kind “{kind}” {reason}."})
    field = Field(project=project, key=key, kind=kind)
    field.position = max((other.position + 1 for other in earlier.values()), default=0)
    if labels is not None:
        field.taxonomy = building.create(labels)
    initial = {name: option.initial for name, option in KINDS[kind].options.items()}
    apply(field, initial | settings, earlier)
    return field


def apply(field: Field, settings: Mapping[str, Any], earlier: Mapping[str, Field]) -> None:
    """Change a field's settings and check them. Each refusal is filed under its setting's name."""
    for name, value in settings.items():
        try:
            _set(field, name, value, earlier)
        except ValidationError as error:
            raise ValidationError({name: error.messages}) from None
    check(field)


def spec_of(project: Project, field: Field) -> dict[str, Any]:
    """Return the spec that `build` would make this field from, without the labels."""
    spec: dict[str, Any] = {"key": field.key, "kind": field.kind, "title": field.title}
    spec |= {"required": field.required, "weight": field.weight, "shown_if": None}
    if condition := field.shown_if:
        value = project.fields[condition["field"]].type.public(condition["value"])
        spec["shown_if"] = condition | {"value": value}
    if field.side or content.compared(project):
        spec["side"] = field.side
    if field.type.has_metric:
        target = field.target_label_id and field.labels.shown(field.target_label_id)
        own = {name: getattr(field, name) for name in METRIC_SETTINGS if name != "target_label"}
        spec |= own | {"target_label": target}
    return spec | field.options


def for_workers(project: Project, field: Field) -> dict[str, Any]:
    """Return the part of the spec that tells a worker how to answer."""
    private = {"weight", *METRIC_SETTINGS}
    private |= {name for name, option in field.type.options.items() if option.is_private}
    return {name: value for name, value in spec_of(project, field).items() if name not in private}


def can_decide(field: Field) -> bool:
    """Whether a later field may depend on it."""
    # A worker's "A" is not always the first column, so a condition on it would mean nothing.
    return field.type.is_inferred and not field.type.sides()


def check(field: Field) -> None:
    field.clean_fields(exclude=["project", "taxonomy", "target_label"])
    errors = {}
    for name, choices in (("metric", METRICS), ("method", METHODS)):
        if (chosen := getattr(field, name)) not in choices:
            errors[name] = f"There is no {name} “{chosen}”. Choose from {', '.join(choices)}."
    for name in ("weight", "f_alpha", "sigma", "beta"):
        if math.isnan(getattr(field, name)):  # It slips past every range check.
            errors[name] = "Enter a number."
    metric = METRIC_TYPES.get(field.metric)
    if metric and metric.needs_target and field.target_label_id is None:
        reason = f"{metric.title} needs a target label: the one that you are looking for."
        errors["target_label"] = reason
    if errors := errors or field.type.option_faults():
        raise ValidationError(errors)


def _set(field: Field, name: str, value: Any, earlier: Mapping[str, Field]) -> None:
    if name in field.type.options:
        cleaned = options.form_field(field.type.options[name]).clean(value)
        field.options = field.options | {name: cleaned}
    elif name not in SETTINGS:
        raise ValidationError(f"A field of the kind “{field.kind}” has no such setting.")
    elif name in METRIC_SETTINGS and not field.type.has_metric:
        # A reply that is sent back has the defaults.
        if (value or None) != Field._meta.get_field(name).get_default():  # type: ignore[union-attr]
            raise ValidationError(f"A field of the kind “{field.kind}” has no such setting.")
    elif name == "target_label":
        field.target_label_id = field.type.find_label(value) if value else None
    elif name == "side":
        field.side = value or ""
    elif name == "shown_if":
        field.shown_if = _condition(value, earlier) if value else None
    else:
        setattr(field, name, value)


def _condition(given: Mapping[str, Any], earlier: Mapping[str, Field]) -> dict[str, Any]:
    other = earlier.get(given["field"])
    if other is None or not can_decide(other):
        raise ValidationError("It must name an earlier field of labels or ratings.")
    return {"field": other.key, "value": other.type.clean(given["value"])}
