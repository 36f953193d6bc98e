"""What is asked about each question."""

from typing import Any

from rest_framework import serializers

from assignment import METHODS, METRICS
from assignment.kinds import KINDS
from crowdplatform.api.fields import Body, Choice, Share, Text
from crowdplatform.api.resources.taxonomies import Taxonomy
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import FieldQuery, Value
from crowdplatform.projects.fields import field_edits, field_specs
from crowdplatform.projects.models import Project
from crowdplatform.projects.models.fields import SIDES
from crowdplatform.results import leaderboard
from crowdplatform.results.refit.catching_up import current_leaderboard


class Condition(Body):
    field = Text(help_text="An earlier field's key.")
    value = Value()


class MetricSettings(Body):
    metric = Choice(list(METRICS), required=False)
    target_label = Text(required=False, allow_null=True, allow_blank=True, help_text="For F-score.")
    f_alpha = Share(required=False)
    sigma = Share(required=False)
    beta = Share(required=False)
    method = Choice(list(METHODS), required=False)


class FieldSettings(MetricSettings):
    title = Text(required=False, allow_blank=True, max_length=200)
    required = serializers.BooleanField(required=False)  # type: ignore[assignment]
    weight = serializers.FloatField(required=False, help_text="In the choice of what to ask.")
    shown_if = Condition(required=False, allow_null=True)
    side = serializers.ChoiceField(
        list(SIDES),
        required=False,
        allow_blank=True,
        help_text="Which of two compared columns it asks about. Blank goes by its title and key.",
    )

    def get_fields(self) -> dict[str, serializers.Field]:
        """Return the settings with every kind's options, which the kind itself checks."""
        options = {
            name: Value(required=False, allow_null=True, help_text=f"For `{key}`. {o.help}")
            for key, kind in KINDS.items()
            for name, o in kind.options.items()
        }
        own = super().get_fields()
        first = {name: own.pop(name) for name in ("key", "kind") if name in own}
        return first | own | options

    def to_representation(self, spec: Any) -> dict[str, Any]:
        """Return only the settings that the field's kind has."""
        return {
            name: value for name, value in super().to_representation(spec).items() if name in spec
        }


class FieldSerializer(FieldSettings):
    key = Text(max_length=40, help_text="Names it in `values` and in files. It never changes.")
    kind = Choice(list(KINDS))


class NewField(FieldSerializer):
    labels = Taxonomy(required=False)


class FieldList(serializers.Serializer):
    results = FieldSerializer(many=True)


class Entry(serializers.Serializer):
    system = serializers.CharField()
    score = serializers.FloatField(help_text="A difference of scores is the log odds of a win.")
    low = serializers.FloatField(help_text="Of the 95% interval.")
    high = serializers.FloatField()
    comparisons = serializers.IntegerField()


class Ranking(serializers.Serializer):
    results = Entry(many=True)


def specs(project: Project) -> list[dict[str, Any]]:
    return [field_specs.spec_of(project, field) for field in project.fields.values()]


class Fields(ProjectRoute):
    @operation("listFields", reply=FieldList)
    def get(self) -> dict[str, Any]:
        """The project's fields, in order. Made from `labels`, it has one, keyed `label`."""
        return {"results": specs(self.project)}

    @operation("addField", body=NewField, reply=FieldSerializer, status=201)
    def post(self, body: dict[str, Any]) -> dict[str, Any]:
        """Add a field, also while the project runs.

        Earlier answers have no value for it. Their questions are asked again, of other workers, as
        far as the budget and r_max allow.
        """
        return field_specs.spec_of(self.project, field_edits.add(self.project, self.user, body))


class OneField(ProjectRoute):
    @operation("changeField", body=FieldSettings, reply=FieldSerializer)
    def patch(self, field_key: str, body: dict[str, Any]) -> dict[str, Any]:
        """Change a field's settings."""
        changed = field_edits.change(self.project, self.user, field_key, **body)
        return field_specs.spec_of(self.project, changed)

    @operation("removeField", status=204)
    def delete(self, field_key: str) -> None:
        """Remove a field that has no values yet."""
        field_edits.remove(self.project, self.user, field_key)


class Leaderboard(ProjectRoute):
    @operation("getLeaderboard", query=FieldQuery, reply=Ranking)
    def get(self, query: dict[str, Any]) -> dict[str, Any]:
        """The systems that a `preference` field compares, best first, by Bradley-Terry."""
        field = leaderboard.ranked_field(self.project, self.field if query else None)
        return {"results": current_leaderboard(self.project, field)}
