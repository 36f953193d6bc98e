from typing import Any

from django.urls import reverse
from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Money, Text
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.projects.models import Invitation
from crowdplatform.projects.people import members


class InvitationSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()
    completion_url = serializers.CharField()
    reward = Money()

    class Meta:
        model = Invitation
        fields = (
            *("id", "url", "for_panel", "completion_code", "completion_url"),
            *("created_at", "expires_at", "revoked_at"),
            *("quota", "reward", "screened_out_code", "no_consent_code"),
        )

    def get_url(self, invitation: Invitation) -> str:
        path = reverse("work:invitation", args=[invitation.secret])
        return self.context["request"].build_absolute_uri(path)


class NewInvitation(Body):
    days = serializers.IntegerField(required=False, help_text="How long it lasts; 14 by default.")
    for_panel = serializers.BooleanField(
        required=False, help_text="Needs no sign-up, and ends with a completion code."
    )
    completion_code = Text(required=False, allow_blank=True)
    completion_url = serializers.CharField(required=False, allow_blank=True)
    quota = serializers.IntegerField(
        required=False, allow_null=True, help_text="How many answers finish a panel's study."
    )
    reward = Money(required=False, help_text="For finishing. It comes out of the budget.")
    screened_out_code = Text(
        required=False,
        allow_blank=True,
        help_text="For failing the quiz. One is made by default.",
    )
    no_consent_code = Text(
        required=False, allow_blank=True, help_text="For declining the consent text. Likewise."
    )


class Invitations(ProjectRoute):
    @operation(
        "listInvitations", query=paging.PageQuery, reply=paging.page_of(InvitationSerializer)
    )
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The project's invitation links, expired and revoked ones included."""
        return paging.cut(self.request, query, self.project.invitations.all())

    @operation("invite", body=NewInvitation, reply=InvitationSerializer, status=201)
    def post(self, body: dict[str, Any]) -> Invitation:
        """Make a link by which people join the project in their browser."""
        return members.invite(self.project, self.user, **body)


class OneInvitation(ProjectRoute):
    @operation("revokeInvitation", status=204)
    def delete(self, invitation_id: int) -> None:
        """Revoke a link. Those who have joined through it stay."""
        members.revoke(self.project.invitations.get(pk=invitation_id), self.user)
