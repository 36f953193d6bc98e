from typing import Any

from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import LabelName, Money
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.projects.models import Answer, Question, Worker


class AnswerSerializer(serializers.Serializer):
    question = serializers.CharField()
    worker = serializers.CharField()
    worker_kind = serializers.ChoiceField(Worker.Kind.values, source="worker.kind")
    label = LabelName(source="label_id")  # type: ignore[assignment]
    confidence = serializers.FloatField(allow_null=True)
    price = Money()
    created_at = serializers.DateTimeField()


class AnswerQuery(paging.PageQuery):
    question = serializers.CharField(required=False, help_text="Its id.")
    worker = serializers.CharField(required=False, help_text="Their name.")


class Answers(ProjectRoute):
    @operation("listAnswers", query=AnswerQuery, reply=paging.page_of(AnswerSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """Raw answers, with imported ones and models' predictions."""
        project = self.project
        answers = Answer.objects.of(project)
        if "question" in query:
            question = Question.objects.of(project).filter(name=query["question"])
            answers = Answer.objects.to(project, question)
        if "worker" in query:
            answers = answers.filter(worker__in=project.workers.filter(name=query["worker"]))
        # Prefetched, not joined, so that only the page's rows are looked up.
        return paging.cut(self.request, query, answers.prefetch_related("question", "worker"))
