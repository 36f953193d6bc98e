"""What an import would read from the start of an upload. Nothing is written."""

import base64
import codecs
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from django.core.exceptions import ValidationError

from crowdplatform.exchange.importing import budgeting
from crowdplatform.exchange.importing.import_kinds import guess_kind, kinds_for, may_hold_answers
from crowdplatform.exchange.importing.plans import ImportPlan, open_upload
from crowdplatform.exchange.importing.record_plans import RecordPlan
from crowdplatform.exchange.importing.remembering import recall_encoding
from crowdplatform.exchange.marks import datasets
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.readers import layouts
from crowdplatform.exchange.readers.media.images import IMAGE_SUFFIXES, THUMBNAIL_SIDE, read_image
from crowdplatform.exchange.readers.media.recordings import recording_type, recording_warning
from crowdplatform.exchange.readers.questions import Role, question_columns
from crowdplatform.exchange.readers.records import repeated_id
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.exchange.readers.tables.grid import GridTable
from crowdplatform.exchange.readers.tables.table import Layout
from crowdplatform.exchange.readers.uploads.bundle import names_media
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.exchange.wording import about_files

ROWS = 5
_PICTURES = 8
#: How many rows a preview's checks go by.
_CHECKED_ROWS = 50_000
#: What pages call the columns that a layout or a format makes, which are not in the file.
MADE_COLUMNS = {
    layouts.NAME: "The columns' names",
    layouts.TEXT: "The columns' headings",
    layouts.VALUE: "The columns' cells",
    layouts.PERSON: "Each row's person",
    layouts.ROW: "Each row",
    datasets.MARKS: "The marks",
    datasets.WORKER: "Whoever made the marks",
    datasets.KEY: "Each text's id",
}
ENCODINGS = {
    "cp1252": "Western Europe",
    "cp1250": "Central Europe",
    "cp1257": "Baltic",
    "cp1254": "Turkish",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1258": "Vietnamese",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
    "iso8859-2": "Central Europe, ISO",
    "mac-roman": "Western Europe, old Mac",
}


class Column(NamedTuple):
    name: str
    role: Role
    cells: list[str]


class Slot(NamedTuple):
    """Something that a file of answers must say, and the column that says it."""

    #: `question`, `worker`, or `values.` and a field's key.
    name: str
    title: str
    options: list[str]
    chosen: str
    guessed: str = ""
    #: Where the layout finds it, if that is no single column.
    by_layout: str = ""


