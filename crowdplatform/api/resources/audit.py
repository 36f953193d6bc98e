"""The audit's sample and labels. What they measure is in the summary."""

from typing import Any

from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import Body
from crowdplatform.api.resources import hits
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import GivesValues, Value, by_field, shown
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.projects.models import AuditLabel, Project
from crowdplatform.projects.review import auditing
from crowdplatform.results.refit import summary
from crowdplatform.work import audits


class Draw(Body):
    size = serializers.IntegerField(min_value=1, max_value=audits.MAX_SIZE, default=100)


class AuditProgress(serializers.Serializer):
    drawn = serializers.IntegerField()
    waiting = serializers.IntegerField(help_text="Still to be labelled.")


class AuditLabelSerializer(serializers.Serializer):
    question = serializers.CharField()
    label = Value(allow_null=True, help_text="Null if it was skipped.")  # type: ignore[assignment]
    corrected = serializers.BooleanField()
    differing_result = Value(
        allow_null=True,
        help_text="What the crowd said, if the latest refit counted that as a mistake.",
    )
    values = by_field()
    differing_results = by_field()


class Correction(GivesValues):
    """A null `label` or `values` means that you cannot tell."""

    allows_none = True


def _with_differences(project: Project, rows: list[AuditLabel]) -> list[dict[str, Any]]:
    differences = summary.differences(project)

    def described(row: AuditLabel) -> dict[str, Any]:
        crowd = shown(project, differences.get(row.question.number))
        own = {"question": row.question, "corrected": row.corrected} | shown(project, row.values)
        names = {"label": "differing_result", "values": "differing_results"}
        return own | {names[name]: value for name, value in crowd.items()}

    return list(map(described, rows))


class Audit(ProjectRoute):
    @operation("getAudit", reply=AuditProgress)
    def get(self) -> auditing.Progress:
        """How far the audit has come. What it measures is in the summary."""
        return auditing.progress(self.project)

    @operation("drawAudit", body=Draw, reply=AuditProgress)
    def post(self, body: dict[str, Any]) -> auditing.Progress:
        """Draw more questions at random for the audit. Those that have a result come first."""
        audits.draw(self.project, self.user, body["size"])
        return auditing.progress(self.project)

    @operation("discardAudit", status=204)
    def delete(self) -> None:
        """Discard the sample and its labels, to start afresh."""
        auditing.restart(self.project, self.user)


class AuditHits(ProjectRoute):
    @operation("takeAuditHit", reply=hits.Offer)
    def post(self) -> dict[str, Any]:
        """Take the next questions of the audit, to label blind and submit as a worker would."""
        hit = audits.next_hit(self.project, self.user)
        return hits.offer(self.request, self.project, hit) if hit else {"hit": None}


class AuditLabels(ProjectRoute):
    @operation(
        "listAuditLabels", query=paging.PageQuery, reply=paging.page_of(AuditLabelSerializer)
    )
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The sample's questions that were labelled or skipped, in the order drawn."""
        page = paging.cut(self.request, query, auditing.done(self.project))
        return paging.Page(_with_differences(self.project, page.results), page.next)


class OneAuditLabel(ProjectRoute):
    @operation("correctAuditLabel", body=Correction, reply=AuditLabelSerializer)
    def patch(self, question_id: str, body: dict[str, Any]) -> dict[str, Any]:
        """Correct a mis-keyed label. The correction is logged."""
        row = auditing.done(self.project).get(question__name=clean(question_id))
        auditing.correct(self.project, self.user, row.question, body["values"])
        row.refresh_from_db()
        return _with_differences(self.project, [row])[0]
