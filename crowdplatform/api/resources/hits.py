"""The workers' routes. Nothing here tells of gold, hidden columns, ids or file names."""

from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from rest_framework import serializers
from rest_framework.request import Request

from crowdplatform.api.fields import Body, Money, Rows, Share, Text
from crowdplatform.api.routes import Route, operation
from crowdplatform.api.values import GivesValues, by_field, filed
from crowdplatform.projects.fields import field_specs, values
from crowdplatform.projects.models import Hit, Project, Question
from crowdplatform.projects.questions import content
from crowdplatform.work import intake, renewing
from crowdplatform.work.assigning import handout
from crowdplatform.work.assigning.reasons import Reason
from crowdplatform.work.page import layout, suggestions


class HitQuestion(serializers.Serializer):
    key = serializers.CharField(help_text="New in each HIT.")
    data = serializers.DictField(  # type: ignore[assignment]
        child=serializers.CharField(), help_text="By column: text, or the URL of a file."
    )
    suggestion = by_field(help_text="With `show_suggestions`, on some: a model's values by field.")


class HitSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    expires_at = serializers.DateTimeField()
    questions = HitQuestion(many=True)
    fields = serializers.ListField(  # type: ignore[assignment]
        child=serializers.DictField(),
        help_text="What to answer. `labels/?field=` has the labels.",
    )


class Offer(serializers.Serializer):
    hit = HitSerializer(allow_null=True)
    reason = serializers.ChoiceField(Reason.values, required=False, help_text="Why there is none.")
    message = serializers.CharField(required=False, help_text="The reason, for people.")
    try_later = serializers.BooleanField(required=False)


class HitAnswer(GivesValues):
    """A null `label` or `values` skips the question."""

    allows_none = True

    key = Text()
    confidence = Share(required=False, allow_null=True)
    flagged = serializers.BooleanField(required=False, help_text="Says the question is broken.")
    note = Text(required=False, allow_blank=True, max_length=500, help_text="For the requester.")

    def validate(self, row: dict[str, Any]) -> dict[str, Any]:
        row, hit = super().validate(row), self.context["route"].hit
        if row["values"] is not None and not hit.is_closed:
            try:
                values.check_answer(hit.project, row["values"], hit)
            except ValidationError as error:
                raise serializers.ValidationError(filed(error)) from None
        return row


class Submission(Body):
    answers = Rows(child=HitAnswer())


class Receipt(serializers.Serializer):
    kept = serializers.IntegerField(help_text="How many answers were kept.")
    earned = Money()
    outcomes = serializers.SerializerMethodField(help_text="By key.")

    def get_outcomes(self, hit: Hit) -> dict[str, str]:
        return dict(zip(hit.keys, hit.outcomes, strict=False))


class Renewal(serializers.Serializer):
    expires_at = serializers.DateTimeField()
    is_held = serializers.SerializerMethodField(help_text="If not, it can still be sent late.")

    def get_is_held(self, hit: Hit) -> bool:
        return hit.is_held(timezone.now())


def shown_data(
    request: Request, project: Project, hit: Hit, key: str, question: Question
) -> dict[str, str]:
    """Return a question's columns as a worker gets them, with a URL for each upload."""

    def value(position: int, part: content.Part) -> str:
        if part.media_id is None:
            return part.text
        return request.build_absolute_uri(layout.hit_media_path(hit, key, position))

    blank = {column["name"]: "" for column in project.columns if not column["hidden"]}
    parts = enumerate(content.parts(project, question))
    return blank | {part.column: value(position, part) for position, part in parts}


def offer(request: Request, project: Project, hit: Hit) -> dict[str, Any]:
    questions: list[dict[str, Any]] = [
        {"key": key, "data": shown_data(request, project, hit, key, question)}
        for key, question in handout.asked(hit).items()
    ]
    for row, number in zip(questions, hit.asked.values(), strict=True):
        if suggestion := hit.suggestions and suggestions.as_shown(hit, number):
            row["suggestion"] = suggestion
    shown = {"id": hit.pk, "expires_at": hit.expires_at, "questions": questions}
    fields = [field_specs.for_workers(project, field) for field in project.fields.values()]
    return {"hit": shown | {"fields": fields}}


class Hits(Route):
    @operation("takeHit", reply=Offer)
    def post(self) -> dict[str, Any]:
        """Take a HIT, as a worker. Until it is submitted or expires, you get the same one."""
        worker = handout.worker_for(self.user, self.kwargs["project_id"])
        hit = handout.next_hit(worker)
        if isinstance(hit, Hit):
            return offer(self.request, worker.project, hit)
        return {"hit": None, "reason": hit, "message": hit.label, "try_later": hit.is_temporary}


class HitRoute(Route):
    hit: Hit

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.hit = handout.hit_for(self.user, kwargs["hit_id"])
        self.project = self.hit.project


class Submit(HitRoute):
    @operation("submitHit", body=Submission, reply=Receipt)
    def post(self, hit_id: int, body: dict[str, Any]) -> Hit:
        """Submit a HIT. The first submit is final, and sending it again is safe.

        Questions that are left out count as returned.
        """
        responses = {answer.pop("key"): intake.Response(**answer) for answer in body["answers"]}
        if len(responses) < len(body["answers"]):
            raise serializers.ValidationError({"answers": "A key is listed twice."})
        return intake.submit(self.hit, responses)


class GiveBack(HitRoute):
    @operation("returnHit", status=204)
    def post(self, hit_id: int) -> None:
        """Give a HIT back unanswered, which frees its questions for others."""
        intake.give_back(self.hit)


class Renew(HitRoute):
    @operation("renewHit", reply=Renewal)
    def post(self, hit_id: int) -> Hit:
        """Start a HIT's time again, in a project where nobody is paid."""
        return renewing.renew(self.hit)
