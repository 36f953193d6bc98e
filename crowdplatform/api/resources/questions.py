from typing import Any

from django.db.models import Exists, OuterRef, Prefetch, QuerySet
from django.http import Http404
from django.urls import reverse
from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Choice, LabelName, Rows, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.projects import known
from crowdplatform.projects.models import Project, Question, Skip


class Flag(serializers.Serializer):
    worker = serializers.CharField()
    note = serializers.CharField()


class QuestionSerializer(serializers.Serializer):
    id = serializers.CharField(source="name")
    data = serializers.DictField(child=serializers.CharField())  # type: ignore[assignment]
    media = serializers.SerializerMethodField(help_text="By column, the URL of an uploaded file.")
    role = Choice(Question.Role.values)
    label = LabelName(source="known_label_id", allow_null=True, help_text="If gold or overruled.")  # type: ignore[assignment]
    answers = serializers.IntegerField(source="answer_count")
    flags = Flag(many=True, help_text="Workers who say that it is broken.")

    def get_media(self, question: Question) -> dict[str, str]:
        absolute = self.context["request"].build_absolute_uri
        return {
            column: absolute(reverse("work:media", args=[media_id]))
            for column, media_id in question.media.items()
        }


class QuestionQuery(paging.PageQuery):
    role = Choice(Question.Role.values, required=False)
    flagged = serializers.BooleanField(required=False)


class Settling(Body):
    role = Choice(Question.Role.values)
    label = LabelName(required=False, allow_null=True)  # type: ignore[assignment]

    def validate(self, body: dict[str, Any]) -> dict[str, Any]:
        if body["role"] in (Question.Role.GOLD, Question.Role.OVERRULED) and not body.get("label"):
            raise serializers.ValidationError({"label": "Give the right label."})
        return body


class GoldLabel(Body):
    question = Text()
    label = LabelName()  # type: ignore[assignment]


class GoldLabels(Rows):
    child = GoldLabel()


class GoldCount(serializers.Serializer):
    gold_count = serializers.IntegerField(help_text="In the whole project.")


def _with_flags(project: Project) -> QuerySet[Question]:
    flags = Skip.objects.filter(flagged=True)
    return (
        Question.objects.of(project)
        .alias(flagged=Exists(flags.filter(question=OuterRef("pk"))))
        .prefetch_related(Prefetch("skips", flags.select_related("worker"), "flags"))
    )


class Questions(ProjectRoute):
    @operation("listQuestions", query=QuestionQuery, reply=paging.page_of(QuestionSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The questions in the order added, hidden columns included."""
        questions = _with_flags(self.project).filter(**paging.filters(query))
        return paging.cut(self.request, query, questions, "number")


class OneQuestion(ProjectRoute):
    @operation("getQuestion", reply=QuestionSerializer)
    def get(self, question_id: str) -> Question:
        """One question, by your own id."""
        return self._question(question_id)

    @operation("settleQuestion", body=Settling, reply=QuestionSerializer)
    def patch(self, question_id: str, body: dict[str, Any]) -> Question:
        """Make a question gold, overrule its result, withdraw it, or open it again."""
        question = self._question(question_id)
        match body["role"]:
            case Question.Role.GOLD:
                known.set_gold(self.project, self.user, {question.pk: body["label"]})
            case Question.Role.OVERRULED:
                known.overrule(self.project, self.user, question, body["label"])
            case Question.Role.WITHDRAWN:
                known.withdraw(self.project, self.user, question)
            case Question.Role.OPEN:
                known.reopen(self.project, self.user, question)
        return self._question(question_id)

    def _question(self, name: str) -> Question:
        if "\0" in name:  # PostgreSQL refuses even to look for it.
            raise Http404
        return _with_flags(self.project).get(name=name)


class Gold(ProjectRoute):
    @operation("setGold", body=GoldLabels, reply=GoldCount)
    def post(self, body: list[dict[str, Any]]) -> Project:
        """Make up to 10,000 questions gold, each with its known label."""
        questions = Question.objects.of(self.project).filter(name__in=[r["question"] for r in body])
        ids = dict(questions.values_list("name", "pk"))
        labels: dict[int, int] = {}
        for index, row in enumerate(body):
            if (name := row["question"]) not in ids:
                raise serializers.ValidationError({f"{index}.question": f"There is no “{name}”."})
            if labels.setdefault(ids[name], row["label"]) != row["label"]:
                raise serializers.ValidationError({f"{index}.label": f"“{name}” has two labels."})
        if labels:
            known.set_gold(self.project, self.user, labels)
        return Project.objects.get(pk=self.project.pk)
