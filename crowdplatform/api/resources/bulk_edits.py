"""Overruling, relabelling or withdrawing many questions at once, with undo."""

from typing import Any

from django.core.exceptions import ValidationError
from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import MAX_ROWS, Body, Choice, Name
from crowdplatform.api.filters import FILTERS, Filters, selected
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.api.values import Value
from crowdplatform.projects.models import BulkEdit, Project, Question
from crowdplatform.results import bulk_edits
from crowdplatform.results.refit.catching_up import catch_up


class BulkEditSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    action = Choice(BulkEdit.Action.values)
    field = serializers.CharField(help_text="The key of the field that it decides.")
    state = Choice(BulkEdit.State.values)
    selected = serializers.IntegerField(help_text="How many questions it is about.")
    reached = serializers.IntegerField(help_text="How many of those it has come to.")
    changed = serializers.IntegerField(help_text="How many of those it has changed.")
    restored = serializers.IntegerField(help_text="How many of those an undo has put back.")
    summary = serializers.SerializerMethodField()
    actor = serializers.CharField(allow_null=True)
    created_at = serializers.DateTimeField()

    def get_summary(self, edit: BulkEdit) -> str:
        return bulk_edits.in_words(edit)


class Selection(Filters):
    arm = None  # type: ignore[assignment]


class NewBulkEdit(Body):
    action = Choice(
        BulkEdit.Action.values,
        help_text="`overrule` fixes each result as it is, and `relabel` puts `value` in its place.",
    )
    value = Value(required=False, help_text="For `relabel`.")
    questions = serializers.ListField(
        child=Name(), required=False, max_length=MAX_ROWS, help_text="Their ids."
    )
    everything = serializers.BooleanField(
        default=False, help_text="It must be true where no filter and no `questions` are given."
    )


def _numbers_of(project: Project, names: list[str]) -> set[int]:
    found = Question.objects.visible(project).filter(name__in=names)
    numbers = dict(found.values_list("name", "number"))
    if unknown := [name for name in names if name not in numbers]:
        raise ValidationError({"questions": f"There is no “{unknown[0]}”."})
    return set(numbers.values())


class BulkEdits(ProjectRoute):
    @operation("listBulkEdits", query=paging.PageQuery, reply=paging.page_of(BulkEditSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The bulk edits so far."""
        edits = self.project.bulk_edits.defer("selection", "shown").select_related("actor")
        return paging.cut(self.request, query, edits)

    @operation(
        "startBulkEdit", query=Selection, body=NewBulkEdit, reply=BulkEditSerializer, status=201
    )
    def post(self, query: dict[str, Any], body: dict[str, Any]) -> BulkEdit:
        """Overrule, relabel or withdraw some `questions`, or all that the filters select.

        An edit of more than 2,000 goes on in the background, until its `state` is `done`.
        """
        project, field = self.project, self.field
        if not (query.keys() & FILTERS or "questions" in body or body["everything"]):
            raise ValidationError({"questions": "Give `questions`, a filter, or `everything`."})
        try:
            value = field.type.clean(body["value"]) if "value" in body else None
        except ValidationError as error:
            raise ValidationError({"value": error}) from None
        catch_up(project)
        numbers: Any = selected(project, field, query)
        if "questions" in body:
            numbers = list(_numbers_of(project, body["questions"]).intersection(numbers.tolist()))
        return bulk_edits.start(project, self.user, body["action"], numbers, field, value=value)


class OneBulkEdit(ProjectRoute):
    @operation("getBulkEdit", reply=BulkEditSerializer)
    def get(self, edit_id: int) -> BulkEdit:
        """How far a bulk edit has come."""
        return self.project.bulk_edits.get(pk=edit_id)


class Undo(ProjectRoute):
    @operation("undoBulkEdit", reply=BulkEditSerializer)
    def post(self, edit_id: int) -> BulkEdit:
        """Stop a bulk edit, and put back each question that has not been changed since."""
        return bulk_edits.undo(self.project.bulk_edits.get(pk=edit_id), self.user)
