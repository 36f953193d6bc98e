"""Which other requesters manage, review or view a project."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404

from crowdplatform.accounts.models import User
from crowdplatform.console.parts.base import FormPage, ProjectAction, ProjectPage
from crowdplatform.projects.people import sharing
from crowdplatform.projects.people.sharing import Colleague

ABOUT = {
    Colleague.MANAGER: "Does everything, including settings, the budget and managing workers.",
    Colleague.REVIEWER: "Reviews, audits, makes gold and writes to workers. Changes nothing else.",
    Colleague.VIEWER: "Reads and downloads everything, gold included. Changes nothing.",
}


class ShareForm(forms.Form):
    username = forms.CharField(
        label="A requester's username", widget=forms.TextInput({"autocapitalize": "none"})
    )
    role = forms.ChoiceField(choices=Colleague, initial=Colleague.MANAGER.value, required=False)

    def clean_username(self) -> User:
        typed = self.cleaned_data["username"]
        alike = [user for user in User.objects.filter(username__iexact=typed) if user.is_requester]
        if not alike:
            raise ValidationError(
                f"There is no requester “{typed}”. The site's administrator makes requesters."
            )
        return min(alike, key=lambda user: user.username != typed)


class Sharing(FormPage, ProjectPage):
    template_name = "console/sharing.html"
    title = "Sharing"
    tab = "sharing"
    form_class = ShareForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        colleagues = sharing.colleagues(self.project)
        return super().get_context_data(colleagues=colleagues, roles=ABOUT, **context)

    def save(self, form: ShareForm) -> HttpResponse:
        colleague = form.cleaned_data["username"]
        role = Colleague(form.cleaned_data["role"] or Colleague.MANAGER)
        sharing.set_role(self.project, self.user, colleague, role)
        messages.success(self.request, f"{colleague} is now a {role.label.lower()} here.")
        return self.go_to("sharing")


class Unshare(ProjectAction):
    tab = "sharing"

    def act(self, **ids: Any) -> str:
        leaver = get_object_or_404(User, pk=ids["user_id"])
        if leaver not in sharing.colleagues(self.project):
            raise Http404("No such colleague.")
        sharing.set_role(self.project, self.user, leaver, None)
        return f"{leaver} no longer sees this project."
