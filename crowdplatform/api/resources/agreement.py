"""How far the workers agree with each other."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers

from assignment.agreement.kappa import MOST_PAIRS, MOST_WORKERS
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import FieldQuery
from crowdplatform.results.quality.agreement import Overlap


def _two(**options: Any) -> serializers.ListField:
    return serializers.ListField(
        child=serializers.CharField(), min_length=2, max_length=2, **options
    )


class Alpha(serializers.Serializer):
    alpha = serializers.FloatField(allow_null=True, help_text="Krippendorff's.")
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)


class FirstAnswers(Alpha):
    answers_each = serializers.IntegerField()


class WorkerPair(serializers.Serializer):
    workers = _two()
    questions = serializers.IntegerField(help_text="That both have answered.")
    kappa = serializers.FloatField(allow_null=True, help_text="Cohen's; quadratic for ratings.")


class LabelAgreement(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    answers = serializers.IntegerField()
    alpha = serializers.FloatField(allow_null=True, help_text="On giving this label or not.")


class ConfusedLabels(serializers.Serializer):
    labels = _two()
    questions = serializers.IntegerField(help_text="On which one was given in place of the other.")
    share = serializers.FloatField(help_text="Of all such swaps.")


class Agreement(Alpha):
    level = serializers.CharField(help_text="`nominal`, `interval` for ratings, `set` for tags.")
    questions = serializers.IntegerField(help_text="Those with two or more answers by people.")
    answers = serializers.IntegerField()
    is_sample = serializers.BooleanField(help_text="Whether a large project has more of them.")
    first_answers = FirstAnswers(
        allow_null=True,
        help_text="Alpha over as many first answers of each question, so that asking again adds "
        "no weight. Null where all have equally many.",
    )
    other_levels = serializers.DictField(child=serializers.FloatField(allow_null=True))
    caveats = serializers.ListField(child=serializers.CharField(), help_text="For people.")
    pairs = WorkerPair(
        many=True,
        help_text=f"Of the {MOST_WORKERS} busiest workers, the {MOST_PAIRS:,} with most in common.",
    )
    labels = LabelAgreement(many=True, help_text="The most given first.")
    confused = ConfusedLabels(many=True, help_text="The commonest first.")


class ProjectAgreement(ProjectRoute):
    @operation("getAgreement", query=FieldQuery, reply=Agreement)
    def get(self, query: dict[str, Any]) -> dict[str, Any]:
        """How far the workers agree on one field. A figure that is not defined is null."""
        field = self.field
        if query and not field.type.is_inferred:
            raise ValidationError({"field": "Agreement is not measured for free text."})
        overlap = Overlap.of(self.project)
        found = overlap.agreement(field)
        workers, names = overlap.workers(found), field.type.label_names()
        first = found.balanced and vars(found.balanced) | {"answers_each": found.answers_each}
        return {
            **vars(found),
            **vars(found.overall),
            "is_sample": overlap.is_sample,
            "first_answers": first,
            "caveats": overlap.caveats(found),
            "pairs": [
                pair._asdict() | {"workers": [workers[pair.first], workers[pair.second]]}
                for pair in found.pairs
            ],
            "labels": [row._asdict() | {"label": names[row.label]} for row in found.labels],
            "confused": [
                row._asdict() | {"labels": [names[row.first], names[row.second]]}
                for row in found.confused
            ],
        }
