"""What an import would read from the start of an upload. Nothing is written."""

import base64
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from django.core.exceptions import ValidationError

from crowdplatform.exchange import storage
from crowdplatform.exchange.models import Import
from crowdplatform.exchange.plans import Plan, guess_kind
from crowdplatform.exchange.readers.answers import answer_fields
from crowdplatform.exchange.readers.bundle import names_media, open_bundle
from crowdplatform.exchange.readers.images import IMAGE_SUFFIXES, THUMBNAIL_SIDE, read_image
from crowdplatform.exchange.readers.labels import LabelFinder
from crowdplatform.exchange.readers.questions import Role, question_columns
from crowdplatform.exchange.readers.source import BadFile, Source

ROWS = 5
_PICTURES = 8


class Column(NamedTuple):
    name: str
    role: Role
    cells: list[str]


@dataclass
class Preview:
    kind: str
    #: Why the import would fail, as far as its first rows tell.
    problem: str = ""
    is_readable: bool = False
    has_table: bool = False
    columns: list[Column] = field(default_factory=list)
    #: Columns that name files which did not come with the table.
    loose_columns: list[str] = field(default_factory=list)
    fields: list[str] = field(default_factory=list)
    chosen_field: str = ""
    model: str = ""
    #: Question, worker, label and confidence.
    answers: list[tuple[str, str, str, float | None]] = field(default_factory=list)
    media_count: int = 0
    #: Path and a `data:` URL, which is empty for a recording.
    pictures: list[tuple[str, str]] = field(default_factory=list)
    ignored: list[tuple[str, str]] = field(default_factory=list)


def preview(job: Import) -> Preview:
    """By the choices in `job`, which need not be saved. A blank kind or field is guessed."""
    seen = Preview(job.kind or Import.Kind.QUESTIONS)
    try:
        with open_bundle(storage.uploads_of(job)) as bundle:
            table = bundle.table
            seen.kind = job.kind = job.kind or guess_kind(job.project, table)
            seen.is_readable, seen.has_table = True, table is not None
            seen.media_count, seen.ignored = len(bundle.media), bundle.ignored
            plan = Plan(job, job.project, bundle)
            with table.source.naming_rows() if table else nullcontext():
                if table and plan.has_questions:
                    _read_questions(plan, seen)
                if job.kind != Import.Kind.QUESTIONS:
                    _read_answers(plan, seen)
            first = sorted(bundle.media)[:_PICTURES]
            seen.pictures = [(path, _thumbnail(bundle.media[path])) for path in first]
    except BadFile as fault:
        seen.problem = str(fault)
    except ValidationError as refusal:
        seen.problem = " ".join(refusal.messages)
    return seen


def _read_questions(plan: Plan, seen: Preview) -> None:
    for name, column in question_columns(plan.table).items():
        cells = list(dict.fromkeys(row[column] for row in plan.table.sample if row[column]))
        seen.columns.append(Column(name, plan.roles[name], cells[:3]))
        is_loose = cells and all(names_media(cell) and "://" not in cell for cell in cells)
        if is_loose and not plan.bundle.media and plan.roles[name] is Role.SHOWN:
            seen.loose_columns.append(name)
    if plan.job.kind == Import.Kind.QUESTIONS:
        list(islice(plan.questions(), ROWS))


def _read_answers(plan: Plan, seen: Preview) -> None:
    job, names = plan.job, plan.project.labels.names
    seen.fields, seen.model = list(answer_fields(plan.table)), plan.model
    seen.chosen_field = job.field = job.field or next(iter(seen.fields), "")
    finder = LabelFinder(names)
    for answer in islice(plan.reader(), ROWS):
        question = next(iter(answer.data.values())) if answer.data else answer.question
        label = names.shown[finder.find(answer.label, answer.row)]
        seen.answers.append((question, answer.worker, label, answer.confidence))


def _thumbnail(source: Source) -> str:
    if source.suffix not in IMAGE_SUFFIXES:
        return ""
    thumbnail = read_image(source, THUMBNAIL_SIDE).thumbnail
    return f"data:image/jpeg;base64,{base64.b64encode(thumbnail).decode()}"
