"""How a project's earlier files were read, for a new one that has the same columns."""

from collections.abc import Collection
from dataclasses import replace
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
        """Return the columns that were last chosen as the id and the gold.

        The project itself knows which columns are shown.
        """
        for job in self._done:
            found = {columns.meant(names, name): Role(role) for name, role in job.roles}
            if found and "" not in found:
                return {n: role for n, role in found.items() if role in (Role.ID, Role.GOLD)}
        return {}

    def chosen(self, kind: str, table: Table) -> Choices:
        """Return the latest choices that name only columns which this table has.

        A layout is kept only if the earlier table had exactly the same columns.
        """
        names = [*table.columns, *table.format.answers, NO_COLUMN]
        for job in self._done:
            choices = choices_of(job, self.project)
            if job.choices.get("columns") != table.columns:
                choices = replace(choices, layout="")
            named = [
                part
                for name in choices.columns
                for part in ([name] if name in names else name.split(","))
            ]
            if (
                job.kind == kind
                and (named or choices.layout)
                and all(columns.meant(names, c) for c in named)
            ):
                return choices
        return Choices()

    def question_column(self, kind: str, table: Table) -> str:
        """Return the question's column in the latest file that had exactly these columns.

        That file's values may have been a better guide than this one's.
        """
        for job in self._done:
            if job.kind == kind and {column for column, _ in job.mapping} == set(table.columns):
                found = [column for column, role in job.mapping if role == "question"]
                return found[0] if len(found) == 1 and not table.format.layout else ""
        return ""

    @cached_property
    def _done(self) -> list[Import]:
        """The project's latest finished imports, newest first."""
        done = self.project.imports.filter(state=Import.State.DONE).order_by("-pk")
        return list(
            done.only("project", "kind", "roles", "field", "choices", "mapping")[:_SEARCHED]
        )


def recall_encoding(job: Import) -> None:
    """Give an import that names no encoding the one that was last chosen in its project."""
    done = job.project.imports.filter(state=Import.State.DONE, choices__has_key="encoding")
    if "encoding" not in job.choices and (
        latest := done.only("project", "choices").order_by("pk").last()
    ):
        job.choices["encoding"] = latest.choices["encoding"]


def choices_of(job: Import, project: Project) -> Choices:
    fields = dict(job.choices.get("field_columns", {}))
    if job.field:
        fields[project.main_field.key] = job.field
    return Choices(
        job.choices.get("question_column", ""),
        job.choices.get("worker_column", ""),
        {key: column for key, column in fields.items() if key in project.fields},
        job.choices.get("layout", ""),
    )
