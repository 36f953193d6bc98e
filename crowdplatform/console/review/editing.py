"""Correcting a question, and deleting it."""

import hashlib
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse

from crowdplatform.console.parts.base import FormPage
from crowdplatform.console.review.question import OfQuestion
from crowdplatform.exchange.files import replacements
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.projects.models import Answer, Project, Question
from crowdplatform.projects.questions import correcting

_FATES = {
    "keep": "Keep them: the meaning is the same, as with a typo.",
    "discard": "Discard them, and ask again. Predictions, flags, reviews and your own label go "
    "too. The answers still count against the budget, and for their workers.",
}


class CorrectionForm(forms.Form):
    answers = forms.ChoiceField(
        choices=_FATES,
        widget=forms.RadioSelect,
        error_messages={"required": "Say what happens to its answers."},
    )

    def __init__(self, *args: Any, project: Project, question: Question, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.question = question
        # By a digest of the name, which may hold any character, and not by a place that may move.
        self.columns = {
            f"cell-{hashlib.sha256(column['name'].encode()).hexdigest()[:12]}": column
            for column in project.columns
        }
        for name, column in self.columns.items():
            self.fields[name] = self._field(column)

    def _field(self, column: dict[str, Any]) -> forms.Field:
        name, text = column["name"], str(self.question.data.get(column["name"], ""))
        label = f"{name} (hidden from workers)" if column["hidden"] else name
        if name in self.question.media:
            about = f"It shows {text}. Choose a file to replace it."
            return forms.FileField(label=label, help_text=about, required=False)
        rows = min(max(text.count("\n"), len(text) // 70) + 2, 16)
        return _Cell(
            label=label,
            initial=text,
            required=False,
            strip=False,
            show_hidden_initial=True,
            widget=forms.Textarea({"rows": rows, "dir": "auto"}),
        )

    def cells(self) -> list[forms.BoundField]:
        return [self[name] for name in self.columns]

    def changes(self) -> dict[str, Any]:
        """The cells changed since the form was drawn, so that a colleague's newer changes
        survive.
        """
        changed = (name for name in self.columns if name in self.changed_data)
        return {self.columns[name]["name"]: self.cleaned_data[name] for name in changed}


class _Cell(forms.CharField):
    def to_python(self, value: Any) -> str:
        """Return the text with plain line breaks, where browsers send CR LF."""
        return (super().to_python(value) or "").replace("\r\n", "\n")


class _AboutQuestion(FormPage, OfQuestion):
    tab = "results"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        answers = Answer.objects.to(self.project, [self.question.pk]).count()
        return super().get_context_data(question=self.question, answer_count=answers, **context)


class CorrectQuestion(_AboutQuestion):
    template_name = "console/question/correct.html"
    title = "Correct the question"
    form_class = CorrectionForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"project": self.project, "question": self.question}

    def save(self, form: CorrectionForm) -> HttpResponse:
        changes, keeps = form.changes(), form.cleaned_data["answers"] == "keep"
        cells = {name: new for name, new in changes.items() if isinstance(new, str)}
        files = {name: Source.from_upload(changes[name]) for name in changes.keys() - cells.keys()}
        with replacements.uploaded(self.project, files) as uploads:
            correcting.correct(
                self.project, self.user, self.question, cells, uploads, keep_answers=keeps
            )
        if not keeps:
            messages.success(self.request, f"“{self.question}” starts afresh, with no answers.")
        elif changes:
            messages.success(self.request, f"“{self.question}” is corrected. Its answers stay.")
        else:
            messages.info(self.request, "Nothing was changed.")
        return self.go_to("question", self.question.pk)


class DeleteQuestion(_AboutQuestion):
    template_name = "console/question/delete.html"
    title = "Delete the question"
    form_class = forms.Form

    def save(self, form: forms.Form) -> HttpResponse:
        correcting.delete(self.project, self.user, [self.question.pk])
        messages.success(self.request, f"“{self.question}” is deleted.")
        return self.go_to("results")
