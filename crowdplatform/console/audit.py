"""Drawing an audit, and what it has measured."""

from typing import Any

import numpy as np
from django import forms
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import redirect

from crowdplatform.console.base import FormPage, ProjectPage
from crowdplatform.console.charts import Scale
from crowdplatform.console.results import Tile
from crowdplatform.projects import auditing
from crowdplatform.projects.models import AuditLabel
from crowdplatform.results import summary
from crowdplatform.results.evidence import label_numbers
from crowdplatform.results.reading import Results

MOST_LISTED = 25


class DrawForm(forms.Form):
    size = forms.IntegerField(
        label="Questions to draw",
        initial=100,
        min_value=1,
        max_value=auditing.MAX_SIZE,
        help_text="Near 90% accuracy, 100 give about ±6 points, and 400 about ±3. "
        "You can stop at any time.",
    )


class Audit(FormPage, ProjectPage):
    template_name = "console/audit.html"
    title = "Audit"
    tab = "audit"
    form_class = DrawForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        figures = summary.read(self.project)
        sample = self.project.audit_labels.aggregate(
            drawn=Count("pk"),
            labelled=Count("label"),
            waiting=Count("pk", filter=Q(label=None, skipped=False)),
        )
        sample["done"] = sample["drawn"] - sample["waiting"]
        audit = figures.audit
        if audit and audit.low is not None and audit.high is not None:
            context["scale"] = Scale.of(audit.low, audit.high, audit.value, figures.estimate)
        if sample["labelled"]:
            context |= self._differences()
        is_behind = sample["labelled"] > (audit.size if audit else 0)
        return super().get_context_data(
            summary=figures, sample=sample, is_behind=is_behind, **context
        )

    def _differences(self) -> dict[str, Any]:
        """Only of questions that are labelled already, so the rest of the audit stays blind."""
        project = self.project
        labelled = project.audit_labels.filter(
            label__isnull=False, question__number__lt=project.question_count
        )
        rows = labelled.order_by("pk").values_list("pk", "question__number", "label")
        ids, numbers, labels = np.array(rows, int).reshape(-1, 3).T
        result, confidence = Results(project).overview()
        differing = ids[result[numbers] != label_numbers(project, labels)]
        listed = AuditLabel.objects.filter(pk__in=differing[:MOST_LISTED].tolist())
        differences = []
        for row in listed.select_related("question").order_by("pk"):
            number = row.question.number
            tile = Tile(project, row.question, result[number], float(confidence[number]))
            differences.append((row, tile))
        return {"differences": differences, "difference_count": len(differing)}

    def save(self, form: DrawForm) -> HttpResponse:
        auditing.draw(self.project, self.user, form.cleaned_data["size"])
        return redirect("work:audit", self.project.pk)
