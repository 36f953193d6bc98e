"""A whole answer's values: reading them, and checking them against the project's fields.

Errors are `ValidationError`s by field key.
"""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from assignment.kinds.kind import Stored
from crowdplatform.projects.models import Field, Hit, Project

Values = dict[str, Stored]


def clean(project: Project, public: Mapping[str, Any]) -> Values:
    """Return the stored form of public values. Null and blank text count as no value."""
    stored, errors = {}, {}
    for key, value in public.items():
        try:
            field = field_named(project, key)
            if value is not None and not (isinstance(value, str) and not value.strip()):
                stored[key] = field.type.clean(value)
        except ValidationError as error:
            errors[key] = error
    if errors:
        raise ValidationError(errors)
    return stored


def public(project: Project, stored: Values | None) -> dict[str, Any]:
    """Return every field's value in public form, with None for a field that has none."""
    stored = stored or {}
    return {
        key: field.type.public(stored[key]) if key in stored else None
        for key, field in project.fields.items()
    }


def in_words(project: Project, stored: Values) -> str:
    """Return the values as a line of the project's log gives them."""
    return "; ".join(
        f"{'' if len(project.fields) == 1 else f'{field}: '}“{field.type.text(stored[key])}”"
        for key, field in project.fields.items()
        if key in stored
    )


def field_named(project: Project, key: str) -> Field:
    if key not in project.fields:
        raise ValidationError(f"There is no such field. Choose from {', '.join(project.fields)}.")
    return project.fields[key]


def is_asked(project: Project, field: Field, stored: Values) -> bool:
    """Whether the field's condition, if it has one, holds for these values of the others."""
    if not (condition := field.shown_if):
        return True
    earlier = project.fields[condition["field"]]
    if earlier.key not in stored:
        return False
    return bool(earlier.type.matches(earlier.table([stored[earlier.key]]), condition["value"])[0])


def missing(project: Project, stored: Values) -> list[Field]:
    """Return the required fields that are asked and have no value."""
    return [
        field
        for key, field in project.fields.items()
        if field.required and key not in stored and is_asked(project, field, stored)
    ]


def ruled_out(project: Project, stored: Values) -> set[str]:
    """Return the keys of the fields that are certainly not asked, given these values.

    A field is not among them merely because the field that it depends on has no value.
    """
    keys: set[str] = set()
    for key, field in project.fields.items():
        if field.shown_if:
            parent = field.shown_if["field"]
            if parent in keys or (parent in stored and not is_asked(project, field, stored)):
                keys.add(key)
    return keys


def applicable(project: Project, stored: Values) -> Values:
    """Return the values without those of fields that the other values rule out."""
    dropped = ruled_out(project, stored)
    return {key: value for key, value in stored.items() if key not in dropped}


def merged(project: Project, before: Values, given: Values, *, replace: bool = False) -> Values:
    """Return the requester's earlier values with the `given` ones added, or put in their place.

    An earlier value goes if its field is no longer asked. A new value for such a field is refused.
    """
    kept = applicable(project, given if replace else before | given)
    for key, value in given.items():
        if key not in kept and (before.get(key) != value or not kept):
            field = project.fields[key]
            reason = f"“{field}” is asked only {condition_in_words(project, field)}."
            raise ValidationError({key: reason})
    return kept


def recheck(project: Project, stored: Values) -> None:
    """Refuse values that no longer fit their fields.

    Call it under the lock, because a label may have been deleted since the values were cleaned.
    """
    for key, value in stored.items():
        try:
            field_named(project, key).type.recheck(value)
        except ValidationError as error:
            raise ValidationError({key: error}) from None


def check_answer(project: Project, stored: Values, hit: Hit) -> None:
    """Refuse an incomplete answer, or one to a field that its other values rule out.

    A field that was added or changed since the HIT was handed out may be left blank. So may one
    that gets no result, in an audit.
    """
    recheck(project, stored)
    is_audit = hit.kind == Hit.Kind.AUDIT
    errors = {
        field.key: _("“%(field)s” needs an answer.") % {"field": field}
        for field in missing(project, stored)
        if field.asked_since <= hit.created_at and (field.type.is_inferred or not is_audit)
    }
    for key in stored:
        field = project.fields[key]
        if field.asked_since <= hit.created_at and not is_asked(project, field, stored):
            names = {"field": field, "condition": condition_in_words(project, field)}
            errors[key] = _("“%(field)s” is asked only %(condition)s.") % names
    if errors:
        raise ValidationError(errors)


def condition_in_words(project: Project, field: Field) -> str:
    earlier = project.fields[field.shown_if["field"]]
    value = earlier.type.text(field.shown_if["value"])
    return _("where “%(field)s” is “%(value)s”") % {"field": earlier, "value": value}


def mark(field: Field, given: Stored | None, right: Stored) -> float:
    """Return the mark that a value earns against the right one, from 0 to 1. A blank earns 0."""
    if given is None:
        return 0
    return float(field.task.marks(field.table([given]), field.table([right]))[0])


def is_right(project: Project, given: Values, known: Values) -> bool:
    """Whether every known field earns a full mark."""
    return all(each == 1 for each in marks(project, given, known))


def marks(project: Project, given: Values, known: Values) -> list[float]:
    """Return the mark of each known field.

    A conditional field is passed over where nobody knows that it should have been asked, and the
    worker's own answer ruled it out.
    """
    applies = applicable(project, given | known)
    return [
        mark(project.fields[key], given.get(key), known[key]) for key in known if key in applies
    ]
