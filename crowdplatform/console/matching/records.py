"""A matching project's records: adding them, picking their columns, finding and deleting them."""

from typing import Any

import numpy as np
from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse

from crowdplatform.console.matching import cards
from crowdplatform.console.parts.base import FormPage, ProjectAction, ProjectPage
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.wording import counted
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project, Record
from crowdplatform.projects.questions import content
from crowdplatform.projects.records import columns, editing
from crowdplatform.results.matching import grouping
from crowdplatform.search import finding

PAGE_SIZE = 25
#: Uploads that the page lists, because they are under way or need the requester.
_UNFINISHED = [
    Import.State.UPLOADED,
    Import.State.QUEUED,
    Import.State.RUNNING,
    Import.State.FAILED,
]


class ComparedForm(forms.Form):
    """Which columns are compared. Its fields go by position, since a name can be any text."""

    one_each = forms.BooleanField(required=False)

    def __init__(self, *args: Any, project: Project, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.project, self.initial["one_each"] = project, project.one_each
        self._places = {column["name"]: at for at, column in enumerate(project.columns)}
        partners = {right: left for left, right in content.pairs(project.columns)}
        lefts = {c["name"]: name for name, c in columns.of_side(project, columns.LEFT).items()}
        for side in columns.sides_of(project):
            for name, column in columns.of_side(project, side).items():
                at = self._places[column["name"]]
                # The page names the columns that it lists, since an unticked box sends nothing.
                self.fields[f"listed-{at}"] = forms.CharField(
                    initial=column["name"], required=False, strip=False, widget=forms.HiddenInput
                )
                self.fields[f"used-{at}"] = forms.BooleanField(
                    initial=not column["hidden"], required=False, label=name
                )
                if side == columns.RIGHT:
                    self.fields[f"beside-{at}"] = forms.ChoiceField(
                        choices={"": "Whichever fits"} | lefts,
                        initial=partners.get(column["name"]),
                        required=False,
                        widget=forms.Select({"aria-label": f"Compare {name} with"}),
                    )

    def of_side(self, side: str) -> list[dict[str, Any]]:
        """Return the form's fields for each column of one table."""
        return [
            {"name": name}
            | {part: self[key] for part in _PARTS if (key := f"{part}-{at}") in self.fields}
            for name, column in columns.of_side(self.project, side).items()
            for at in [self._places[column["name"]]]
        ]

    def changes(self) -> list[dict[str, Any]]:
        """Return the new settings of the columns that the page listed."""
        given = self.cleaned_data
        return [
            {"name": name, "hidden": not given[f"used-{at}"], "beside": given.get(f"beside-{at}")}
            for name, at in self._places.items()
            if given.get(f"listed-{at}") == name
        ]


_PARTS = ("listed", "used", "beside")


class Records(FormPage, ProjectPage):
    template_name = "console/matching/records.html"
    title = "Records"
    tab = "records"
    form_class = ComparedForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"project": self.project}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = super().get_context_data(**context)
        project, query = self.project, self.request.GET.get("q", "")[: finding.LONGEST]
        if not project.match:
            return context
        numbers: Any = range(project.record_count)
        if query:
            numbers = list(grouping.search(project, query)[: grouping.MOST_FOUND])
        elif deleted := Record.objects.deleted_numbers(project):
            numbers = np.delete(np.arange(project.record_count), deleted)
        page = Paginator(numbers, PAGE_SIZE).get_page(self.request.GET.get("page"))
        records = cards.load(project, [int(number) for number in page])
        sides = columns.sides_of(project)
        uploads = project.imports.filter(state__in=_UNFINISHED, holds_files=True)
        return context | {
            "limits": limits,
            "uploads": uploads.defer("files", "ignored").order_by("pk"),
            "tables": [self._table(side, context["form"]) for side in sides],
            "missing_side": next(
                (side for side in sides if side not in project.records_by_side), ""
            ),
            "query": query,
            "page": page,
            "captions": cards.captions(project),
            "lines": [cards.lines(project, [each])[0] for each in records.values()],
        }

    def _table(self, side: str, form: ComparedForm) -> dict[str, Any]:
        count, fields = self.project.records_by_side.get(side, 0), form.of_side(side)
        # The right table mostly comes last, so its examples are found soonest from the end.
        order = "-number" if side == columns.RIGHT else "number"
        own = Record.objects.of(self.project).filter(side=side).order_by(order)
        first = list(own.values_list("data", flat=True)[:20]) if count else []
        for each in fields:
            each["sample"] = next((row[each["name"]] for row in first if each["name"] in row), "")
        return {"side": side, "count": count, "columns": fields}

    def save(self, form: ComparedForm) -> HttpResponse:
        editing.check_matches(self.project)
        if changes := form.changes():
            setup.set_columns(self.project, self.user, changes)
        setup.update(self.project, self.user, one_each=form.cleaned_data["one_each"])
        messages.success(self.request, "The columns are saved.")
        return self.go_to("records")


class DeleteRecords(ProjectAction):
    tab = "records"

    def act(self, **ids: Any) -> str:
        records, posted = Record.objects.of(self.project), self.request.POST
        if "table" in posted:
            numbers = list(records.filter(side=posted["table"]).values_list("number", flat=True))
        else:
            numbers = [each.number for each in cards.posted(self.project, posted.getlist("record"))]
        return f"Deleted {counted(editing.delete(self.project, self.user, numbers), 'records')}."
