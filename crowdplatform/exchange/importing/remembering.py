"""How a project's earlier files were read, for a new one that has the same columns."""

from collections.abc import Collection, Iterable
from functools import cached_property

from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import NO_COLUMN, Choices
from crowdplatform.exchange.readers.questions import Role
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.projects.models import Project

#: How many of a project's imports are searched.
_SEARCHED = 50


class EarlierImports:
    def __init__(self, project: Project) -> None:
        self.project = project

    def roles(self, names: Collection[str]) -> dict[str, Role]:
        """The id and the gold, as last chosen. The project itself knows which columns are shown."""
        for job in self._done:
            found = {match(names, name): Role(role) for name, role in job.roles}
            if found and None not in found:
                return {n: role for n, role in found.items() if n and role in (Role.ID, Role.GOLD)}
        return {}

    def chosen(self, kind: str, table: Table) -> Choices:
        """The latest choices all of whose columns the table has."""
        names = [*table.columns, *table.layout.answers, NO_COLUMN]
        for job in self._done:
            choices = choices_of(job, self.project)
            if (
                job.kind == kind
                and choices.columns
                and all(match(names, c) for c in choices.columns)
            ):
                return choices
        return Choices()

    def question_column(self, kind: str, table: Table) -> str:
        """As in the latest file with just these columns, whose values may have told more."""
        for job in self._done:
            if job.kind == kind and {column for column, _ in job.mapping} == set(table.columns):
                found = [column for column, role in job.mapping if role == "question"]
                return found[0] if len(found) == 1 and not table.layout.tool else ""
        return ""

    @cached_property
    def _done(self) -> list[Import]:
        """Newest first."""
        done = self.project.imports.filter(state=Import.State.DONE).order_by("-pk")
        return list(
            done.only("project", "kind", "roles", "field", "choices", "mapping")[:_SEARCHED]
        )


def choices_of(job: Import, project: Project) -> Choices:
    fields = dict(job.choices.get("field_columns", {}))
    if job.field:
        fields[project.main_field.key] = job.field
    return Choices(
        job.choices.get("question_column", ""),
        job.choices.get("worker_column", ""),
        {key: column for key, column in fields.items() if key in project.fields},
    )


def match(names: Iterable[str], name: str) -> str | None:
    """The column that a person means. One of a table with no header may go by its number."""
    return columns.find(names, [columns.spelling(name), f"column{columns.spelling(name)}"])
