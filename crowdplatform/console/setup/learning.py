"""What a project learns from its questions' content, and the upload of one's own vectors."""

from typing import Any

import numpy as np
from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse

from assignment.content import guess
from assignment.quality.sources import CONTENT
from crowdplatform.classifier import freezing
from crowdplatform.console.parts.base import FormPage, ProjectAction
from crowdplatform.console.parts.by_field import FieldPage, link
from crowdplatform.console.parts.charts import Bar, bars
from crowdplatform.console.parts.figures import percent
from crowdplatform.console.project_form.wording import encoder_title
from crowdplatform.console.setup.classifier import TrialForm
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
        by_field = summary.read_all(self.project)
        figures = by_field.get(self.field.key, Summary())
        context |= learning_figures(self.project, self.field, figures)
        if any(each.content and each.content.get("has_predictor") for each in by_field.values()):
            context = {"has_classifier": True, "trial": TrialForm(self.project)} | context
        audit = next((each for each in figures.sources if each.kind == CONTENT), None)
        context["content_audit"] = audit and (percent(audit.alone), audit.size)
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


class TryClassifier(Learning):
    """The same page, with what the classifier makes of one item. Nothing is stored."""

    def post(self, request: HttpRequest, **kwargs: Any) -> HttpResponse:
        trial, labelled = TrialForm(self.project, request.POST, request.FILES), []
        if trial.is_valid():
            try:
                labelled = trial.labelled_by(freezing.current(self.project))
            except ValidationError as refusal:
                trial.add_error(None, refusal)
        return self.show(form=VectorsForm(), trial=trial, labelled=labelled, has_classifier=True)


class RetryEncoding(ProjectAction):
    tab = "learning"

    def act(self, **ids: Any) -> str:
        encoding.retry(self.project)
        return "Encoding is being tried again."
