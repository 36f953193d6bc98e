from typing import Any

from rest_framework import serializers

from assignment.content import DECIDERS
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import Value, by_field
from crowdplatform.projects.models import Settlement
from crowdplatform.results.feed import events


class SettledField(serializers.Serializer):
    confidence = serializers.FloatField(allow_null=True)
    decided_by = serializers.ChoiceField(DECIDERS[1:], allow_null=True)


class SettledResult(serializers.Serializer):
    question = serializers.CharField()
    label = Value(allow_null=True, help_text="Null where the event takes a result back.")  # type: ignore[assignment]
    confidence = serializers.FloatField(allow_null=True)
    decided_by = serializers.ChoiceField(DECIDERS[1:], allow_null=True)
    reason = serializers.ChoiceField(
        Settlement.Reason.values,
        help_text="`reopened`, `withdrawn` and `deleted` take the question's earlier event back.",
    )
    answers = serializers.IntegerField()
    settled_at = serializers.DateTimeField()
    id = serializers.CharField(help_text="The cursor just after this event.")
    values = by_field(help_text="Where the project has fields. A text field has a list.")
    details = serializers.DictField(
        child=SettledField(), required=False, help_text="By key, for each field that is inferred."
    )

    def to_representation(self, event: Any) -> Any:
        """Return the event as it is. It already has its public form, which webhooks send too."""
        return event


class FeedPage(serializers.Serializer):
    results = SettledResult(many=True)
    cursor = serializers.CharField(help_text="Keep it, and send it as `after` next time.")
    more = serializers.BooleanField(help_text="Whether further events are waiting already.")


class FeedQuery(serializers.Serializer):
    after = serializers.CharField(
        default=events.START, allow_blank=True, help_text="A cursor. By default, the start."
    )
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


class Feed(ProjectRoute):
    @operation("listSettled", query=FeedQuery, reply=FeedPage)
    def get(self, query: dict[str, Any]) -> dict[str, Any]:
        """The feed of settled results. With `settle_at`, it gives each event once and in order.

        A question comes again if it is overruled, relabelled or taken back. The latest event holds.
        """
        found = events.after(self.project, query["after"], query["limit"])
        return {
            "results": events.public(found),
            "cursor": found[-1].cursor if found else query["after"] or events.START,
            "more": bool(found) and found[-1].number < self.project.last_settlement,
        }
