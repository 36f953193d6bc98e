from typing import Any

from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import MAX_ROWS, Body, Id, Money, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.projects import payouts
from crowdplatform.projects.models import Payout


class PayoutLine(Body):
    worker_id = Id()
    amount = Money()


class PayoutSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    key = serializers.CharField()
    total = Money()
    lines = PayoutLine(many=True)
    created_at = serializers.DateTimeField()


class NewPayout(Body):
    key = Text(max_length=64, help_text="Of your choice. Sent again, it pays nothing more.")
    lines = serializers.ListField(
        child=PayoutLine(), max_length=MAX_ROWS, required=False, help_text="Or all that is owed."
    )

    def validate_lines(self, lines: list[dict[str, Any]]) -> dict[int, Any]:
        amounts = {line["worker_id"]: line["amount"] for line in lines}
        if len(amounts) < len(lines):
            raise serializers.ValidationError("A worker is listed twice.")
        return amounts


class Payouts(ProjectRoute):
    @operation("listPayouts", query=paging.PageQuery, reply=paging.page_of(PayoutSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """What has been marked as paid."""
        return paging.cut(self.request, query, self.project.payouts.prefetch_related("lines"))

    @operation("markPaid", body=NewPayout, reply=PayoutSerializer, status=201)
    def post(self, body: dict[str, Any]) -> Payout:
        """Mark what workers are owed as paid. The paying itself happens elsewhere."""
        return payouts.mark_paid(self.project, self.user, body["key"], body.get("lines"))
