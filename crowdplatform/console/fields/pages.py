"""The pages that list, add, change, move and remove a project's fields."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import path

from assignment.kinds import KINDS
from crowdplatform.console.fields.forms import FieldForm, NewFieldForm
from crowdplatform.console.parts.base import FormPage, ProjectAction, ProjectPage
from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.fields import field_edits, sides, values
from crowdplatform.projects.models import Field, Question
from crowdplatform.work.page.questionnaire import Questionnaire


class Fields(ProjectPage):
    template_name = "console/fields/list.html"
    title = "Fields"
    tab = "fields"

    def get(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        project = self.project
        conditions = [
            field.shown_if and values.condition_in_words(project, field)
            for field in project.fields.values()
        ]
        controls = Questionnaire.of(project).controls("preview")
        return self.show(
            rows=list(zip(project.fields.values(), conditions, controls, strict=True)),
            kinds=[(name, kind.title, kind.summary) for name, kind in KINDS.items()],
            unshuffled_by=sides.obstacles(project),
            twins=sides.twins(project),
            is_full=len(project.fields) >= field_edits.MOST_FIELDS,
        )


class OfOneField(ProjectPage):
    tab = "fields"

    @property
    def field(self) -> Field:
        if (key := self.kwargs["field_key"]) not in self.project.fields:
            raise Http404
        return self.project.fields[key]


class AddField(FormPage, ProjectPage):
    template_name = "console/fields/add.html"
    title = "Add a field"
    tab = "fields"
    form_class = NewFieldForm

    def get_form_kwargs(self) -> dict[str, Any]:
        field = Field(kind=self.request.GET.get("kind", "choice"))
        if field.kind not in KINDS:
            raise Http404
        own = {"project": self.project, "field": field, "user": self.user}
        return super().get_form_kwargs() | own

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project = self.project
        # These filters need only an index.
        asked = Question.objects.filter(project=project, role=Question.Role.OPEN)
        at_r_max = asked.filter(counted_answers__gte=project.r_max).count() if project.r_max else 0
        counts = {"answered": asked.filter(counted_answers__gt=0).count(), "at_r_max": at_r_max}
        answers_left = int((project.budget - project.spent) // project.price)
        return super().get_context_data(answers_left=answers_left, **counts, **context)

    def save(self, form: NewFieldForm) -> HttpResponse:
        field = field_edits.add(self.project, self.user, form.spec)
        messages.success(self.request, f"Added “{field}”.")
        return self.go_to("fields")


class ChangeField(FormPage, OfOneField):
    template_name = "console/fields/change.html"
    form_class = FieldForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"project": self.project, "field": self.field}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(title=str(self.field), **context)

    def save(self, form: FieldForm) -> HttpResponse:
        field = field_edits.change(self.project, self.user, self.field.key, **form.settings)
        messages.success(self.request, f"Saved “{field}”.")
        return self.go_to("fields")


class MoveField(ProjectAction, OfOneField):
    def act(self, **ids: Any) -> str:
        field, is_up = self.field, self.request.POST.get("direction") == "up"
        main = field_edits.move(self.project, self.user, field.key, -1 if is_up else 1).main_field
        moved = f"Moved “{field}” {'up' if is_up else 'down'}."
        if main == self.project.main_field:
            return moved
        return f"{moved} Results now open on “{main}”, and “label” means it in the API and files."


class RemoveField(ProjectAction, OfOneField):
    def act(self, **ids: Any) -> str:
        field = self.field
        field_edits.remove(self.project, self.user, field.key)
        return f"Removed “{field}”."


urlpatterns = [
    path("fields/", needs(Fields, read=Can.VIEW), name="fields"),
    path("new-field/", needs(AddField, read=Can.CONFIGURE, write=Can.CONFIGURE), name="add-field"),
    path(
        "fields/<slug:field_key>/",
        needs(ChangeField, read=Can.VIEW, write=Can.CONFIGURE),
        name="field",
    ),
    path("fields/<slug:field_key>/move/", needs(MoveField, write=Can.CONFIGURE), name="move-field"),
    path(
        "fields/<slug:field_key>/remove/",
        needs(RemoveField, write=Can.CONFIGURE),
        name="remove-field",
    ),
]
