"""Trying the project's classifier on one item, and downloading it."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponseBase

from assignment import InputError
from crowdplatform.classifier import Classifier, freezing
from crowdplatform.classifier.fields import Column
from crowdplatform.classifier.items import BadItem
from crowdplatform.console.parts.base import ProjectPage
from crowdplatform.console.parts.charts import Bar, bars
from crowdplatform.console.parts.figures import percent
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.learning.encoders import OWN_VECTORS
from crowdplatform.learning.models import Encoding
from crowdplatform.projects.models import Project

_LABELS_SHOWN = 5


class TrialForm(forms.Form):
    """A box, or a file, for each column that the project's encoder reads."""

    prefix = "item"

    def __init__(self, project: Project, *args: Any) -> None:
        super().__init__(*args)
        own = Encoding.objects.filter(project=project).exclude(encoder=OWN_VECTORS)
        self.columns = own.values_list("inputs", flat=True).first() or []
        for place, (name, kind) in enumerate(self.columns):
            self.fields[str(place)] = (
                forms.CharField(widget=forms.Textarea({"rows": 3, "dir": "auto"}))
                if kind == "text"
                else forms.FileField(widget=forms.FileInput({"accept": "image/*"}))
            )
            self.fields[str(place)].label, self.fields[str(place)].required = name, False

    def clean(self) -> None:
        if not self.errors and not any(self.cleaned_data.values()):
            raise ValidationError("Give the classifier something to label.")

    def labelled_by(self, classifier: Classifier) -> list[dict[str, Any]]:
        """Return what to show of each field that the classifier gives a value."""
        item = {}
        for (name, kind), cell in zip(self.columns, self.cleaned_data.values(), strict=True):
            item[name] = Source.from_upload(cell) if cell and kind == "pictures" else cell
        try:
            ((_, columns),) = classifier.batches([item])
        except InputError as fault:
            raise ValidationError(
                fault.problem if isinstance(fault, BadItem) else str(fault)
            ) from None
        titles = {field["key"]: field["title"] for field in classifier.card["fields"]}
        shown = [_shown(titles[key], each) for key, each in columns.items() if each.has_result[0]]
        if not shown:
            raise ValidationError("The classifier knows nothing that is in this, and has no guess.")
        return shown


def _shown(title: str, column: Column) -> dict[str, Any]:
    chances = column.details(0).get("distribution", [])[:_LABELS_SHOWN]
    rows = [
        Bar(each["label"], each["probability"], percent(each["probability"])) for each in chances
    ]
    return {
        "title": title,
        "value": column.kind.text(column.kind.result(column.beliefs.result[0])),
        "confidence": percent(column.confidences()[0]),
        "bars": bars(rows, full=1),
    }


class Download(ProjectPage):
    def get(self, request: HttpRequest) -> HttpResponseBase:  # type: ignore[override]
        try:
            return freezing.download(self.project)
        except ValidationError as refusal:
            self.report(refusal)
            return self.go_to("learning")
