from typing import Any

from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Choice
from crowdplatform.api.routes import ProjectRoute, Route, operation
from crowdplatform.projects.models import ConsentText, Worker
from crowdplatform.projects.people import consent
from crowdplatform.work import consenting
from crowdplatform.work.assigning import handout


class OwnConsentSerializer(serializers.Serializer):
    version = serializers.IntegerField(help_text="Of the latest text; 0 if there has been none.")
    text = serializers.CharField(help_text="Markdown. Show it to the person who does the work.")
    keep_withdrawn_answers = serializers.BooleanField(
        help_text="Whether answers stay if you withdraw. Show this with the text."
    )
    decision = Choice([decision.value for decision in consent.Decision])
    decided_at = serializers.DateTimeField(allow_null=True, help_text="Of your latest decision.")


class ConsentDecision(Body):
    version = serializers.IntegerField(help_text="Of the text that you read.")
    accepted = serializers.BooleanField()


class ConsentVersion(serializers.ModelSerializer):
    class Meta:
        model = ConsentText
        fields = ("version", "text", "keep_withdrawn_answers", "created_at")


class OwnConsent(Route):
    @operation("getConsent", reply=OwnConsentSerializer)
    def get(self) -> dict[str, Any]:
        """The text that you accept before any HIT, as a worker, and where you stand on it."""
        worker = self._worker()
        text, latest = consent.latest_text(worker.project), worker.consents.order_by("pk").last()
        return {
            "version": text.version if text else 0,
            "text": text.text if text else "",
            "keep_withdrawn_answers": bool(text and text.keep_withdrawn_answers),
            "decision": consent.decision_of(worker.project, worker).value,
            "decided_at": latest and latest.created_at,
        }

    @operation("decideConsent", body=ConsentDecision, status=204)
    def post(self, body: dict[str, Any]) -> None:
        """Accept the text, or decline it. Declining later withdraws, and returns any unsent HIT."""
        consenting.decide(self._worker(), body["version"], accepted=body["accepted"])

    def _worker(self) -> Worker:
        return handout.worker_for(self.user, self.kwargs["project_id"])


class ConsentVersions(ProjectRoute):
    @operation("listConsentVersions", query=paging.PageQuery, reply=paging.page_of(ConsentVersion))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """Every text that workers have been asked to accept. `consents.csv` has their decisions."""
        return paging.cut(self.request, query, self.project.consent_texts.all())
