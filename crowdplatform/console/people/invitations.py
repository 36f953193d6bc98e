"""Links that let workers join: by signing up, or straight from an outside panel."""

from collections import Counter, defaultdict
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from crowdplatform.console.parts.base import FormPage, ProjectAction, ProjectPage
from crowdplatform.projects.panels import participations, prolific
from crowdplatform.projects.people import members


class InvitationForm(forms.Form):
    audience = forms.ChoiceField(
        label="Who it is for",
        choices={"team": "People who sign up", "panel": "A panel, such as Prolific"},
        initial="team",
        widget=forms.RadioSelect,
    )
    days = forms.IntegerField(label="Days until it expires", initial=14)
    quota = forms.IntegerField(
        label="Answers for each participant",
        required=False,
        help_text="Leave it empty, and they go on while there is work.",
    )
    reward = forms.DecimalField(
        label="Reward for finishing",
        required=False,
        help_text="What the panel pays, on top of each answer's price. It comes out of the budget.",
    )
    completion_code = forms.CharField(
        required=False, help_text="For finishing. Any code that you leave empty is made for you."
    )
    screened_out_code = forms.CharField(
        label="Screened-out code", required=False, help_text="For failing the quiz."
    )
    no_consent_code = forms.CharField(
        label="No-consent code", required=False, help_text="For declining the consent text."
    )
    completion_url = forms.URLField(
        label="Return address",
        required=False,
        assume_scheme="https",
        help_text="Where they go on finishing. Leave it empty for Prolific.",
    )

    @property
    def terms(self) -> dict[str, Any]:
        """The settings that a panel link has and a sign-up link does not."""
        given = {name: v for name, v in self.cleaned_data.items() if v not in (None, "")}
        return {name: value for name, value in given.items() if name not in ("audience", "days")}


class Invitations(FormPage, ProjectPage):
    template_name = "console/invitations.html"
    title = "Invitations"
    tab = "invitations"
    form_class = InvitationForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        invitations = self.project.invitations.annotate(joined=Count("workers")).order_by("-pk")
        outcomes: dict[int, Counter[str]] = defaultdict(Counter)
        for link_id, outcome in participations.of_project(self.project).values_list(
            "invitation", "outcome"
        ):
            outcomes[link_id][outcome or "working"] += 1
        links = [
            (link, self._address(link.secret, link.for_panel), outcomes[link.pk])
            for link in sorted(invitations, key=lambda link: not link.is_valid)
        ]
        return super().get_context_data(links=links, **context)

    def _address(self, secret: str, for_panel: bool) -> str:
        address = self.request.build_absolute_uri(reverse("work:invitation", args=[secret]))
        return address + prolific.LINK_QUERY if for_panel else address

    def save(self, form: InvitationForm) -> HttpResponse:
        data = form.cleaned_data
        for_panel = data["audience"] == "panel"
        terms = form.terms if for_panel else {}
        members.invite(self.project, self.user, days=data["days"], for_panel=for_panel, **terms)
        messages.success(self.request, "The link is ready. Copy it and send it on.")
        return self.go_to("invitations")


class Revoke(ProjectAction):
    tab = "invitations"

    def act(self, **ids: Any) -> str:
        invitation = get_object_or_404(self.project.invitations, pk=ids["invitation_id"])
        members.revoke(invitation, self.user)
        return "The link no longer works. Those who joined through it stay."
