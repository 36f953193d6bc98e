"""Telling answers from a question's own columns, in an export that marks neither."""

from collections.abc import Collection

from crowdplatform.exchange.readers.layouts import described
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.table import Table

#: The prefixes of the columns that a format makes. They are MTurk's.
INPUT, ANSWER = "Input.", "Answer."
REGIONS = "Marks on spans or regions, left out since no field can take them"


def told_apart(table: Table, wanted: Wanted, unmarked: list[str], known: Collection[str]) -> Table:
    """Sort the columns that a tool does not mark into questions' content and answers.

    A question's columns are the same in all its rows, and its answers need not be. Unless some
    answers are `known`, there must be one, so short values are then taken for answers. Beside a
    sure input, a short or often blank one may be an undisputed answer, and is hidden.
    """
    fields = [field for field in wanted.fields if field.knows and field.has_names]
    free = [column for column in unmarked if column not in wanted.content]
    short = [c for c in free if table.share(c, cells.is_content) < 0.5 and not columns.is_id(c)]
    short = [column for column in short if columns.spelling(column) not in columns.CONTENT_WORDS]
    found = {c for c in free if wanted.is_named_field(c) or table.varies(c, table.format.question)}
    found |= {c for c in free if any(table.share(c, field.accepts) >= 0.8 for field in fields)}
    if not known and found.isdisjoint(short):
        found.update(list(filter(columns.is_label, short)) or short)
    answers = {column: column for column in unmarked if column in found or column in known}
    inputs = {column: column for column in unmarked if column not in answers}
    prose = [
        c for c in inputs if all(table.first_cells(c)) and table.share(c, cells.is_prose) > 0.5
    ]
    sure = {*prose, *(c for c in inputs if columns.has_word(c, columns.CONTENT_WORDS))}
    return described(table, inputs=inputs, answers=answers, hidden=sure and inputs.keys() - sure)
