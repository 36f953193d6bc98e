"""Values in requests and replies: `values` by field, and `label` for the main field's alone."""

from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from crowdplatform.api.fields import Body, Text
from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Project


@extend_schema_field(
    {
        "oneOf": [
            {"type": "string"},
            {"type": "number"},
            {"type": "array", "items": {"type": "string"}},
        ]
    }
)
class Value(serializers.Field):
    """A label's name or path, a list of those, a number, `A`, `B`, `tie`, or text."""

    def to_internal_value(self, data: Any) -> Any:
        return Text(allow_blank=True).to_internal_value(data) if isinstance(data, bool) else data

    def to_representation(self, value: Any) -> Any:
        return value


def by_field(**options: Any) -> serializers.DictField:
    options.setdefault("help_text", "By field key.")
    options.setdefault("required", False)
    return serializers.DictField(child=Value(allow_null=True), **options)


class FieldQuery(serializers.Serializer):
    field = Text(required=False, help_text="A field's key; by default, the first field.")


class GivesValues(Body):
    """Its `values` come out as stored, or None if `label` is null or blank."""

    #: Whether None will do.
    allows_none = False

    label = Value(required=False, allow_null=True, help_text="The first field's value.")  # type: ignore[assignment]
    values = by_field(allow_null=True, help_text="By field key, in place of `label`.")

    def validate(self, row: dict[str, Any]) -> dict[str, Any]:
        project, name = self.context["project"], "values" if "values" in row else "label"
        if name not in row:
            raise serializers.ValidationError({"label": "Give `label` or `values`."})
        public, label = row.pop("values", None), row.pop("label", None)
        key = project.main_field.key
        if public is not None and label not in (None, public.setdefault(key, label)):
            raise serializers.ValidationError({"label": f"It differs from `values.{key}`."})
        try:
            stored = values.clean(project, {key: label} if public is None else public)
        except ValidationError as error:
            raise serializers.ValidationError(filed(error, name)) from None
        if not stored and not self.allows_none:
            raise serializers.ValidationError({name: "Give a value."})
        return row | {"values": stored if stored or public is not None else None}


def filed(error: ValidationError, name: str = "values") -> dict[str, Any]:
    """Return a refusal by field key, under the part of the request that the values came in."""
    return {name: error.message_dict if name == "values" else error.messages}


def shown(project: Project, stored: Values | None) -> dict[str, Any]:
    """Return the `values` of a reply, with the first field's again as `label`."""
    public = values.public(project, stored)
    return {"label": public[project.main_field.key], "values": public}
