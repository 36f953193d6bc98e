from typing import Any

from rest_framework import serializers

from assignment.content import DECIDERS
from assignment.kinds.kind import LIKELIEST
from crowdplatform.api import paging
from crowdplatform.api.filters import FILTERS, Filters, selected
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import Value, by_field
from crowdplatform.projects.arms import lineup, stock
from crowdplatform.projects.fields import collected
from crowdplatform.projects.models import Project, Question
from crowdplatform.results.delivered import recording
from crowdplatform.results.reading import Results
from crowdplatform.results.refit.catching_up import catch_up
from crowdplatform.results.refit.reporting import Reported


class Chance(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    probability = serializers.FloatField()


class FieldResult(serializers.Serializer):
    confidence = serializers.FloatField(allow_null=True)
    distribution = Chance(many=True, required=False, help_text="Of labels, tags or preferences.")
    standard_error = serializers.FloatField(required=False, help_text="Of a rating.")
    doubtful = Value(required=False, help_text="Spans or boxes that were too unsure to include.")
    decided_by = serializers.ChoiceField(DECIDERS[1:], required=False)


class Result(serializers.Serializer):
    question = serializers.CharField()
    label = Value(allow_null=True, help_text="Null until an answer or content gives one.")  # type: ignore[assignment]
    confidence = serializers.FloatField(allow_null=True)
    answers = serializers.IntegerField()
    role = serializers.ChoiceField(Question.Role.values, source="question.role")
    distribution = Chance(many=True, help_text=f"The {LIKELIEST} likeliest labels at most.")
    decided_by = serializers.ChoiceField(DECIDERS[1:], allow_null=True)
    settled = serializers.BooleanField()
    values = by_field(required=True, help_text="By field key. A text field has a list.")
    details = serializers.DictField(
        child=FieldResult(), help_text="By key, for each field that is inferred."
    )


class ResultQuery(paging.PageQuery, Filters):
    pass


class ResultList(ProjectRoute):
    @operation("listResults", query=ResultQuery, reply=paging.page_of(Result))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """One result a question. They cover every answer so far."""
        project = lineup.view_of(self.project, query.get("arm"))
        catch_up(project)
        if project.state != Project.State.RUNNING:  # Scripts poll a running project.
            recording.note_taken(project)
        questions = Question.objects.visible(project).defer("data", "media")
        if query.keys() & FILTERS:
            numbers = selected(project, self.field, query)
            page = paging.cut_among(self.request, query, questions, numbers)
        else:
            page = paging.cut(self.request, query, questions, "number")
        return paging.Page(_rows(project, page.results) if page.results else [], page.next)


def _rows(project: Project, questions: list[Question]) -> list[dict[str, Any]]:
    fields = {field.key: Results(project, field).of(questions) for field in project.fitted_fields}
    main, texts = fields[project.main_field.key], collected.of(project, [q.pk for q in questions])
    rows, counts = [], stock.answer_counts(project, questions)
    for at, question in enumerate(questions):
        details = {key: _details(fields[key], at) for key in fields if key not in texts}
        row = {"question": question, "label": main.public(at), "distribution": []}
        row |= details.get(main.field.key) or _details(main, at)
        row["answers"] = counts[at]
        row["settled"] = question.settlement is not None
        row["values"] = {
            key: [text.value for text in texts[key][question.pk]]
            if key in texts
            else fields[key].public(at)
            for key in project.fields
        }
        row["details"] = details
        rows.append(row)
    return rows


def _details(reported: Reported, at: int) -> dict[str, Any]:
    if reported.stored(at) is None:
        return {"confidence": None}
    own = {"confidence": reported.confidence[at], "decided_by": DECIDERS[reported.decider[at]]}
    return own | reported.details(at)
