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
    paid_at = serializers.DateTimeField(allow_null=True)


class PayoutQuery(paging.PageQuery):
    state = Choice(Payout.State.values, default=Payout.State.PAID.value)


class NewPayout(Body):
    key = Text(max_length=64, help_text="Of your choice. Sent again, it pays nothing more.")
    lines = serializers.ListField(
        child=PayoutLine(),
        max_length=MAX_ROWS,
        required=False,
        help_text="Or all that is owed and is on no list.",
    )

    def validate_lines(self, lines: list[dict[str, Any]]) -> dict[int, Any]:
        amounts = {line["worker_id"]: line["amount"] for line in lines}
        if len(amounts) < len(lines):
            raise serializers.ValidationError("A worker is listed twice.")
        return amounts


class NewList(NewPayout):
    for_prolific = serializers.BooleanField(
        default=False, help_text="Lists only a panel's participants, and only whole cents."
    )


class Payouts(ProjectRoute):
    @operation("listPayouts", query=PayoutQuery, reply=paging.page_of(PayoutSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """What has been marked as paid, or the payouts in another `state`."""
        found = self.project.payouts.filter(**paging.filters(query))
        return paging.cut(self.request, query, found.prefetch_related("lines"))

    @operation("markPaid", body=NewPayout, reply=PayoutSerializer, status=201)
    def post(self, body: dict[str, Any]) -> Payout:
        """Mark what workers are owed as paid. The paying itself happens elsewhere."""
        return payouts.mark_paid(self.project, self.user, body["key"], body.get("lines"))


class Lists(ProjectRoute):
    @operation("drawPayout", body=NewList, reply=PayoutSerializer, status=201)
    def post(self, body: dict[str, Any]) -> Payout:
        """Store a list to pay from. Confirm it once it is paid, or void it."""
        key, amounts, for_prolific = body["key"], body.get("lines"), body["for_prolific"]
        return payouts.draw(self.project, self.user, key, amounts, for_prolific=for_prolific)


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
