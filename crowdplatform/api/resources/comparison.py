"""A project that runs several policies side by side."""

from typing import Any

from rest_framework import serializers

from crowdplatform.api.fields import Money
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import FieldQuery
from crowdplatform.results.arms import standings


class ArmLead(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField(help_text="The intervals of all pairs hold together, at 95%.")
    high = serializers.FloatField()


class ArmStanding(serializers.Serializer):
    policy = serializers.CharField()
    answers = serializers.IntegerField(help_text="Those that it bought, new or stored.")
    spent = Money(help_text="Of its share.")
    estimate = serializers.FloatField(allow_null=True, help_text="By its own model.")
    value = serializers.FloatField(allow_null=True, help_text="By the audit. Null without one.")
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)
    curve = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        help_text="Pairs of answers and value, on the way.",
    )
    behind = ArmLead(allow_null=True, help_text="The best arm's lead over this one.")
    saved = serializers.FloatField(
        allow_null=True,
        help_text="By what share the best arm needed fewer answers to reach this one's value.",
    )


class Standings(serializers.Serializer):
    results = ArmStanding(many=True, help_text="Empty if the project never compared policies.")
    verdict = serializers.ListField(child=serializers.CharField(), help_text="For people.")


class Comparison(ProjectRoute):
    @operation("getComparison", query=FieldQuery, reply=Standings)
    def get(self, query: dict[str, Any]) -> dict[str, Any]:
        """How each policy in `compare` is doing. They stay here when the comparison has ended."""
        arms = standings.read(self.project, self.field)
        return {"results": arms, "verdict": standings.verdict(arms)}
