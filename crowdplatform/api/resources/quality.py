"""How good the results are: the model's own estimate, and the audit that measures it."""

from typing import Any

from rest_framework import serializers

from crowdplatform.api.fields import Confusion
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import FieldQuery, Value
from crowdplatform.results.refit import summary
from crowdplatform.work.assigning import waiting


class Measurement(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)
    size = serializers.IntegerField(help_text="Audited questions that have a result.")
    covers = serializers.IntegerField(help_text="The results that the figure is about.")
    uncovered = serializers.IntegerField(
        help_text="Results that it says nothing of, such as later ones. Draw more to cover them."
    )


class LabelCount(serializers.Serializer):
    label = Value()  # type: ignore[assignment]
    results = serializers.IntegerField()


class Summary(serializers.Serializer):
    estimate = serializers.FloatField(
        allow_null=True,
        help_text="The model's own estimate of the metric. "
        "Null with one answer a question and no gold.",
    )
    audit = Measurement(allow_null=True, help_text="The metric as the audit measures it.")
    krippendorff_alpha = serializers.FloatField(allow_null=True)
    answers = serializers.IntegerField()
    answered = serializers.IntegerField(help_text="Questions that have a result.")
    answers_per_question = serializers.ListField(
        child=serializers.IntegerField(),
        help_text=f"Open questions with 0, 1, … and {summary.MOST_ANSWERS} or more answers.",
    )
    label_counts = LabelCount(many=True, help_text="The commonest results.")
    confusions = Confusion(many=True)
    waiting_for = serializers.ListField(child=serializers.CharField(), help_text="For people.")


class ProjectSummary(ProjectRoute):
    @operation("getSummary", query=FieldQuery, reply=Summary)
    def get(self, query: dict[str, Any]) -> dict[str, Any]:
        """The dashboard's figures, as of the latest refit. One that is not defined is null."""
        figures = summary.read(self.project, self.field)
        public = self.field.type.public
        return vars(figures) | {
            "label_counts": [
                {"label": public(value), "results": n} for value, n in figures.value_counts
            ],
            "waiting_for": waiting.waiting_for(self.project),
        }
