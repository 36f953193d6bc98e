"""Values as scripts really send them."""

import difflib
import json
import math
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache
from typing import Any, NoReturn

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from assignment import InputError
from crowdplatform.exchange.readers.tables.cells import clean
from taxonomy.labelset import LabelSet

MAX_ROWS = 10_000


class Body(serializers.Serializer):
    def to_internal_value(self, data: Any) -> Any:
        """Refuse a misspelt field. Other strangers pass, so a reply can be edited and sent back."""
        if isinstance(data, Mapping):
            missing = tuple(name for name in self.fields if name not in data)
            for name in data.keys() - self.fields.keys():
                if meant := _meant(name[:50].lower(), missing):
                    raise serializers.ValidationError({name: [f"Did you mean “{meant}”?"]})
        return super().to_internal_value(data)


@lru_cache(maxsize=1000)  # Each of 10,000 rows may have the same strangers.
def _meant(name: str, names: tuple[str, ...]) -> str | None:
    return next(iter(difflib.get_close_matches(name, names, 1, cutoff=0.8)), None)


class Rows(serializers.ListSerializer):
    """A long list. It stops at its first faulty row, since suggesting a label is slow."""

    #: What to do with a list that is too long.
    advice = "or a file to `imports/`"

    def to_internal_value(self, data: Any) -> list[Any]:
        if not isinstance(data, list):
            raise serializers.ValidationError({"non_field_errors": ["Send a list."]})
        if len(data) > MAX_ROWS:
            reason = f"Send at most {MAX_ROWS:,} at a time, {self.advice}."
            raise serializers.ValidationError({"non_field_errors": [reason]})
        rows = []
        for index, row in enumerate(data):
            try:
                rows.append(self.run_child_validation(row))
            except serializers.ValidationError as error:
                raise serializers.ValidationError({str(index): error.detail}) from error
        return rows


class Text(serializers.CharField):
    """A name or an id. A number or a truth value counts as the text that spells it."""

    def to_internal_value(self, data: Any) -> str:
        return super().to_internal_value(json.dumps(data) if isinstance(data, bool) else data)


class Name(Text):
    """A question's id or a worker's name, spelt as the import of a file would."""

    def to_internal_value(self, data: Any) -> str:
        return clean(super().to_internal_value(data))


@extend_schema_field({"type": "string", "description": "A label's name, or its path."})
class LabelName(Text):
    """A label of the field that the route is about: its name or path outside, and its id inside."""

    def to_internal_value(self, data: Any) -> Any:
        return label_id(self, super().to_internal_value(data))

    def run_validation(self, data: Any = serializers.empty) -> Any:
        # A blank label is no label.
        return super().run_validation(None if isinstance(data, str) and not data.strip() else data)

    def to_representation(self, pk: Any) -> str:
        return _labels(self).shown(pk)


def label_id(part: serializers.Field, name: str) -> int:
    try:
        return _labels(part).find_id(name)
    except InputError as error:
        raise serializers.ValidationError(str(error)) from error


def _labels(part: serializers.Field) -> LabelSet:
    field = part.context["route"].field
    if not field.type.has_labels:
        raise serializers.ValidationError(f"“{field}” has no labels.")
    return field.labels


class Choice(serializers.ChoiceField):
    default_error_messages = {"invalid_choice": "There is no “{input}”. Choose from {choices}."}

    def fail(self, key: str, **details: Any) -> NoReturn:
        super().fail(key, choices=", ".join(self.choices), **details)


class LabelNumber(serializers.CharField):
    """Names a label that `results` knows by its number."""

    def to_representation(self, number: Any) -> str:
        return self.context["route"].field.type.label_names()[number]


class Confusion(serializers.Serializer):
    result = LabelNumber()
    given = LabelNumber(help_text="The label that was given instead.")
    answers = serializers.IntegerField()

    def to_representation(self, instance: Any) -> dict[str, Any]:
        return super().to_representation(dict(zip(self.fields, instance, strict=True)))


class Counts(serializers.Serializer):
    added = serializers.IntegerField()
    skipped = serializers.IntegerField()
    notes = serializers.ListField(child=serializers.CharField(), help_text="Why, for people.")


class Share(serializers.FloatField):
    """From 0 to 1."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=1, **options)

    def to_internal_value(self, data: Any) -> float:
        share = super().to_internal_value(data)
        if math.isnan(share):  # It slips past every range check.
            self.fail("invalid")
        return share


@extend_schema_field({"type": "string", "format": "decimal", "example": "12.5000"})
class Money(serializers.DecimalField):
    """Forgives the noise of binary arithmetic, as in 0.30000000000000004, and spare zeros."""

    def __init__(self, **options: Any) -> None:
        super().__init__(max_digits=14, decimal_places=4, **options)

    def validate_precision(self, value: Decimal) -> Decimal:
        if value.adjusted() < 10 and abs(value - round(value, 4)) < Decimal("1e-7"):
            value = round(value, 4)
        return super().validate_precision(value)


class Id(serializers.IntegerField):
    """The id of a row, no larger than a database can look up."""

    def __init__(self, **options: Any) -> None:
        super().__init__(min_value=0, max_value=2**53, **options)
