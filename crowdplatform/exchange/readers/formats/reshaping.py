"""What the formats have in common."""

import copy
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.table import (
    GatheredTable,
    Layout,
    NumberedRows,
    Row,
    Table,
)

#: The prefixes of the columns that a format makes. They are MTurk's.
INPUT, ANSWER = "Input.", "Answer."
REGIONS = "Marks on spans or regions, left out since they label no whole question"


def laid_out(table: Table, layout: Layout) -> Table:
    table = copy.copy(table)
    table.layout = layout
    return table


def reshaped(table: Table, reshape: Callable[[Row, Counter[str]], Iterable[Row]]) -> Table:
    """`reshape` turns a row into any number of rows, and counts what it leaves out."""

    def read(counts: Counter[str]) -> NumberedRows:
        return ((number, new) for number, row in table for new in reshape(row, counts))

    return GatheredTable(table.source, read, table.notes)


def tell_answers(
    table: Table, question: str, unmarked: list[str], wanted: Wanted, known: Collection[str] = ()
) -> list[str]:
    """Which columns hold answers, in an export that mixes them with the question's own.

    A question's columns are the same in all its rows, and its answers need not be. Unless some
    are `known`, there must be one, so short values are then taken for answers.
    """

    def is_surely(column: str) -> bool:
        if wanted.is_named_field(column) or varies(table, column, question):
            return True
        fields = [field for field in wanted.fields if field.knows and field.has_names]
        return any(table.share(column, field.accepts) >= 0.8 for field in fields)

    free = [column for column in unmarked if column not in wanted.content]
    short = [c for c in free if table.share(c, cells.is_content) < 0.5 and not is_id(c)]
    short = [c for c in short if columns.spelling(c) not in columns.CONTENT_WORDS]
    found = [column for column in free if is_surely(column)]
    if not known and not set(found) & set(short):
        found += [column for column in short if columns.is_label(column)] or short
    return found


def unsure_inputs(table: Table, inputs: list[str]) -> list[str]:
    """Beside a sure input, a short or often blank column may be an answer that nobody disputed."""

    def is_sure(column: str) -> bool:
        is_filled = all(row[column] for row in table.sample)
        is_named = not columns.CONTENT_WORDS.isdisjoint(columns.words(column))
        return is_named or (is_filled and table.share(column, cells.is_prose) > 0.5)

    unsure = [column for column in inputs if not is_sure(column)]
    return unsure if unsure != inputs else []


def is_id(name: str) -> bool:
    return columns.words(name)[-1] == "id"


def varies(table: Table, column: str, question: str) -> bool:
    """Whether any question has two different values in the column."""
    given = defaultdict(set)
    for row in table.sample:
        if row[column]:
            given[row[question]].add(row[column])
    return any(len(values) > 1 for values in given.values())
