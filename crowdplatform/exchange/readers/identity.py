"""Which column says what question a row is about."""

import re

from crowdplatform.exchange.readers import columns
from crowdplatform.exchange.readers.table import Table

_PROSE = re.compile(r"\s|://|\?$")


def input_columns(table: Table) -> dict[str, str]:
    """The question's own columns in another tool's export, by their name without `Input.`."""
    return columns.prefixed(table.columns, columns.INPUT)


def own_id_column(table: Table) -> str | None:
    """In another tool's export, the id that the requester gave the question before it went in."""
    inputs = input_columns(table)
    own = columns.find(inputs, columns.ID)
    return inputs[own] if own else None


def id_column(table: Table) -> str | None:
    """The column that surely holds ids. One called `question` may hold the text instead."""
    return own_id_column(table) or table.find(columns.ID)


def question_column(table: Table) -> str | None:
    """The column that names the question, in a file about questions that exist already."""
    named, identified = table.find(columns.ID_OR_TEXT), id_column(table)
    if named and not (identified and holds_prose(table, named)):
        return named
    return identified or table.find(columns.FILE)


def holds_prose(table: Table, column: str) -> bool:
    return 2 * sum(bool(_PROSE.search(row[column])) for row in table.sample) > len(table.sample)
