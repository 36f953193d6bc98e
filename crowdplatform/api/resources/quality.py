"""How good the results are: the model's own estimate, and the audit that measures it."""

from typing import Any

from rest_framework import serializers

from crowdplatform.api.fields import Confusion
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import FieldQuery, Value
from crowdplatform.results.quality import breakdown
from crowdplatform.results.refit import summary
from crowdplatform.results.refit.catching_up import catch_up
from crowdplatform.work.assigning import waiting


class Interval(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)


class Measurement(Interval):
    size = serializers.IntegerField(help_text="Audited questions that have a result.")
    covers = serializers.IntegerField(help_text="The results that the figure is about.")
    uncovered = serializers.IntegerField(
        help_text="Results that it says nothing of, such as later ones. Draw more to cover them."
    )


class LabelCount(serializers.Serializer):
    label = Value()  # type: ignore[assignment]
    results = serializers.IntegerField()


class SourceScore(serializers.Serializer):
    name = serializers.CharField(help_text="`people`, `content`, or a model's name.")
    kind = serializers.CharField(help_text="`people`, `model` or `content`.")
    size = serializers.IntegerField(help_text="The audited questions that it has a value for.")
    alone = serializers.FloatField(help_text="The share of those that it has right.")
    results = serializers.FloatField(help_text="The share of those that the results have right.")
    adds_nothing_to = serializers.CharField(
        allow_null=True, help_text="Another source that alone does as well as the results there."
    )


class LabelShare(serializers.Serializer):
    label = Value(allow_null=True, help_text="Null stands for none of a `multi`'s labels.")  # type: ignore[assignment]
    share = serializers.FloatField(help_text="Corrected by the audit, if there is one.")
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)
    precision = serializers.FloatField(allow_null=True, help_text="Of the crowd's results.")
    recall = serializers.FloatField(allow_null=True)


class Shares(serializers.Serializer):
    results = LabelShare(many=True, help_text=f"The {breakdown.MOST_LABELS} commonest at most.")


class Matches(serializers.Serializer):
    clusters = serializers.IntegerField(help_text="Of two or more records.")
    missed = serializers.FloatField(help_text="An estimate of the matches never proposed.")
    missed_high = serializers.FloatField(help_text="The high end of that estimate.")
    precision = Interval(allow_null=True, help_text="As the audit measures it.")
    recall = Interval(allow_null=True, help_text="It counts the matches never proposed as missed.")


class Summary(serializers.Serializer):
    estimate = serializers.FloatField(
        allow_null=True,
        help_text="The model's own estimate of the metric. "
        "Null with one answer a question and no gold.",
    )
    audit = Measurement(allow_null=True, help_text="The metric as the audit measures it.")
    matching = Matches(allow_null=True, help_text="Null unless the project matches records.")
    sources = SourceScore(many=True, help_text="How each source does alone in the audit.")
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
            "sources": breakdown.named(self.project, figures.sources),
            "waiting_for": waiting.waiting_for(self.project),
        }


class ProjectShares(ProjectRoute):
    @operation("getShares", query=FieldQuery, reply=Shares)
    def get(self, query: dict[str, Any]) -> dict[str, Any]:
        """Each label's share of the questions. Without an audit, the other figures are null."""
        catch_up(self.project)
        kind, shares = self.field.type, summary.read(self.project, self.field).shares

        def name(stored: Any) -> Any:
            public = kind.public(stored)
            return (public[0] if public else None) if kind.is_list and kind.is_named else public

        return {"results": [vars(each) | {"label": name(each.value)} for each in shares]}
