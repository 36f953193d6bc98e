"""The review queue. `questions/` and `answers/` have the rest of a question's evidence."""

from typing import Any

from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import Choice, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import GivesValues, Value, by_field, shown
from crowdplatform.projects.models import Review
from crowdplatform.projects.review import notes, reviews, sending_back
from crowdplatform.results.review_queue import LONGEST, Concern, Queue


class ReviewSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    question = serializers.CharField()
    reviewer = serializers.CharField(allow_null=True)
    state = Choice(Review.State.values)
    label = Value(allow_null=True, help_text="The result, while held; then any known value.")  # type: ignore[assignment]
    expires_at = serializers.DateTimeField(help_text="Until then no other reviewer gets it.")
    decided_at = serializers.DateTimeField(allow_null=True)
    values = by_field()

    def to_representation(self, review: Any) -> dict[str, Any]:
        is_held = review.state == Review.State.HELD
        stored = review.before["shown"] if is_held else review.question.known
        vars(review).update(shown(self.context["project"], stored))
        return super().to_representation(review)


class NextReview(serializers.Serializer):
    review = ReviewSerializer(allow_null=True, help_text="Null if the queue is empty.")
    concerns = serializers.ListField(child=Choice(Concern.values), help_text="Why it is there.")
    waiting = serializers.IntegerField(help_text=f"With this one; counted up to {LONGEST:,}.")


class ReviewDecision(GivesValues):
    """`correct` takes a `label` or `values`."""

    decision = Choice(["accept", "correct", "send_back", "withdraw", "skip"])
    answers = serializers.IntegerField(
        min_value=1,
        max_value=sending_back.MOST,
        default=sending_back.USUAL,
        help_text="How many more `send_back` asks for.",
    )
    note = Text(
        default="",
        allow_blank=True,
        max_length=notes.LONGEST,
        help_text="With `accept` or `correct`, to the workers who answered otherwise.",
    )
    to_all = serializers.BooleanField(default=False, help_text="To every worker who answered.")

    def validate(self, body: dict[str, Any]) -> dict[str, Any]:
        if body["note"] and body["decision"] not in ("accept", "correct"):
            raise serializers.ValidationError({"note": "It goes with `accept` or `correct`."})
        if body["decision"] == "correct":
            return super().validate(body)
        for name in body.keys() & {"label", "values"}:
            raise serializers.ValidationError({name: "It goes with `correct`."})
        return body


class Reviews(ProjectRoute):
    @operation("listReviews", query=paging.PageQuery, reply=paging.page_of(ReviewSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """Every reviewer's decisions, in the order in which the questions were taken."""
        return paging.cut(self.request, query, reviews.decided(self.project))

    @operation("takeReview", reply=NextReview)
    def post(self) -> dict[str, Any]:
        """Take the question whose review should help most. You get the same until you decide it."""
        queue = Queue(self.project, self.user)
        review = queue.take()
        return {
            "review": review,
            "concerns": queue.concerns(review.question) if review else [],
            "waiting": queue.length(review),
        }


class Decide(ProjectRoute):
    @operation("decideReview", body=ReviewDecision, reply=ReviewSerializer)
    def post(self, review_id: int, body: dict[str, Any]) -> Review:
        """Decide the question that you hold. Accepting or correcting overrules its result."""
        review = self.project.reviews.get(pk=review_id)
        match body["decision"]:
            case "send_back":
                return reviews.send_back(review, self.user, body["answers"])
            case "withdraw":
                return reviews.withdraw(review, self.user)
            case "skip":
                return reviews.skip(review, self.user)
        return reviews.decide(review, self.user, body.get("values"), body["note"], body["to_all"])


class Undo(ProjectRoute):
    @operation("undoReview", reply=ReviewSerializer)
    def post(self, review_id: int) -> Review:
        """Undo a decision of yours, and its notes. You hold the question again, under a new id."""
        return reviews.undo(self.project.reviews.get(pk=review_id), self.user)
