from typing import Any

from django.http import Http404
from rest_framework import serializers

from crowdplatform.accounts import tokens
from crowdplatform.api import paging
from crowdplatform.api.fields import Money
from crowdplatform.api.routes import Route, operation


class Membership(serializers.Serializer):
    project_id = serializers.IntegerField()
    name = serializers.CharField(source="project.name")
    instructions = serializers.CharField(source="project.instructions", help_text="Markdown.")
    ask_confidence = serializers.BooleanField(source="project.ask_confidence")
    is_paid = serializers.BooleanField(source="project.paid", help_text="If not, nothing is owed.")
    show_earnings = serializers.BooleanField(source="project.show_earnings")
    price = Money(source="project.price")
    answers = serializers.IntegerField(source="answer_count")
    earned = Money()
    paid = Money()


class Account(serializers.Serializer):
    username = serializers.CharField()
    is_requester = serializers.BooleanField()
    joined = Membership(many=True, help_text="The projects that you work on.")


class TokenSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    prefix = serializers.CharField(help_text="The token's first characters.")
    created_at = serializers.DateTimeField()


class Me(Route):
    @operation("getAccount", reply=Account)
    def get(self) -> dict[str, Any]:
        """Whose token this is, with their work and earnings."""
        return {
            "username": self.user.username,
            "is_requester": self.user.is_requester,
            "joined": self.user.workers.select_related("project").order_by("pk"),
        }


class Tokens(Route):
    @operation("listTokens", query=paging.PageQuery, reply=paging.page_of(TokenSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """Your tokens. A token cannot make another, so a leaked one ends when it is revoked."""
        return paging.cut(self.request, query, tokens.live(self.user))


class OneToken(Route):
    @operation("revokeToken", status=204)
    def delete(self, token_id: int) -> None:
        """Revoke one of your tokens."""
        if not tokens.revoke(self.user, token_id):
            raise Http404
