import json
from typing import Any

import numpy as np
from django.db.models import Prefetch
from django.urls import reverse
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied

from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Choice, Counts, Name, Rows, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import GivesValues, Value, by_field, shown
from crowdplatform.exchange.importing import adding
from crowdplatform.exchange.importing.staging.stage import Tally
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.projects.access import roles
from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Project, Question, Skip
from crowdplatform.projects.models.questions import QuestionQuerySet
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.results import filtering
from crowdplatform.search import finding

KEEP_ANSWERS = "False discards its answers, predictions and known label. Workers stay paid."


class Flag(serializers.Serializer):
    worker = serializers.CharField()
    note = serializers.CharField()


class QuestionSerializer(serializers.Serializer):
    id = serializers.CharField(source="name")
    data = serializers.DictField(child=serializers.CharField())  # type: ignore[assignment]
    media = serializers.SerializerMethodField(help_text="By column, the URL of an uploaded file.")
    role = Choice(Question.Role.values)
    label = Value(allow_null=True, help_text="If gold or overruled.")  # type: ignore[assignment]
    answers = serializers.IntegerField(source="answer_count")
    flags = Flag(many=True, help_text="Workers who say that it is broken.")
    values = by_field()

    def to_representation(self, question: Any) -> dict[str, Any]:
        vars(question).update(shown(self.context["project"], question.known))
        return super().to_representation(question)

    def get_media(self, question: Question) -> dict[str, str]:
        absolute = self.context["request"].build_absolute_uri
        return {
            column: absolute(reverse("work:media", args=[media_id]))
            for column, media_id in question.media.items()
        }


class QuestionQuery(paging.PageQuery):
    role = Choice(Question.Role.values, required=False)
    flagged = serializers.BooleanField(required=False)
    q = Text(required=False, max_length=finding.LONGEST, help_text=finding.ABOUT)


@extend_schema_field({"type": "object", "additionalProperties": {}, "example": {"text": "Fine!"}})
class QuestionData(serializers.Field):
    """Every value is kept as text: null as a blank, and a list or an object as its JSON."""

    def to_internal_value(self, data: Any) -> dict[str, str]:
        if not isinstance(data, dict):
            raise serializers.ValidationError('Send an object, such as {"text": "…"}.')
        cells = {clean(column): _as_text(value) for column, value in data.items()}
        if "" in cells or len(cells) < len(data):
            raise serializers.ValidationError("Each column needs a name of its own.")
        if max(map(len, [*cells, *cells.values()]), default=0) > limits.CELL_CHARACTERS:
            most = limits.CELL_CHARACTERS
            raise serializers.ValidationError(f"A value has at most {most:,} characters.")
        return cells


def _as_text(value: object) -> str:
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)


class NewQuestion(Body):
    id = Name(default="", allow_blank=True, help_text="Your own; else made from the content.")
    data = QuestionData(help_text="By column: text, or the URL of a picture, a sound or a film.")  # type: ignore[assignment]


class NewQuestions(Rows):
    child = NewQuestion()


class Hiding(serializers.Serializer):
    hidden = serializers.ListField(
        child=Name(), default=list, help_text="A column to hide from workers. Repeat it for more."
    )
    shown = serializers.ListField(
        child=Name(), default=list, help_text="A column to show, though it looks like a label."
    )


class Settling(GivesValues):
    role = Choice(Question.Role.values, required=False)
    data = QuestionData(  # type: ignore[assignment]
        required=False, help_text="The columns to correct. It takes `keep_answers`."
    )
    keep_answers = serializers.BooleanField(required=False, help_text=KEEP_ANSWERS)

    def validate(self, body: dict[str, Any]) -> dict[str, Any]:
        if not body.keys() & {"role", "data", "keep_answers"}:
            raise serializers.ValidationError({"role": "Give a role, or `data` to correct."})
        needs_values = body.get("role") in (Question.Role.GOLD, Question.Role.OVERRULED)
        return super().validate(body) if needs_values else body


class GoldLabel(GivesValues):
    question = Name()


class GoldLabels(Rows):
    child = GoldLabel()


class GoldCount(serializers.Serializer):
    gold_count = serializers.IntegerField(help_text="In the whole project.")


def _with_flags(project: Project) -> QuestionQuerySet:
    flags = Skip.objects.filter(flagged=True).select_related("worker")
    return Question.objects.visible(project).prefetch_related(Prefetch("skips", flags, "flags"))


