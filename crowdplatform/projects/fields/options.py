"""A kind's options as form fields, which check them for the admin and the API alike."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from assignment.kinds.field import Option

_LONGEST_COLUMN = 500


class Column(forms.CharField):
    """The name of one of the questions' columns."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(max_length=_LONGEST_COLUMN, **settings)


class ColumnPair(forms.Field):
    """The names of two columns."""

    def to_python(self, value: Any) -> list[str] | None:
        if value in self.empty_values or value == ["", ""]:
            return None
        is_pair = isinstance(value, list | tuple) and len(value) == 2
        if not (is_pair and all(isinstance(name, str) and name.strip() for name in value)):
            raise ValidationError("Name two columns.")
        first, second = map(Column().clean, value)
        if first == second:
            raise ValidationError("Name two different columns.")
        return [first, second]


def form_field(option: Option) -> forms.Field:
    common: dict[str, Any] = {"label": option.title, "help_text": option.help}
    common |= {"initial": option.initial, "required": option.is_required}
    common["required"] &= option.type != "switch"  # A switch that is off is sent as nothing.
    bounds: dict[str, Any] = {"min_value": option.least, "max_value": option.most}
    match option.type:
        case "number":
            return forms.FloatField(**common, **bounds)
        case "integer":
            return forms.IntegerField(**common, **bounds)
        case "text":
            return forms.CharField(**common, max_length=bounds["max_value"])
        case "switch":
            return forms.BooleanField(**common)
        case "column":
            return Column(**common)
        case "columns":
            return ColumnPair(**common)