@dataclass
class Preview:
    kind: str
    #: Why the import would fail, as far as its first rows tell.
    problem: str = ""
    is_readable: bool = False
    has_table: bool = False
    tool: str = ""
    layout: str = ""
    #: If the file is not Unicode: each encoding that fits, its title, and a sample read in it.
    encodings: list[tuple[str, str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    #: None where the format leaves no doubt.
    has_header: bool | None = None
    columns: list[Column] = field(default_factory=list)
    #: Columns that name files which did not come with the table.
    loose_columns: list[str] = field(default_factory=list)
    slots: list[Slot] = field(default_factory=list)
    model: str = ""
    #: Question, worker, values in words and confidence.
    answers: list[tuple[str, str, str, float | None]] = field(default_factory=list)
    media_count: int = 0
    #: Path and a `data:` URL, which is empty for a recording.
    pictures: list[tuple[str, str]] = field(default_factory=list)
    ignored: list[tuple[str, str]] = field(default_factory=list)
    #: On the first few files.
    warnings: list[str] = field(default_factory=list)
    budget_warning: str = ""
    #: Whether the file may say otherwise than the project about a question that both have.
    can_replace: bool = False
    #: Whether a table that is read as questions seems to have a column for each worker too.
    may_hold_answers: bool = False
    #: Which of two linked tables its records would join.
    side: str = ""


def preview(job: Import) -> Preview:
    """Show how an upload would be read with the choices in `job`, which need not be saved.

    A blank kind is guessed.
    """
    seen = Preview(job.kind or kinds_for(job.project)[0])
    recall_encoding(job)
    try:
        with open_upload(job, in_parts=True) as bundle:
            table = bundle.table
            seen.kind = job.kind = job.kind or guess_kind(ImportPlan(job, job.project, bundle))
            seen.is_readable, seen.has_table = True, table is not None
            seen.media_count, seen.ignored = len(bundle.media), bundle.ignored
            plan = ImportPlan(job, job.project, bundle)
            if job.kind == Import.Kind.RECORDS:
                _read_records(plan, seen)
                return seen
            with table.source.naming_rows() if table else nullcontext():
                if table:
                    _read_shape(plan, seen)
                if table and plan.has_questions:
                    _read_questions(plan, seen)
                if job.kind != Import.Kind.QUESTIONS:
                    _read_answers(plan, seen)
                seen.notes = plan.notes
                if job.kind == Import.Kind.QUESTIONS:
                    seen.budget_warning = budgeting.warning(plan)
                    seen.may_hold_answers = table is not None and may_hold_answers(plan)
            has_values = job.kind != Import.Kind.QUESTIONS or Role.GOLD in plan.roles.values()
            seen.can_replace = has_values and job.project.question_count > 0
            for path in sorted(bundle.media)[:_PICTURES]:
                _read_file(bundle.media[path], seen)
    except BadFile as fault:
        seen.problem = str(fault)
        seen.encodings = list(readings(fault.sample))
    except ValidationError as refusal:
        seen.problem = " ".join(refusal.messages)
    return seen


def mapping_of(job: Import) -> dict[str, str]:
    """Return the role of each column, or nothing if the file cannot be read.

    The import itself will then say why.
    """
    with suppress(BadFile, ValidationError), open_upload(job, in_parts=True) as bundle:
        plan = ImportPlan(job, job.project, bundle)
        return dict(RecordPlan(plan).roles) if job.kind == Import.Kind.RECORDS else plan.mapping
    return {}


def readings(sample: bytes) -> Iterator[tuple[str, str, str]]:
    """Yield each encoding that fits some bytes, its title, and the bytes as read in it."""
    for name, title in ENCODINGS.items() if sample else ():
        with suppress(UnicodeError):  # The sample may end in the middle of a character.
            yield name, title, clean(codecs.getincrementaldecoder(name)().decode(sample))


def _read_records(plan: ImportPlan, seen: Preview) -> None:
    records = RecordPlan(plan)
    table, seen.side = records.table, records.side
    _read_sheet(plan, seen)
    for name, role in records.roles.items():
        cells = list(dict.fromkeys(filter(None, table.first_cells(name))))
        seen.columns.append(Column(name, role, cells[:3]))
    met = set()
    for record in islice(records.rows(), len(table.sample)):
        if (record.side, record.id) in met:
            raise table.source.fault(repeated_id(record.id), record.row)
        met.add((record.side, record.id))
    seen.notes = records.notes


def _read_sheet(plan: ImportPlan, seen: Preview) -> None:
    if isinstance(table := plan.plain_table, GridTable):
        seen.sheets, seen.sheet = (
            getattr(table.grid, "sheets", []),
            getattr(table.grid, "sheet", ""),
        )
        seen.has_header = None if table.is_header_sure else table.has_header


def _read_shape(plan: ImportPlan, seen: Preview) -> None:
    _read_sheet(plan, seen)
    seen.layout = plan.wanted.choices.layout  # It stays on offer if the table does not fit it.
    seen.tool = plan.table.format.tool
    seen.layout = seen.layout or plan.table.format.layout or Layout.ROW_AN_ANSWER


def _read_questions(plan: ImportPlan, seen: Preview) -> None:
    for name, column in question_columns(plan.table).items():
        cells = list(dict.fromkeys(row[column] for row in plan.table.sample if row[column]))
        seen.columns.append(Column(name, plan.roles[name], cells[:3]))
        is_loose = cells and all(names_media(cell) and "://" not in cell for cell in cells)
        if is_loose and not plan.bundle.media and plan.roles[name] is Role.SHOWN:
            seen.loose_columns.append(name)
    if plan.job.kind == Import.Kind.QUESTIONS:
        for question in islice(plan.questions(), len(plan.table.sample)):
            plan.values.read(question.gold, question.other_gold, question.row)


def _read_answers(plan: ImportPlan, seen: Preview) -> None:
    seen.model, seen.slots = plan.model, _slots(plan)  # They are needed most if the guess fails.
    reader, fields = plan.reader, plan.project.fields
    found = {"question": ",".join(reader.questions), "worker": reader.worker}
    found |= {f"values.{key}": column for key, column in reader.fields.items()}
    own_names = {column: name for name, column in plan.table.format.answers.items()}
    for at, slot in enumerate(seen.slots):
        column = found.get(slot.name, "")
        seen.slots[at] = slot._replace(
            guessed=own_names.get(column, column), by_layout=MADE_COLUMNS.get(column, "")
        )
    answers = reader.read(_CHECKED_ROWS)
    seen.layout = reader.layout
    for answer in islice(reader.rows(answers), ROWS):
        question = next(iter(answer.data.values())) if answer.data else answer.question
        values = plan.values.read(answer.label, answer.others, answer.row)
        said = " · ".join(fields[key].type.text(value) for key, value in values.items())
        seen.answers.append((question, answer.worker, said, answer.confidence))


def _slots(plan: ImportPlan) -> list[Slot]:
    table, choices, slots = plan.table, plan.wanted.choices, []
    if not (table.format.tool and plan.is_export):  # Its questions go by their columns' roles.
        options = list(
            dict.fromkeys([*plan.plain_table.columns, *filter(None, [choices.question])])
        )
        slots.append(Slot("question", "Question", options, choices.question))
    if plan.job.kind == Import.Kind.ANSWERS and slots:
        slots.append(Slot("worker", "Worker", plan.plain_table.columns, choices.worker))
    said = table.format
    unmarked = [name for name, column in said.inputs.items() if name == column]
    offered = [*said.answers, *said.gold.values(), *unmarked] if said.answers else table.columns
    for key, wanted in plan.project.fields.items():
        slots.append(Slot(f"values.{key}", str(wanted), offered, choices.fields.get(key, "")))
    return slots


def _read_file(source: Source, seen: Preview) -> None:
    try:
        if source.suffix in IMAGE_SUFFIXES:
            picture = read_image(source, THUMBNAIL_SIDE)
            url = f"data:image/jpeg;base64,{base64.b64encode(picture.thumbnail).decode()}"
            warning = picture.warning
        else:
            recording_type(source)
            url, warning = "", recording_warning(source)
    except BadFile as fault:
        seen.warnings.append(str(fault))
        return
    seen.pictures.append((source.name, url))
    if warning:
        seen.warnings.append(about_files([source.name], warning))
