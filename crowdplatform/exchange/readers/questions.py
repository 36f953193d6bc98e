"""Questions from a table, and what each of its columns is for."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from crowdplatform.exchange.readers import columns
from crowdplatform.exchange.readers.answers import answer_fields
from crowdplatform.exchange.readers.cells import content_id, quoted
from crowdplatform.exchange.readers.identity import (
    holds_prose,
    id_column,
    input_columns,
    question_column,
)
from crowdplatform.exchange.readers.table import Row, Table

# Workers should not see these unless the requester says so. `column1` is a data frame's index.
_TELLING = {"label", "class", "target", "column1", "unnamed0", *columns.PREDICTION}


class Role(StrEnum):
    ID = "id"
    SHOWN = "shown"
    HIDDEN = "hidden"
    GOLD = "gold"


class QuestionRow(NamedTuple):
    row: int
    id: str  # Blank where the file gives none.
    data: Row
    gold: str = ""
    media: tuple[str, ...] = ()  # The columns that hold the path of an uploaded file.
    key: str = ""  # In another tool's export, what the answers call this question.


def lists_answers(table: Table) -> bool:
    """Whether this is another tool's results, with a row for each answer."""
    return bool(input_columns(table) and (answer_fields(table) or table.find(columns.WORKER)))


def question_columns(table: Table) -> dict[str, str]:
    """The table's columns that describe a question, by the name that they will have."""
    inputs = input_columns(table)
    is_export = lists_answers(table)
    others = {
        column: column
        for column in table.columns
        if column not in inputs.values() and (not is_export or column == id_column(table))
    }
    return others | inputs


def guess_roles(table: Table) -> dict[str, Role]:
    named = question_columns(table)
    roles = {
        name: Role.HIDDEN if columns.spelling(name) in _TELLING else Role.SHOWN for name in named
    }
    if gold := columns.find(named, columns.GOLD):
        roles[gold] = Role.GOLD
    key = id_column(table) or table.find(columns.ID_OR_TEXT)
    for name, column in named.items():
        if column == key and (key == id_column(table) or not holds_prose(table, column)):
            roles[name] = Role.ID
    if Role.SHOWN not in roles.values():
        # A lone `question` is the text. So is a lone `id`, which may name a file.
        roles = {name: Role.SHOWN if role is Role.ID else role for name, role in roles.items()}
    return roles


def check_roles(table: Table, roles: Mapping[str, Role]) -> None:
    named = question_columns(table)
    for name in roles:
        if name not in named:
            table.require((), quoted(name))
    chosen = list(roles.values())
    for role in (Role.ID, Role.GOLD):
        if chosen.count(role) > 1:
            raise table.source.fault(f"Only one column can be the {role}.")
    if Role.SHOWN not in chosen:
        raise table.source.fault("At least one column must be shown to workers.")


def read_questions(table: Table, roles: Mapping[str, Role] | None = None) -> Iterator[QuestionRow]:
    """The table's questions. Another tool's export lists each once for every answer to it."""
    roles = roles or guess_roles(table)
    check_roles(table, roles)
    named = question_columns(table)
    special = {role: named[name] for name, role in roles.items()}
    key, gold = special.get(Role.ID), special.get(Role.GOLD)
    kept = [(name, named[name]) for name in roles if roles[name] in (Role.SHOWN, Role.HIDDEN)]
    inputs, theirs = input_columns(table), question_column(table) or ""
    for number, row in table:
        data = {name: row[column] for name, column in kept}
        question = QuestionRow(number, row[key] if key else "", data, row[gold] if gold else "")
        if inputs:
            known_as = row.get(theirs) or content_id({n: row[c] for n, c in inputs.items()})
            question = question._replace(key=known_as)
        yield question
