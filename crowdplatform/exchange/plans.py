"""How an upload is to be read: the requester's choices, with a guess for each that is left open."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath

from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers import columns
from crowdplatform.exchange.readers.answers import (
    AnswerReader,
    GoldReader,
    PredictionReader,
    answer_fields,
    probability_columns,
)
from crowdplatform.exchange.readers.bundle import Bundle
from crowdplatform.exchange.readers.identity import input_columns, question_column
from crowdplatform.exchange.readers.linking import MediaLinks
from crowdplatform.exchange.readers.questions import (
    QuestionRow,
    Role,
    guess_roles,
    lists_answers,
    read_questions,
)
from crowdplatform.exchange.readers.source import BadFile
from crowdplatform.exchange.readers.table import Table
from crowdplatform.projects.models import Project


class Plan:
    def __init__(self, job: Import, project: Project, bundle: Bundle) -> None:
        self.job, self.project, self.bundle = job, project, bundle
        self.links = MediaLinks(bundle)

    @property
    def table(self) -> Table:
        if not self.bundle.table:
            raise BadFile(f"Importing {self.job.kind} needs a table, and the upload has none.")
        return self.bundle.table

    @property
    def is_export(self) -> bool:
        """Whether this is another tool's file, which carries its questions with its answers."""
        return bool(self.bundle.table and lists_answers(self.table))

    @property
    def has_questions(self) -> bool:
        return self.job.kind == Import.Kind.QUESTIONS or self.is_export

    @cached_property
    def roles(self) -> dict[str, Role]:
        """A column that the project has already stays shown or hidden, unless chosen otherwise."""
        if not self.bundle.table:
            return {}
        chosen = {name: Role(role) for name, role in self.job.roles}
        hidden = {column["name"].casefold(): column["hidden"] for column in self.project.columns}
        roles = guess_roles(self.table)
        for name, role in roles.items():
            if name.casefold() in hidden:
                roles[name] = Role.HIDDEN if hidden[name.casefold()] else Role.SHOWN
            elif role in (Role.ID, Role.GOLD) and role in chosen.values():
                roles[name] = Role.HIDDEN
        return roles | {
            name if name in roles else columns.find(roles, [columns.spelling(name)]) or name: role
            for name, role in chosen.items()
        }

    @property
    def model(self) -> str:
        return self.job.model or PurePosixPath(self.table.source.name).stem

    def questions(self) -> Iterator[QuestionRow]:
        if not self.bundle.table:
            return self.links.one_question_each()
        shown = [name for name, role in self.roles.items() if role is Role.SHOWN]
        return self.links.linked(lambda: read_questions(self.table, self.roles), shown)

    def reader(self) -> AnswerReader:
        field, content = self.job.field or None, [c["name"] for c in self.project.columns]
        if self.job.kind == Import.Kind.PREDICTIONS:
            return PredictionReader(self.table, field, content, self.model)
        reader = GoldReader if self.job.kind == Import.Kind.GOLD else AnswerReader
        return reader(self.table, field, content)


def guess_kind(project: Project, table: Table | None) -> Import.Kind:
    if table is None:
        return Import.Kind.QUESTIONS
    if input_columns(table) and answer_fields(table):
        return Import.Kind.ANSWERS if table.find(columns.WORKER) else Import.Kind.PREDICTIONS
    if project.question_count and (question := question_column(table)):
        if table.find(columns.WORKER) and table.find(columns.LABEL):
            return Import.Kind.ANSWERS
        if probability_columns(table) or table.find((*columns.PREDICTION, *columns.CONFIDENCE)):
            return Import.Kind.PREDICTIONS
        if set(table.columns) == {question, table.find(columns.GOLD)}:
            return Import.Kind.GOLD
    return Import.Kind.QUESTIONS
