"""Asking for a guarantee, and seeing how much is left to label for it."""

from decimal import Decimal
from typing import Any

from django import forms
from django.http import HttpResponse

from assignment.quality.guarantee import Promise
from crowdplatform.console.parts.base import FormPage, ProjectAction
from crowdplatform.console.parts.by_field import FieldPage, chosen
from crowdplatform.console.parts.choosing import ValueField
from crowdplatform.projects.models import Field, Project
from crowdplatform.results.quality import guarantees


def _least(label: str, help_text: str = "") -> forms.DecimalField:
    return forms.DecimalField(
        label=f"{label}, in %",
        help_text=help_text,
        required=False,
        min_value=Decimal(100 * guarantees.LOWEST),
        max_value=100,
        decimal_places=2,
    )


class PromiseForm(forms.Form):
    accuracy = _least("Least accuracy", "The share of the results that must be right.")
    precision = _least("Least precision", "Of the results with the label, those that are right.")
    recall = _least("Least recall", "Of the questions that truly have it, those that are found.")

    def __init__(self, project: Project, field: Field, **options: Any) -> None:
        super().__init__(**options)
        self.kind = field.type
        if guarantees.has_target(field):
            self.fields["label"] = ValueField(project, field, "Choose one", label="Label")
        else:
            del self.fields["precision"], self.fields["recall"]

    @property
    def promise(self) -> Promise:
        given = (self.cleaned_data.get(name) for name in Promise._fields)
        return Promise(*(each and float(each / 100) for each in given))

    def clean_label(self) -> int | None:
        """Return the label's id."""
        stored = self.cleaned_data["label"]
        ids = [] if stored is None else list(self.kind.label_ids(stored))
        if len(ids) > 1:
            raise forms.ValidationError("Choose one label.")
        return ids[0] if ids else None

    @property
    def shows_target(self) -> bool:
        return any(self[name].value() or self[name].errors for name in ("precision", "recall"))


class Guarantee(FormPage, FieldPage):
    template_name = "console/guarantee.html"
    title = "Guarantee"
    tab = "guarantee"
    form_class = PromiseForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"project": self.project, "field": self.field}

    def get_initial(self) -> dict[str, Any]:
        last = self.project.guarantees.filter(field=self.field).defer("design").first()
        promise = last.promise if last else Promise(accuracy=0.95)
        target = (last and last.target_id) or self.field.target_label_id
        shown = {name: f"{100 * least:g}" for name, least in promise._asdict().items() if least}
        return shown | {"label": target and self.field.labels.shown(target)}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        status = guarantees.status(self.project, self.field)
        return super().get_context_data(status=status, **context)

    def save(self, form: PromiseForm) -> HttpResponse:
        target = form.cleaned_data.get("label")
        guarantees.ask(self.project, self.user, self.field, form.promise, target)
        return self.go_to("guarantee", query=self.request.GET)


class Drop(ProjectAction):
    tab = "guarantee"

    def act(self, **ids: Any) -> str:
        field = chosen(self.project.fitted_fields, self.request.GET)
        guarantees.cancel(self.project, self.user, field)
        return "The guarantee is dropped. Your labels stay in the results."

    def go_back(self) -> HttpResponse:
        return self.go_to(self.tab, query=self.request.GET)
