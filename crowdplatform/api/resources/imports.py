from typing import Any

from rest_framework import serializers
from rest_framework.parsers import MultiPartParser

from crowdplatform.api import paging
from crowdplatform.api.fields import Body, Choice, Name
from crowdplatform.api.routes import ProjectRoute, operation
from crowdplatform.exchange.importing import imports, undoing
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.readers.tables.table import Layout
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.projects.models import Record


class ImportSerializer(serializers.ModelSerializer):
    progress = serializers.FloatField(help_text="From 0 to 1.")
    notes = serializers.ListField(child=serializers.CharField(), help_text="For people.")
    ignored = serializers.SerializerMethodField(help_text="The first files passed over, and why.")
    mapping = serializers.SerializerMethodField(
        help_text="The role of each column that is read. For a large file, empty until it ends."
    )
    error = serializers.CharField(help_text="Why it failed; else empty.")

    class Meta:
        model = Import
        fields = (
            *("id", "name", "kind", "state", "progress", "added", "skipped", "notes"),
            *("ignored", "ignored_count", "error", "created_at", "finished_at", "mapping"),
        )

    def get_ignored(self, job: Import) -> dict[str, str]:
        return dict(job.ignored)

    def get_mapping(self, job: Import) -> dict[str, str]:
        return dict(job.mapping)


class NewImport(Body):
    files = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        allow_empty=False,
        help_text="A table, media, or both; loose or in a ZIP.",
    )
    kind = Choice(Import.Kind.values, default=Import.Kind.QUESTIONS)
    id = serializers.ListField(
        child=Name(), required=False, help_text="The column of the rows' ids, or several."
    )
    gold = Name(required=False, help_text="The column of their known labels.")
    shown = serializers.ListField(child=Name(), required=False, help_text="Columns for workers.")
    hidden = serializers.ListField(child=Name(), required=False, help_text="Columns for you alone.")
    field = Name(default="", help_text="The column that holds the label, if several could.")
    question_column = Name(
        required=False, help_text="In answers, gold or predictions. Part several with commas."
    )
    worker_column = Name(required=False)
    label_column = Name(required=False, help_text="The same as `field`.")
    field_columns = serializers.ListField(
        child=Name(),
        required=False,
        help_text="`KEY=COLUMN` for a field of the project, or `KEY=-` to leave it blank.",
    )
    layout = Choice(list(map(str, Layout)), required=False, help_text="Of a table of answers.")
    encoding = Name(required=False, help_text="Of text that is not Unicode, such as `cp1250`.")
    sheet = Name(required=False, help_text="Of a workbook.")
    has_header = serializers.BooleanField(allow_null=True, default=None)
    side = Choice(Record.Side.values, required=False, help_text="Of records, in two linked tables.")
    replace = serializers.BooleanField(
        default=False,
        help_text="Correct imported answers, and give gold despite a withdrawal or an overrule.",
    )
    skip_unreadable = serializers.BooleanField(
        default=False, help_text="Go on without damaged media, and list them in `ignored`."
    )
    model = Name(
        default="",
        max_length=limits.WORKER_CHARACTERS,
        help_text="Whose predictions these are; by default, the file's name.",
    )

    def validate(self, body: dict[str, Any]) -> dict[str, Any]:
        roles: dict[str, str] = {}
        for role in Role:
            named = body.pop(role, [])
            for column in named if isinstance(named, list) else [named]:
                if roles.setdefault(column, role) != role:
                    raise serializers.ValidationError({role.value: f"“{column}” is listed twice."})
        choices = {
            name: body.pop(name) for name in body.keys() & imports.ReadingChoices.__optional_keys__
        }
        pairs = (pair.partition("=") for pair in choices.get("field_columns", ()))
        choices["field_columns"] = {key.strip(): column.strip() for key, _, column in pairs}
        if "" in choices["field_columns"].values():
            raise serializers.ValidationError({"field_columns": "Write each as KEY=COLUMN."})
        field = body.pop("label_column", body["field"])
        return body | {"roles": roles, "field": field, "choices": choices}


class ImportQuery(paging.PageQuery):
    state = Choice(Import.State.values, required=False)


class Imports(ProjectRoute):
    parser_classes = [MultiPartParser]

    @operation("listImports", query=ImportQuery, reply=paging.page_of(ImportSerializer))
    def get(self, query: dict[str, Any]) -> paging.Page:
        """The project's imports of files, oldest first."""
        return paging.cut(self.request, query, self.project.imports.filter(**paging.filters(query)))

    @operation("importFiles", body=NewImport, reply=ImportSerializer, status=202)
    def post(self, body: dict[str, Any]) -> Import:
        """Import questions, records, media, gold, answers or predictions from files.

        It runs in the background, and appears whole or not at all. Columns that you do not name
        are read as you named them for an earlier file, or else guessed. `mapping` shows which.
        """
        files = [Source.from_upload(file) for file in body.pop("files")]
        job = imports.upload(self.project, self.user, files)
        return imports.note_mapping(imports.start(job, self.user, **body))


class OneImport(ProjectRoute):
    @operation("getImport", reply=ImportSerializer)
    def get(self, import_id: int) -> Import:
        """An import's progress. Ask until its state is `done`, `failed` or `cancelled`."""
        return self.project.imports.get(pk=import_id)


class Cancel(ProjectRoute):
    @operation("cancelImport", reply=ImportSerializer)
    def post(self, import_id: int) -> Import:
        """Stop an import. Nothing of it stays."""
        return imports.cancel(self.project.imports.get(pk=import_id))


class Undo(ProjectRoute):
    @operation("undoImport", reply=ImportSerializer)
    def post(self, import_id: int) -> Import:
        """Take back a finished import, unless workers have answered its questions since.

        Its rows go at once. A large one is `running` until they are deleted, and then `undone`.
        """
        return undoing.undo(self.project.imports.get(pk=import_id), self.user)
