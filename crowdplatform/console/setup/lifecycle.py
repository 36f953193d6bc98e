"""Starting, pausing, cloning and deleting a project."""

from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect

from crowdplatform.console.parts.base import FormPage, ProjectAction, ProjectPage
from crowdplatform.projects.lifecycle import cloning, deleting, setup
from crowdplatform.projects.models import Project
from crowdplatform.projects.money import payouts
from crowdplatform.results import starting
from crowdplatform.results.delivered import recording
from taxonomy.names import fold


class UpdateResults(ProjectAction):
    tab = "results"

    def act(self, **ids: Any) -> str:
        recording.update(self.project, self.user)
        return "The results now follow all that the project has learnt. Download them again."


class Start(ProjectAction):
    tab = "dashboard"

    def act(self, **ids: Any) -> str:
        project = starting.start(self.project, self.user)
        if project.state == Project.State.FINISHED:
            raise ValidationError(f"There is nothing to hand out. {project.get_ending_display()}")
        return "The project is running."


class Pause(ProjectAction):
    tab = "dashboard"

    def act(self, **ids: Any) -> str:
        if setup.pause(self.project, self.user).state != Project.State.PAUSED:
            raise ValidationError("The project is not running.")
        return "The project is paused. HITs in progress can still be submitted."


class Clone(ProjectAction):
    tab = "projects_project_change"

    def act(self, **ids: Any) -> str:
        self.project = cloning.clone(self.project, self.user)
        return "This is the copy. It has the settings and the labels, and no questions yet."


class DeleteForm(forms.Form):
    name = forms.CharField(
        label="Type the project's name to confirm", widget=forms.TextInput({"autocomplete": "off"})
    )
    #: The debt that the page warned of. Workers may earn more before the button is pressed.
    owed = forms.DecimalField(required=False)


class Delete(FormPage, ProjectPage):
    """This page says what would be deleted.

    It reads counters, where Django's would load every row.
    """

    template_name = "console/delete_project.html"
    title = "Delete this project"
    tab = "projects_project_change"
    form_class = DeleteForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(owed=payouts.total_owed(self.project), **context)

    def save(self, form: DeleteForm) -> HttpResponse:
        if fold(form.cleaned_data["name"]) != fold(self.project.name):
            raise ValidationError({"name": "That is not this project's name."})
        deleting.delete(self.project, owed_at_most=form.cleaned_data["owed"] or Decimal(0))
        messages.success(self.request, f"“{self.project}” is deleted.")
        return redirect("admin:projects_project_changelist")
