"""The gallery's actions on many questions: making gold, bulk edits, and undoing those."""

import re
from typing import Any
from urllib.parse import unquote

from django import forms
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import pluralize
from django.urls import path

from assignment.kinds.kind import Stored
from crowdplatform.console.parts.base import ProjectAction, ProjectPage
from crowdplatform.console.parts.choosing import ValueField
from crowdplatform.console.review.gallery import FilterForm
from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.access.rule import needs
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import BulkEdit, Field, Project, Question
from crowdplatform.projects.questions import decisions
from crowdplatform.results import bulk_edits
from crowdplatform.results.reading import Results

PAGE_SIZE = 50
_ID = re.compile(r"\d{1,18}", re.ASCII)


class _NewValue(ValueField):
    """A whole value, where a filter would take one label of several."""

    def __init__(self, project: Project, field: Field) -> None:
        super().__init__(project, field, "New value", label="New value")
        if field.type.is_list:
            self.widget = forms.TextInput({"placeholder": "Labels, with ; between"})
        # The browser then asks for a missing value itself, and so the ticks are not lost.
        self.widget.attrs["required"] = True

    def clean(self, value: Any) -> Stored | None:
        text = forms.CharField.clean(self, value)
        return self.kind.read(text) if text else None


class BulkForm(forms.Form):
    action = forms.ChoiceField(choices=BulkEdit.Action)
    everything = forms.BooleanField(required=False)

    def __init__(self, project: Project, field: Field, data: Any = None) -> None:
        super().__init__(data)
        can_relabel = field.type.is_inferred and not field.type.reads_question
        if can_relabel and (data is None or data.get("action") == BulkEdit.Action.RELABEL):
            self.fields["value"] = _NewValue(project, field)


class _GalleryAction(ProjectAction):
    def ticked(self) -> dict[int, Values]:
        """Return the results that were on the screen, by the id of each ticked question."""
        posted = self.request.POST
        boxes, bare = posted.getlist("question"), posted.getlist("without_result")
        if not (boxes or bare):
            raise ValidationError("Tick at least one result.")
        if not all(map(_ID.fullmatch, bare)):
            raise Http404("No such question.")
        shown = dict(_read_box(self.project, box) for box in boxes)
        shown.update((int(pk), {}) for pk in bare)
        if Question.objects.visible(self.project).filter(pk__in=shown).count() != len(boxes + bare):
            raise Http404("No such question.")
        return shown

    def go_back(self) -> HttpResponse:
        return self.go_to("results", query=self.request.GET)


class MakeGold(_GalleryAction):
    """This action makes the ticked questions gold, with the results that were on the screen."""

    def act(self, **ids: Any) -> str:
        if "everything" in self.request.POST:
            raise ValidationError("Gold tests workers, so tick each result that you have checked.")
        if not all((gold := self.ticked()).values()):
            raise ValidationError("A question without a result cannot be made gold here. Open it.")
        with locked(self.project.pk) as project:
            decisions.check_agrees(project, gold)
            decisions.set_gold(project, self.user, gold, reviewed=True)
        return f"{len(gold):,} question{pluralize(len(gold), ' is,s are')} now gold."


class StartEdit(_GalleryAction):
    """This action edits the ticked questions, or all that the gallery's filters select."""

    def act(self, **ids: Any) -> str:
        project, filters = self.project, FilterForm(self.project, self.request.GET)
        field = filters.field
        form = BulkForm(project, field, self.request.POST)
        if not form.is_valid():
            raise ValidationError([str(text) for texts in form.errors.values() for text in texts])
        action, shown = form.cleaned_data["action"], None
        if form.cleaned_data["everything"]:
            numbers = filters.ranked(Results(project, field))[:]
        else:
            ticked = self.ticked()
            found = dict(Question.objects.filter(pk__in=ticked).values_list("number", "pk"))
            numbers = list(found)
            if action == BulkEdit.Action.OVERRULE:
                decisions.check_agrees(project, ticked)
                shown = {number: ticked[pk].get(field.key) for number, pk in found.items()}
        value = form.cleaned_data.get("value")
        edit = bulk_edits.start(
            project, self.user, action, numbers, field, value=value, shown=shown
        )
        return "The edit has begun." if edit.is_at_work else "The edit is done."


class UndoEdit(_GalleryAction):
    def act(self, **ids: Any) -> str:
        edit = get_object_or_404(self.project.bulk_edits, pk=ids["edit_id"])
        edit = bulk_edits.undo(edit, self.user)
        if edit.is_at_work:
            return "The edit is being undone."
        if edit.restored < edit.changed:
            put_back = (
                f"{edit.restored:,} of its {edit.changed:,} question{pluralize(edit.changed)}"
            )
            return f"The edit is undone for {put_back}. The rest had been changed since."
        return "The edit is undone."

    def go_back(self) -> HttpResponse:
        if "from_list" in self.request.POST:
            return self.go_to("bulk-edits", query=self.request.GET)
        return super().go_back()


def latest_edits(project: Project) -> QuerySet[BulkEdit]:
    return project.bulk_edits.defer("selection", "shown").select_related("actor").order_by("-pk")


def described(edits: Any) -> list[tuple[BulkEdit, str]]:
    return [(edit, bulk_edits.in_words(edit)) for edit in edits]


class Edits(ProjectPage):
    template_name = "console/bulk_edits.html"
    title = "Bulk edits"
    tab = "results"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        paginator = Paginator(latest_edits(self.project), PAGE_SIZE)
        page = paginator.get_page(self.request.GET.get("page"))
        return super().get_context_data(page=page, edits=described(page), **context)


def _read_box(project: Project, box: str) -> tuple[int, Values]:
    """Return the question's id and the values that `Tile.box` wrote."""
    (pk, *cells), fields = box.split(":"), project.inferred_fields
    if not (_ID.fullmatch(pk) and any(cells)):
        raise Http404("No such question.")
    if len(cells) != len(fields):
        raise ValidationError("The fields have just changed. Look at the results again.")
    try:
        return int(pk), {
            field.key: field.type.from_entries(list(map(unquote, cell.split(","))))
            for field, cell in zip(fields, cells, strict=True)
            if cell
        }
    except ValidationError:
        raise Http404("No such value.") from None


urlpatterns = [
    path("results/gold/", needs(MakeGold, write=Can.REVIEW), name="make-gold"),
    path("results/edits/", needs(Edits, read=Can.VIEW), name="bulk-edits"),
    path("results/edits/start/", needs(StartEdit, write=Can.REVIEW), name="start-bulk-edit"),
    path(
        "results/edits/<int:edit_id>/undo/",
        needs(UndoEdit, write=Can.REVIEW),
        name="undo-bulk-edit",
    ),
]
