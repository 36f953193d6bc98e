"""Drawing an audit, what it has measured, and putting its labels right."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from crowdplatform.console.parts.base import FormPage, ProjectPage
from crowdplatform.console.parts.by_field import FieldPage
from crowdplatform.console.parts.charts import Scale
from crowdplatform.console.parts.choosing import ReviewForm
from crowdplatform.console.parts.tiles import Tile
from crowdplatform.projects.models import AuditLabel
from crowdplatform.projects.review import auditing
from crowdplatform.results import snapshots
from crowdplatform.results.quality import breakdown
from crowdplatform.results.refit import summary
from crowdplatform.work import audits

PAGE_SIZE = 25


class DrawForm(forms.Form):
    size = forms.IntegerField(
        label="Questions to draw",
        initial=100,
        min_value=1,
        max_value=audits.MAX_SIZE,
        help_text="Near 90% accuracy, 100 give about ±6 points, and 400 about ±3. "
        "You can stop at any time.",
    )


class Audit(FormPage, FieldPage):
    template_name = "console/audit.html"
    title = "Audit"
    tab = "audit"
    form_class = DrawForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        project = self.project
        summaries, sample = summary.read_all(project), auditing.progress(project)
        # Until the next refit, the summary still has the figure of an audit that was discarded.
        if not sample.labelled:
            summaries = {key: replace(each, audit=None) for key, each in summaries.items()}
        figures = summaries[self.field.key]
        audit = figures.audit
        labelled = project.audit_labels.filter(values__has_key=self.field.key).count()
        if audit and audit.low is not None and audit.high is not None:
            context["scale"] = Scale.of(audit.low, audit.high, audit.value, figures.estimate)
        if sample.done:
            context |= self._labels(figures)
        counted = snapshots.in_force(project).filter(revision__gte=project.revision)
        return super().get_context_data(
            summary=figures,
            audit=audit,
            sample=sample,
            can_draw=auditing.can_draw(project),
            sources=breakdown.named(project, figures.sources) if audit else [],
            summaries=summaries,
            without_result=labelled - (audit.size if audit else 0),
            is_behind=sample.done and not counted.exists(),
            **context,
        )

    def _labels(self, figures: summary.Summary) -> dict[str, Any]:
        """List each label with the result that it was compared with, as the figure counted it."""
        results = dict(figures.audit_results)
        differences = dict(figures.audit.differences) if figures.audit else {}
        project, query = self.project, self.request.GET
        rows, shows_all = auditing.done(project), query.get("show") == "all"
        if not shows_all:
            rows = rows.filter(question__number__in=differences)
        page = Paginator(rows, PAGE_SIZE).get_page(query.get("page"))
        listed = [
            (row, Tile(project, row.question), results.get(row.question.number)) for row in page
        ]
        return {"page": page, "listed": listed, "shows_all": shows_all}

    def save(self, form: DrawForm) -> HttpResponse:
        audits.draw(self.project, self.user, form.cleaned_data["size"])
        return redirect("work:audit", self.project.pk)


class Correct(FormPage, ProjectPage):
    template_name = "console/audit/correct.html"
    tab = "audit"
    form_class = ReviewForm

    @cached_property
    def row(self) -> AuditLabel:
        return get_object_or_404(auditing.done(self.project), question=self.kwargs["question_id"])

    def get_form_kwargs(self) -> dict[str, Any]:
        project, shown = self.project, self.row.values or {}
        asked = [f for f in project.fields.values() if f.type.is_inferred or f.key in shown]
        about = {"project": project, "question": self.row.question, "shown": shown}
        return super().get_form_kwargs() | about | {"asked": asked}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(title=self.row.question.name, row=self.row, **context)

    def save(self, form: ReviewForm) -> HttpResponse:
        question = self.row.question
        auditing.correct(self.project, self.user, question, form.values(), replace=True)
        messages.success(self.request, f"The audit label of “{question}” is saved.")
        return self.go_to("audit", query=self.request.GET)


class Restart(ProjectPage):
    template_name = "console/audit/restart.html"
    title = "Start the audit afresh"
    tab = "audit"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(sample=auditing.progress(self.project), **context)

    def post(self, request: HttpRequest) -> HttpResponse:
        auditing.restart(self.project, self.user)
        messages.success(request, "The audit is discarded. Draw a new sample when you are ready.")
        return self.go_to("audit")
