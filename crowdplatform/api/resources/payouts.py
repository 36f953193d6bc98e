from typing import Any

from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import MAX_ROWS, Body, Choice, Id, Money, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.projects.models import Payout
from crowdplatform.projects.money import payouts


class PayoutLine(Body):
    worker_id = Id()
    amount = Money()


class PayoutSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    key = serializers.CharField()
    total = Money()
    lines = PayoutLine(many=True)
    created_at = serializers.DateTimeField()
    state = serializers.ChoiceField(Payout.State.values)
    for_prolific = serializers.BooleanField()
    study = serializers.CharField(help_text="The Prolific study whose bonuses it lists, if any.")
    paid_at = serializers.DateTimeField(allow_null=True)


class PayoutQuery(paging.PageQuery):
    state = Choice(Payout.State.values, default=Payout.State.PAID.value)


class NewPayout(Body):
    key = Text(max_length=64, help_text="Of your choice. Sent again, it lists nothing more.")
    lines = serializers.ListField(
        child=PayoutLine(),
        max_length=MAX_ROWS,
        required=False,
        help_text="Or all that is owed and is on no list.",
    )
    for_prolific = serializers.BooleanField(
        default=False, help_text="Lists the bonuses of one Prolific study, in whole cents."
    )
    study = Text(
        default="", allow_blank=True, help_text="Its id. By default, the oldest that is owed any."
    )

    def validate_lines(self, lines: list[dict[str, Any]]) -> dict[int, Any]:
        amounts = {line["worker_id"]: line["amount"] for line in lines}
        if len(amounts) < len(lines):
            raise serializers.ValidationError("A worker is listed twice.")
        return amounts


def _draw(route: ProjectRoute, body: dict[str, Any]) -> Payout:
    return payouts.draw(route.project, route.user, amounts=body.pop("lines", None), **body)


class Payouts(ProjectRoute):
    @operation("listPayouts", query=PayoutQuery, reply=paging.page_of(PayoutSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """What has been marked as paid, or the payouts in another `state`."""
        found = self.project.payouts.filter(**paging.filters(query))
        return paging.cut(self.request, query, found.prefetch_related("lines"))

    @operation("createPayout", body=NewPayout, reply=PayoutSerializer, status=201)
    def post(self, body: dict[str, Any]) -> Payout:
        """Store a list to pay from. Confirm it once it is paid, or void it."""
        return _draw(self, body)


class Lists(ProjectRoute):
    @operation("drawPayout", body=NewPayout, reply=PayoutSerializer, status=201)
    def post(self, body: dict[str, Any]) -> Payout:
        """The same as `POST payouts/`."""
        return _draw(self, body)


class OnePayout(ProjectRoute):
    @operation("getPayout", reply=PayoutSerializer)
    def get(self, payout_id: int) -> Payout:
        """One payout, in any state."""
        return self.project.payouts.get(pk=payout_id)


class Confirm(ProjectRoute):
    @operation("confirmPayout", reply=PayoutSerializer)
    def post(self, payout_id: int) -> Payout:
        """Mark a list as paid. Sending it again is safe."""
        return payouts.confirm(self.project.payouts.get(pk=payout_id), self.user)


class Void(ProjectRoute):
    @operation("voidPayout", reply=PayoutSerializer)
    def post(self, payout_id: int) -> Payout:
        """Record that a payout was not paid, even if it was confirmed. Its money is owed."""
        return payouts.void(self.project.payouts.get(pk=payout_id), self.user)