def find(project: Project, name: str) -> Question:
    return _with_flags(project).get(name=clean(name))


class Questions(ProjectRoute):
    @operation("listQuestions", query=QuestionQuery, reply=paging.page_of(QuestionSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The questions in the order added, hidden columns included."""
        questions = _with_flags(self.project)
        if wanted := paging.filters(query):
            numbers = np.flatnonzero(filtering.of_questions(self.project, **wanted))
            return paging.cut_among(self.request, query, questions, numbers)
        return paging.cut(self.request, query, questions, "number")

    @operation("addQuestions", query=Hiding, body=NewQuestions, reply=Counts, status=201)
    def post(self, query: dict[str, Any], body: list[dict[str, Any]]) -> Tally:
        """Add up to 10,000 questions, all or none. An id that the project has is skipped.

        A new column that may give the answer away, such as `label` or `gold`, is hidden.
        """
        for name in query["hidden"]:  # A misspelt one would show workers what they must not see.
            if not any(name in row["data"] for row in body):
                raise serializers.ValidationError({"hidden": f"There is no column “{name}”."})
        rows = ((row["id"], row["data"]) for row in body)
        return adding.add_questions(self.project, self.user, rows, query["hidden"], query["shown"])


class OneQuestion(ProjectRoute):
    @operation("getQuestion", reply=QuestionSerializer)
    def get(self, question_id: str) -> Question:
        """One question, by your own id."""
        return find(self.project, question_id)

    @operation("settleQuestion", body=Settling, reply=QuestionSerializer)
    def patch(self, question_id: str, body: dict[str, Any]) -> Question:
        """Correct a question, make it gold, overrule its result, withdraw it, or open it again.

        Since you pick it with its result in view, its earlier answers do not measure the workers.
        """
        question = find(self.project, question_id)
        self._correct(question, body)
        match body.get("role"):
            case Question.Role.GOLD:
                decisions.set_gold(
                    self.project, self.user, {question.pk: body["values"]}, reviewed=True
                )
            case Question.Role.OVERRULED:
                decisions.overrule(self.project, self.user, question, body["values"])
            case Question.Role.WITHDRAWN:
                decisions.withdraw(self.project, self.user, question)
            case Question.Role.OPEN:
                decisions.reopen(self.project, self.user, question)
        return find(self.project, question_id)

    @operation("deleteQuestion", status=204)
    def delete(self, question_id: str) -> None:
        """Delete a question for good, with its files, vector and answers. Workers stay paid."""
        correcting.delete(self.project, self.user, [find(self.project, question_id).pk])

    def _correct(self, question: Question, body: dict[str, Any]) -> None:
        """Correct the question's cells, unless `data` is only an earlier reply that was sent
        back.
        """
        cells, keeps = body.get("data", {}), body.get("keep_answers")
        if keeps is None and cells.items() <= question.data.items():
            return
        if Can.CONFIGURE not in roles.as_requester(self.user, self.project.pk):
            raise PermissionDenied("You may not change this project's questions.")
        if keeps is None:
            reason = "Say what happens to its answers: true keeps them, and false discards them."
            raise serializers.ValidationError({"keep_answers": reason})
        correcting.correct(self.project, self.user, question, cells, keep_answers=keeps)


class Flags(ProjectRoute):
    @operation("dismissFlags", status=204)
    def delete(self, question_id: str) -> None:
        """Dismiss the flags on a question that is not broken after all."""
        decisions.dismiss_flags(self.project, self.user, find(self.project, question_id))


class Gold(ProjectRoute):
    @operation("setGold", body=GoldLabels, reply=GoldCount)
    def post(self, body: list[dict[str, Any]]) -> Project:
        """Make up to 10,000 questions gold, each with its known label."""
        questions = Question.objects.of(self.project).filter(name__in=[r["question"] for r in body])
        ids = dict(questions.values_list("name", "pk"))
        labels: dict[int, Values] = {}
        for index, row in enumerate(body):
            if (name := row["question"]) not in ids:
                raise serializers.ValidationError({f"{index}.question": f"There is no “{name}”."})
            if labels.setdefault(ids[name], row["values"]) != row["values"]:
                raise serializers.ValidationError({f"{index}.label": f"“{name}” has two labels."})
        if labels:
            decisions.set_gold(self.project, self.user, labels)
        return Project.objects.get(pk=self.project.pk)
