"""The label editor: the tree on one side, and the chosen label on the other."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest, ValidationError
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, render
from django.urls import path
from django.utils.functional import cached_property

from crowdplatform.console.labels.forms import EDITS, Edit
from crowdplatform.console.labels.outline import TOP, Outline
from crowdplatform.console.parts.base import ProjectPage
from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.fields.labels import (
    MOST_COUNTED,
    answer_count,
    is_used,
    labelled_fields,
)
from crowdplatform.projects.models import Field
from taxonomy.models import Label


class LabelsPage(ProjectPage):
    @cached_property
    def field(self) -> Field:
        """The field that has the label in the address, or that `?field=` names, or else the
        first.
        """
        label_id, key = self.kwargs.get("label_id"), self.request.GET.get("field")
        for field in labelled_fields(self.project):
            if key in (None, field.key) and (label_id is None or label_id in field.labels.number):
                return field
        raise Http404

    def search(self, outline: Outline) -> dict[str, Any]:
        text = self.request.GET.get("q", "").strip()
        matches, count = outline.search(text) if text else ([], 0)
        return {"search": text, "matches": matches, "match_count": count}


class Editor(LabelsPage):
    template_name = "console/labels/editor.html"
    title = "Labels"
    tab = "labels"

    def get(self, request: HttpRequest, label_id: int | None = None) -> HttpResponse:
        if label_id is None and not labelled_fields(self.project):
            return self.show()
        label = self._label(label_id)
        if label.merged_into_id:
            return self.go_to("label", label.merged_into_id)
        return self._show(label)

    def post(self, request: HttpRequest, label_id: int | None = None) -> HttpResponse:
        label, edit = self._label(label_id), request.POST.get("edit", "")
        if edit not in EDITS or (label_id is None and edit != "add"):
            raise BadRequest
        if label.merged_into_id:
            messages.error(
                request, f"Nothing was changed: “{label}” is now merged into this label."
            )
            return self.go_to("label", label.merged_into_id)
        form = EDITS[edit](self.project, self.user, label, request.POST, request.FILES)
        try:
            if form.is_valid():
                next_id, message = form.save()
                messages.success(request, message)
                return self.go_to("label", next_id) if next_id else self._go_to_top()
        except ValidationError as refusal:
            form.add_error(None, refusal.messages)
        return self._show(label, **{edit: form})

    def _go_to_top(self) -> HttpResponse:
        is_first = self.field == labelled_fields(self.project)[0]
        return self.go_to("labels", query=QueryDict("" if is_first else f"field={self.field.key}"))

    @property
    def _labels(self) -> QuerySet[Label]:
        return Label.objects.filter(taxonomy_id=self.field.taxonomy_id)

    def _label(self, label_id: int | None) -> Label:
        if label_id is None:
            return self._labels.get(parent=None)
        return get_object_or_404(self._labels, pk=label_id)

    def _show(self, label: Label, **refused: Edit) -> HttpResponse:
        labels, outline = self.field.labels, Outline(self.field)
        number = labels.number.get(label.pk, TOP)
        trail = outline.trail(number)
        blank = {
            name: form(self.project, self.user, label, None, None) for name, form in EDITS.items()
        }
        return self.show(
            forms=blank | refused,
            field=self.field,
            labelled=labelled_fields(self.project),
            labels=labels,
            branch=outline.under(TOP, trail),
            **self.search(outline),
            **(self._details(label, outline, trail) if trail else {}),
        )

    def _details(self, label: Label, outline: Outline, trail: list[int]) -> dict[str, Any]:
        siblings = outline.siblings(trail[-1])
        count, is_partial = answer_count(self.project, label)
        return {
            "label": label,
            "chosen": outline.row(trail[-1]),
            "ancestors": [outline.row(step) for step in trail[:-1]],
            "aliases": list(label.aliases.all()),
            "answer_count": count,
            "counted_among": is_partial and MOST_COUNTED,
            # Only deleting the label searches all of a large project.
            "is_used": count > 0 or (not is_partial and is_used(self.project, label)),
            "is_first": siblings[0] == trail[-1],
            "is_last": siblings[-1] == trail[-1],
        }


class Fragment(LabelsPage):
    """A piece of the tree for the editor's script: search results, children or more siblings."""

    def get(self, request: HttpRequest, part: str, label_id: int = 0) -> HttpResponse:
        outline = Outline(self.field)
        if part == "matches":
            context = self.search(outline)
        else:
            number = self.field.labels.number[label_id]
            if part == "children" and not outline.row(number).child_count:
                raise Http404
            branch = outline.under(number, []) if part == "children" else outline.around(number, [])
            context = {"branch": branch}
        template = "matches" if part == "matches" else "branch"
        return render(
            request, f"console/labels/{template}.html", context | {"project": self.project}
        )


urlpatterns = [
    path("labels/", needs(Editor, read=Can.VIEW, write=Can.CONFIGURE), name="labels"),
    path(
        "labels/matches/", needs(Fragment, read=Can.VIEW), {"part": "matches"}, name="label-matches"
    ),
    path("labels/<int:label_id>/", needs(Editor, read=Can.VIEW, write=Can.CONFIGURE), name="label"),
    path(
        "labels/<int:label_id>/children/",
        needs(Fragment, read=Can.VIEW),
        {"part": "children"},
        name="label-children",
    ),
    path(
        "labels/<int:label_id>/siblings/",
        needs(Fragment, read=Can.VIEW),
        {"part": "siblings"},
        name="label-siblings",
    ),
]
