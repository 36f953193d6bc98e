"""What a project learns from its questions' content, and the upload of one's own vectors."""

from typing import Any

import numpy as np
from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse

from assignment.content import guess
from crowdplatform.console.parts.base import FormPage, ProjectAction
from crowdplatform.console.parts.by_field import FieldPage, link
from crowdplatform.console.parts.charts import Bar, bars
from crowdplatform.console.parts.figures import percent
from crowdplatform.console.project_form.wording import encoder_title
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.exchange.readers.vectors import read_vectors
from crowdplatform.learning import encoding, own_vectors, progress
from crowdplatform.projects.models import Field, Project
from crowdplatform.results import snapshots
from crowdplatform.results.refit import summary
from crowdplatform.results.refit.summary import Summary

DECIDER_TITLES = {
    "people": "People",
    "content": "Content",
    "model": "A model's prediction",
    "requester": "You",
}


def learning_figures(project: Project, field: Field, figures: Summary) -> dict[str, Any]:
    """Return the context of `console/learning/figures.html`, which the dashboard shows too."""
    status = progress.read(project)
    rows = [
        Bar(title, count, f"{count:,}", link("results", project, field, decided_by=name))
        for name, title in DECIDER_TITLES.items()
        if (count := figures.decided_by.get(name))
    ]
    return {
        "learning": status,
        "encoder": encoder_title(status.encoder),
        "decider_bars": bars(rows),
        "prediction_bars": _prediction_bars(figures.content or {}),
    }


def _prediction_bars(content: dict[str, Any]) -> list[tuple[Bar, float]]:
    titles = {"agreement": "Content", "chance": "Guessing"} if content.get("tested") else {}
    return bars(
        [Bar(title, content[key], percent(content[key])) for key, title in titles.items()], full=1
    )


def content_guesses(project: Project, field: Field, numbers: list[int]) -> dict[int, str]:
    """Return the label that content alone gives each of these questions, where it gives one."""
    if not (numbers and (names := field.type.label_names())):
        return {}
    if not (prior := snapshots.prior_of(project, field, np.array(numbers, int))):
        return {}
    labels = guess(prior)[0].tolist()
    return {n: names[label] for n, label in zip(numbers, labels, strict=True) if label >= 0}


class VectorsForm(forms.Form):
    file = forms.FileField(
        label="File of vectors",
        help_text="NumPy's .npz, with the arrays ids (the questions' own) and vectors.",
        widget=forms.FileInput({"accept": ".npz"}),
    )


class Learning(FormPage, FieldPage):
    template_name = "console/learning.html"
    title = "Learning"
    tab = "learning"
    form_class = VectorsForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        figures = summary.read(self.project, self.field)
        context |= learning_figures(self.project, self.field, figures)
        return super().get_context_data(summary=figures, **context)

    def save(self, form: VectorsForm) -> HttpResponse:
        try:
            ids, vectors = read_vectors(Source.from_upload(form.cleaned_data["file"]))
            own_vectors.add(self.project, self.user, ids, vectors)
        except BadFile as fault:
            raise ValidationError({"file": str(fault)}) from fault
        except ValidationError as refusal:
            raise ValidationError({"file": refusal.messages}) from refusal
        messages.success(self.request, "The vectors are stored, and the project learns from them.")
        return self.go_to("learning")


class RetryEncoding(ProjectAction):
    tab = "learning"

    def act(self, **ids: Any) -> str:
        encoding.retry(self.project)
        return "Encoding is being tried again."
