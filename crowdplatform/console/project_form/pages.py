"""The pages that change a project's settings."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, JsonResponse

from crowdplatform.console.parts.base import FormPage, ProjectPage
from crowdplatform.console.project_form.budget import what_it_buys
from crowdplatform.console.project_form.settings import SettingsForm
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Project
from crowdplatform.projects.money import counters


class Settings(FormPage, ProjectPage):
    template_name = "console/settings.html"
    title = "Settings"
    tab = "projects_project_change"
    form_class = SettingsForm

    def get_form_kwargs(self) -> dict[str, Any]:
        project = self.project
        with_metric = len(project.fields) == 1 and project.main_field.type.has_metric
        return super().get_form_kwargs() | {"project": project, "with_metric": with_metric}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(buys=what_it_buys(self.project), **context)

    def save(self, form: SettingsForm) -> HttpResponse:
        shorthand.update(self.project, self.user, **form.changes)
        messages.success(self.request, "The settings are saved. They govern new work at once.")
        return self.go_to("dashboard")


class Quote(ProjectPage):
    """What the budget in a half-filled form would buy. Nothing is saved."""

    FIELDS = ("budget", "price", "r_min", "r_max", "learn")

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        project = self.project
        r_min = project.r_min
        try:
            for name in self.FIELDS:
                column: Any = Project._meta.get_field(name)
                value = column.formfield().clean(request.GET.get(name))
                setattr(project, name, column.clean(value, project))
        except ValidationError:
            return JsonResponse({"text": ""})
        project.compare = request.GET.getlist("compare")
        if project.question_count and project.r_min != r_min:
            project.shortfall = counters.count_shortfall(project)
        return JsonResponse({"text": what_it_buys(project)})
