"""The records of a matching project."""

from typing import Any

from rest_framework import serializers

from crowdplatform.api import paging
from crowdplatform.api.fields import MAX_ROWS, Body, Choice, Counts, Name, Rows
from crowdplatform.api.resources.corrections import Deleted
from crowdplatform.api.resources.questions import Hiding, QuestionData
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.exchange.importing import adding
from crowdplatform.exchange.importing.staging.stage import Tally
from crowdplatform.projects.models import Project, Record
from crowdplatform.projects.records import editing
from crowdplatform.results.matching import grouping

_SIDE = "`left` or `right` between two tables, and null within one."


class RecordSerializer(serializers.Serializer):
    id = serializers.CharField(source="name")
    side = serializers.SerializerMethodField(help_text=_SIDE)
    data = serializers.DictField(child=serializers.CharField())  # type: ignore[assignment]

    def get_side(self, record: Record) -> str | None:
        return record.side or None


class RecordId(Body):
    id = Name(help_text="Your own. The two sides may use the same ids.")
    side = Choice(Record.Side.values, default=None, allow_null=True, help_text=_SIDE)


class NewRecord(RecordId):
    data = QuestionData(help_text="By column: text, a number or the URL of a picture.")  # type: ignore[assignment]


class NewRecords(Rows):
    child = NewRecord()


class RecordQuery(paging.PageQuery):
    side = Choice(Record.Side.values, required=False)


class RecordDeletion(Body):
    records = serializers.ListField(child=RecordId(), max_length=MAX_ROWS)


def named(project: Project, ids: list[dict[str, Any]], *, skips: bool = False) -> list[Record]:
    return editing.named(project, [(each["id"], each["side"] or "") for each in ids], skips=skips)


class Records(ProjectRoute):
    @operation("listRecords", query=RecordQuery, reply=paging.page_of(RecordSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The records in the order added, hidden columns included."""
        records = Record.objects.of(self.project).filter(**paging.filters(query))
        return paging.cut(self.request, query, records.defer("text"), "number")

    @operation("addRecords", query=Hiding, body=NewRecords, reply=Counts, status=201)
    def post(self, query: dict[str, Any], body: list[dict[str, Any]]) -> Tally:
        """Add up to 10,000 records, all or none. One that the project has already is skipped.

        A hidden column is neither shown nor compared. A new one that may give the answer away,
        such as `cluster_id`, is hidden.
        """
        for name in query["hidden"]:  # A misspelt one would show workers what they must not see.
            if not any(name in row["data"] for row in body):
                raise serializers.ValidationError({"hidden": f"There is no column “{name}”."})
        rows = ((row["id"], row["data"], row["side"] or "") for row in body)
        tally = adding.add_records(self.project, self.user, rows, query["hidden"], query["shown"])
        if self.project.state != Project.State.DRAFT:
            grouping.catch_up(Project.objects.get(pk=self.project.pk))
        return tally


class RecordDeletions(ProjectRoute):
    @operation("deleteRecords", body=RecordDeletion, reply=Deleted)
    def post(self, body: dict[str, Any]) -> dict[str, int]:
        """Delete up to 10,000 records for good, with their pairs and answers. Workers stay paid.

        Unknown ids are skipped, so a repeat is safe.
        """
        numbers = [each.number for each in named(self.project, body["records"], skips=True)]
        return {"deleted": editing.delete(self.project, self.user, numbers)}
