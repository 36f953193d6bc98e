"""A worker's own recent answers. Nothing here tells of gold, hidden columns, ids or file names."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers
from rest_framework.request import Request

from crowdplatform.api import paging
from crowdplatform.api.fields import Share
from crowdplatform.api.resources.answers import EarlierVersion, earlier_versions
from crowdplatform.api.resources.hits import HitQuestion, HitRoute, shown_data
from crowdplatform.api.routes import Route, operation
from crowdplatform.api.values import GivesValues, Value, by_field, filed, shown
from crowdplatform.projects.models import Answer, Project, Worker
from crowdplatform.work import own_answers
from crowdplatform.work.assigning import handout


class OwnAnswer(HitQuestion):
    suggestion = None  # type: ignore[assignment]
    hit = serializers.IntegerField()
    label = Value(allow_null=True)  # type: ignore[assignment]
    values = by_field()
    confidence = serializers.FloatField(allow_null=True)
    created_at = serializers.DateTimeField()
    earlier = EarlierVersion(many=True, help_text="What it said before, oldest first.")
    can_correct = serializers.BooleanField()


class CorrectedAnswer(GivesValues):
    confidence = Share(default=None, allow_null=True)


def _rows(
    request: Request, project: Project, worker: Worker, answers: list[Answer]
) -> list[dict[str, Any]]:
    obstacles = own_answers.obstacles(project, worker, answers)
    earlier = earlier_versions(project, answers, own_answers.as_shown)
    rows = []
    for answer in answers:
        hit, key = own_answers.hit_of(answer), own_answers.key_of(answer)
        question = own_answers.question_as_shown(project, answer)
        rows.append(
            {
                "hit": hit.pk,
                "key": key,
                "data": shown_data(request, project, hit, key, question),
                **shown(project, own_answers.as_shown(project, answer, answer.values)),
                "confidence": answer.confidence,
                "created_at": answer.created_at,
                "earlier": earlier[answer.pk],
                "can_correct": answer.question_id not in obstacles,
            }
        )
    return rows


class RecentAnswers(Route):
    @operation("listRecentAnswers", query=paging.PageQuery, reply=paging.page_of(OwnAnswer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """Your own answers of the last 24 hours, as a worker."""
        worker = handout.worker_for(self.user, self.kwargs["project_id"])
        page = paging.cut(self.request, query, own_answers.recent(worker.project, worker))
        return paging.Page(_rows(self.request, worker.project, worker, page.results), page.next)


class OneAnswer(HitRoute):
    @operation("correctAnswer", body=CorrectedAnswer, reply=OwnAnswer)
    def put(self, hit_id: int, key: str, body: dict[str, Any]) -> dict[str, Any]:
        """Correct an answer of the last 24 hours. What it said is kept, and no money moves."""
        try:
            answer = own_answers.correct(self.hit, key, body["values"], body["confidence"])
        except ValidationError as error:
            if not hasattr(error, "error_dict"):
                raise
            raise serializers.ValidationError(filed(error)) from None
        return _rows(self.request, self.hit.project, answer.worker, [answer])[0]
