"""How good the results are: the model's own estimate, and the audit that measures it."""

from typing import Any

from django.db.models import Count, Q
from rest_framework import serializers

from crowdplatform.api.fields import Body, Confusion, LabelNumber
from crowdplatform.api.resources import hits
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.projects import auditing
from crowdplatform.results import summary
from crowdplatform.work import audits, waiting


class Measurement(serializers.Serializer):
    value = serializers.FloatField(allow_null=True)
    low = serializers.FloatField(allow_null=True, help_text="Of the 95% interval.")
    high = serializers.FloatField(allow_null=True)
    size = serializers.IntegerField()


class LabelCount(serializers.Serializer):
    label = LabelNumber()  # type: ignore[assignment]
    results = serializers.IntegerField()


class Summary(serializers.Serializer):
    estimate = serializers.FloatField(
        allow_null=True, help_text="The model's own estimate of the metric."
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


class Draw(Body):
    size = serializers.IntegerField(min_value=1, max_value=auditing.MAX_SIZE, default=100)


class AuditProgress(serializers.Serializer):
    drawn = serializers.IntegerField()
    waiting = serializers.IntegerField(help_text="Still to be labelled.")


class ProjectSummary(ProjectRoute):
    @operation("getSummary", reply=Summary)
    def get(self) -> dict[str, Any]:
        """The dashboard's figures, as of the latest refit. One that is not defined is null."""
        figures = summary.read(self.project)
        return vars(figures) | {
            "label_counts": [{"label": n, "results": count} for n, count in figures.label_counts],
            "waiting_for": waiting.waiting_for(self.project),
        }


class Audit(ProjectRoute):
    @operation("getAudit", reply=AuditProgress)
    def get(self) -> dict[str, int]:
        """How far the audit has come. What it measures is in the summary."""
        return self._progress()

    @operation("drawAudit", body=Draw, reply=AuditProgress)
    def post(self, body: dict[str, Any]) -> dict[str, int]:
        """Draw more questions at random for the audit."""
        auditing.draw(self.project, self.user, body["size"])
        return self._progress()

    def _progress(self) -> dict[str, int]:
        unlabelled = Q(label=None, skipped=False)
        return self.project.audit_labels.aggregate(
            drawn=Count("pk"), waiting=Count("pk", filter=unlabelled)
        )


class AuditHits(ProjectRoute):
    @operation("takeAuditHit", reply=hits.Offer)
    def post(self) -> dict[str, Any]:
        """Take the next questions of the audit, to label blind and submit as a worker would."""
        hit = audits.next_hit(self.project, self.user)
        return hits.offer(self.request, self.project, hit) if hit else {"hit": None}
