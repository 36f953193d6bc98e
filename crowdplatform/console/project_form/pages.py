"""The pages that create a project and change its settings."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect

from crowdplatform.console.parts.base import ConsolePage, FormPage, ProjectPage
from crowdplatform.console.project_form.budget import what_it_buys
from crowdplatform.console.project_form.new import NewProjectForm
from crowdplatform.console.project_form.settings import SettingsForm
from crowdplatform.console.project_form.templates import DEFAULT, TEMPLATES
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Project
from crowdplatform.projects.money import counters


class NewProject(FormPage):
    template_name = "console/new_project.html"
    title = "New project"
    form_class = NewProjectForm
    extra_context = {"templates": TEMPLATES}

    def get_form_kwargs(self) -> dict[str, Any]:
        if (name := self.request.GET.get("template", DEFAULT)) not in TEMPLATES:
            raise Http404
        return super().get_form_kwargs() | {"user": self.user, "template": TEMPLATES[name]}

    def save(self, form: NewProjectForm) -> HttpResponse:
        specs = form.template.specs(form.new_labels)
        project = shorthand.create(self.user, form.new_labels, specs=specs, **form.changes)
        if specs:
            messages.success(self.request, "The project is created. Make these fields your own.")
            return redirect("admin:fields", project.pk)
        messages.success(self.request, "The project is created. Now add its questions.")
        return redirect("admin:imports", project.pk)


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


class Quote(ConsolePage):
    """What the budget in a half-filled form would buy. Nothing is saved."""

    FIELDS = ("budget", "price", "r_min", "r_max", "learn")

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        project = getattr(self, "project", None) or Project()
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


class ProjectQuote(Quote, ProjectPage):
    pass
