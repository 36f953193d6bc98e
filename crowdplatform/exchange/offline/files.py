"""A command's files of answers, predictions and truth, and how their columns are read."""

from contextlib import ExitStack
from typing import Any

from crowdplatform.exchange.marks.uploads import MarksReader
from crowdplatform.exchange.readers.answers import AnswerReader
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import Choices, Wanted
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.tables.table import Layout, Table
from crowdplatform.exchange.readers.uploads.bundle import Bundle, open_bundle
from crowdplatform.exchange.readers.uploads.source import Source


def open_table(
    path: str, files: ExitStack, encoding: str, wanted: Wanted, sheet: str = ""
) -> Table:
    """Open the table in a file. A ZIP stays open for as long as `files` does."""
    source = Source.from_path(path, encoding)
    read_marks = MarksReader([field.marked for field in wanted.fields if field.marked])
    if source.suffix != ".zip":
        read_marks(source.name, [source], alone := Bundle())
        return alone.table or read_table(source, sheet)
    if table := files.enter_context(open_bundle([source], read_marks)).table:
        return table
    raise source.fault("There is no table in it.")


def answer_choices(options: dict[str, Any]) -> Choices:
    label = options["label_column"] or options["field"]
    question, worker = options["question_column"] or "", options["worker_column"] or ""
    return Choices(question, worker, {"label": label} if label else {}, options["layout"])


def other_choices(options: dict[str, Any], table: Table) -> Choices:
    """Return the choices with which to read a file of truth or predictions.

    It uses the answers' question column, if it has a column of that name.
    """
    question = options["question_column"] or ""
    question *= all(columns.meant(table.columns, name) for name in question.split(","))
    return Choices(question, fields={"label": options["field"]} if options["field"] else {})


def reading_notes(reader: AnswerReader) -> list[str]:
    name, tool = reader.table.source.name, reader.table.format.tool
    by_role: dict[str, list[str]] = {}
    for column, role in reader.mapping.items():
        by_role.setdefault(role, []).append(quoted(column))
    roles = ", ".join(f"{role} = {' and '.join(found[:5])}" for role, found in by_role.items())
    origin = f", from {tool}" if tool else ""
    origin += f", in the layout {reader.layout}" * (reader.layout is not Layout.ROW_AN_ANSWER)
    return [f"{name}{origin}: {roles}.", *(f"{name}: {note}" for note in reader.notes)]
