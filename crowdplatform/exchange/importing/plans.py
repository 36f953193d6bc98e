"""How an upload is to be read: as the requester chooses, or chose before, or else by a guess."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import PurePosixPath

from crowdplatform.exchange.field_values import FieldValues
from crowdplatform.exchange.files import storage
from crowdplatform.exchange.importing import pair_check
from crowdplatform.exchange.importing.remembering import EarlierImports, choices_of
from crowdplatform.exchange.marks.pictures import Pictures, Shown
from crowdplatform.exchange.marks.uploads import MarksReader
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers.answers import (
    AnswerReader,
    GoldReader,
    PredictionReader,
    with_own_questions,
)
from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.mapping.columns import meant
from crowdplatform.exchange.readers.mapping.wanted import NO_COLUMN, Choices, Wanted
from crowdplatform.exchange.readers.media.linking import FILE, MediaLinks
from crowdplatform.exchange.readers.questions import (
    QuestionReader,
    QuestionRow,
    Role,
    guess_roles,
    lists_answers,
)
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.readers.uploads.bundle import Bundle, open_bundle
from crowdplatform.exchange.readers.uploads.source import BadFile
from crowdplatform.projects.models import Media, Project, Question
from crowdplatform.projects.questions import pictures


def open_upload(job: Import, *, in_parts: bool = False) -> AbstractContextManager[Bundle]:
    fields = FieldValues(job.project).fields.values()
    marked = [each.wanted.marked for each in fields if each.wanted.marked]
    read_marks = MarksReader(marked, partial(_shown_pictures, job.project))
    return open_bundle(storage.uploads_of(job, in_parts=in_parts), read_marks)


def _shown_pictures(project: Project, column: str) -> dict[str, Shown]:
    """Return the uploads in a column by their paths. A namesake's follows its question's id."""
    questions = Question.objects.of(project).filter(media__has_key=column).order_by("number")
    showing = [(name, media[column]) for name, media in questions.values_list("name", "media")]
    uploads = Media.objects.filter(project=project).values_list("pk", "name", "digest")
    files, sizes = {pk: rest for pk, *rest in uploads}, pictures.sizes(pk for _, pk in showing)
    shown: dict[str, Shown] = {}
    for question, pk in showing:
        path, digest = files[pk]
        shown[f"{question}/{path}" if path in shown else path] = Shown(
            question, digest, sizes.get(pk)
        )
    return shown


class ImportPlan:
    def __init__(self, job: Import, project: Project, bundle: Bundle) -> None:
        self.job, self.project, self.bundle = job, project, bundle
        self.links = MediaLinks(bundle)
        self.values = FieldValues(project)
        self._earlier = EarlierImports(project)
        self._remembered: list[str] = []

    @cached_property
    def plain_table(self) -> Table:
        """The upload's table as it stands, before any tool's format is recognised."""
        if not (table := self.bundle.table):
            raise BadFile(f"Importing {self.job.kind} needs a table, and the upload has none.")
        sheet, has_header = self.job.choices.get("sheet", ""), self.job.choices.get("has_header")
        if table.format.layout or (not sheet and has_header is None):
            return table
        return read_table(table.source, sheet, has_header)

    @cached_property
    def table(self) -> Table:
        table = recognise(self.plain_table, self.wanted)
        if self.job.kind in ("", Import.Kind.ANSWERS) and not self.project.question_count:
            return with_own_questions(table, self.wanted)
        return table

    @cached_property
    def wanted(self) -> Wanted:
        choices = choices_of(self.job, self.project)
        if self.bundle.table:  # Chosen columns can rule out a layout.
            choices = self._with_remembered(choices, self.plain_table)
        return Wanted(
            [cells.wanted for cells in self.values.fields.values()],
            [column["name"] for column in self.project.columns],
            self.has_questions_named,
            choices,
            self.job.kind,
            cache(lambda cell: self._pictures.size_of(cell)),
        )

    @cached_property
    def _pictures(self) -> Pictures:
        column = boxes.column if (boxes := self.wanted.marked("boxes")) else ""
        return Pictures(self.bundle.media, partial(_shown_pictures, self.project, column))

    @property
    def is_export(self) -> bool:
        """Whether this is another tool's file, which carries its questions with its answers."""
        return bool(self.bundle.table and lists_answers(self.table))

    @property
    def has_questions(self) -> bool:
        return self.job.kind == Import.Kind.QUESTIONS or self.is_export

    @cached_property
    def roles(self) -> dict[str, Role]:
        """The role of each column that describes a question.

        A column that the project has already stays shown or hidden, unless chosen otherwise.
        """
        if not self.bundle.table or not self.has_questions:
            return {}
        roles = guess_roles(self.table, self.wanted)
        shown = {c["name"].casefold(): not c["hidden"] for c in self.project.columns}
        for field in self.project.fields.values():
            shown = {name.casefold(): on for name, on in field.type.columns().items()} | shown
        for name in roles:
            if name.casefold() in shown:
                roles[name] = Role.SHOWN if shown[name.casefold()] else Role.HIDDEN
        chosen = {meant(roles, name) or name: Role(role) for name, role in self.job.roles}
        earlier = self._earlier.roles(roles)
        self._remembered += [n for n in earlier if n not in chosen and roles[n] != earlier[n]]
        for choices in (earlier, chosen):
            replaced = {Role.ID, Role.GOLD} & set(choices.values())
            if len(self.project.fields) > 1:
                replaced.discard(Role.GOLD)  # Each field may have its own.
            roles = {
                name: Role.HIDDEN if role in replaced else role for name, role in roles.items()
            }
            roles |= choices
        return roles

    @property
    def model(self) -> str:
        return self.job.model or PurePosixPath(self.table.source.name).stem

    def questions(self) -> Iterator[QuestionRow]:
        if not self.bundle.table:
            boxes = self.wanted.marked("boxes")
            return self.links.one_question_each(boxes.column if boxes else FILE)
        shown = [name for name, role in self.roles.items() if role is Role.SHOWN]
        if pair_check.lacks_pairs(self.project, self.table, self.bundle, shown):
            raise self.table.source.fault(pair_check.REFUSAL)
        return self.links.linked(self._question_reader.__iter__, shown)

    @cached_property
    def reader(self) -> AnswerReader:
        choices = self._with_remembered(self.wanted.choices, self.table)
        before = Choices(self._earlier.question_column(self.job.kind, self.table))
        wanted = replace(self.wanted, choices=choices.completed_by(before))
        if self.job.kind == Import.Kind.PREDICTIONS:
            return PredictionReader(self.table, wanted, self.model)
        return (GoldReader if self.job.kind == Import.Kind.GOLD else AnswerReader)(
            self.table, wanted
        )

    @property
    def mapping(self) -> dict[str, str]:
        """The role of each column. For a tool's export, it has only those that are read."""
        of_answers = {} if self.job.kind == Import.Kind.QUESTIONS else self.reader.mapping
        unused = self.table.columns if of_answers and not self.table.format.layout else []
        of_questions = {name: role.value for name, role in self.roles.items()}
        return dict.fromkeys(unused, "unused") | of_questions | of_answers

    @property
    def notes(self) -> list[str]:
        """Notes on how the table is read, and on the rows that have been read so far."""
        if not self.bundle.table:
            return []
        notes = self.table.notes if self.job.kind == Import.Kind.QUESTIONS else self.reader.notes
        if self.has_questions:
            notes = notes + self._question_reader.notes
        if self.job.kind == Import.Kind.QUESTIONS and self.table.format.answers:
            origin = f"The file is from {self.table.format.tool} and holds answers too"
            notes = [*notes, f"{origin}, which are left out. Import it as answers to keep them."]
        if self._remembered:
            names = ", ".join(f"“{name}”" for name in self._remembered)
            notes = [*notes, f"As you chose for an earlier file: the role of {names}."]
        return notes

    @cached_property
    def _question_reader(self) -> QuestionReader:
        return QuestionReader(self.table, self.roles, self.wanted)

    def _with_remembered(self, chosen: Choices, table: Table) -> Choices:
        choices = chosen.completed_by(self._earlier.chosen(self.job.kind, table))
        self._remembered += [c for c in choices.columns if c not in (*chosen.columns, NO_COLUMN)]
        return choices

    def has_questions_named(self, ids: set[str]) -> bool:
        return 0 < len(ids) == Question.objects.visible(self.project).filter(name__in=ids).count()
