"""The ways in which a table holds answers, and reshaping each into a row an answer.

A layout's function returns None unless the table has the columns that it needs and, if the
requester has not chosen it, looks like it. A row a tag is joined after it has been read.
"""

import copy
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from crowdplatform.exchange.readers.mapping import columns, identity
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.frames import Column, Frame
from crowdplatform.exchange.readers.tables.table import GatheredTable, Layout, Row, Table
from crowdplatform.exchange.readers.uploads.source import BadRow

#: The columns that reshaping makes.
NAME, VALUE, PERSON, TEXT = "(column's name)", "(column's value)", "(person)", "(column's text)"
ROW, _STATUS = "(row)", "(status)"
_NO_PERSON = {*columns.LABEL, *columns.PREDICTION_WORDS, *columns.CONTENT_WORDS, "target", "name"}
_NO_PERSON |= {"category", "type", "group", "source", "topic", "language", "notes", "comments"}
_BLANK = {"", *cells.MISSING}
_PERSON = ("responseid", "emailaddress", "email", "name", "yourname", "username", "id")
_ABOUT_PERSON = {"age", "old", "gender", "sex", "consent", "email", "name", "points", "total"}
_MARKS = re.compile(r"\[\s*\{")
_ASKS = re.compile(r"(?i)(q|question|item|clip|image|text|sample|trial|stimulus)[ _]?\d.*|.*[?\]]")


def described(table: Table, **said: Any) -> Table:
    """Return a copy of the table, with these attributes of its format changed."""
    table = copy.copy(table)
    said.setdefault("layout", table.format.layout or Layout.ROW_AN_ANSWER)
    table.format = replace(table.format, **said)
    return table


def reshaped(
    table: Table, reshape: Callable[[Row, Counter[str]], Iterable[Row]], names: Sequence[str] = ()
) -> Table:
    """Return a table whose rows are made from this one's.

    `reshape` turns a row into any number of rows, and counts what it leaves out. Giving the new
    table's column `names` saves a pass. `reshape` then also finds `ROW` in its row.
    """

    def read(counts: Counter[str]) -> Iterator[tuple[int, Row]]:
        with table.source.naming_rows():
            for number, row in table:
                row |= {ROW: str(number)} if names else {}
                yield from ((number, new) for new in reshape(row, counts))

    new = GatheredTable(table.source, read, table.notes, names)
    new.length, new.format = table.length, table.format
    return new


def ticked(row: Row, boxes: Mapping[str, str]) -> str:
    """Take the columns in `boxes` out of the row, and return the labels of those ticked."""
    given = {label: row.pop(column) for column, label in boxes.items()}
    for label in (label for label, cell in given.items() if cells.tick(cell) is None):
        raise BadRow(
            f"{cells.quoted(given[label])} is no tick. Write 1 or 0.", int(row.get(ROW, 0))
        )
    return cells.as_cell([label for label, cell in given.items() if cells.tick(cell)])


def column_a_worker(table: Table, wanted: Wanted) -> Table | None:
    """Read a table that has a column for each worker, or return None.

    A row is a question. A worker goes by their column's name, or by `worker_1` for `label_1`.
    """
    chosen, field = wanted.choices, wanted.fields[0]
    question = table.named(chosen.question) if chosen.question in table.columns else ""
    question = question or identity.id_column(table) or table.columns[0]
    named_in, asked = _numbered_workers(table), table.first_cells(question)
    is_long = identity.worker_column(table) or table.find(*columns.MODEL) or chosen.worker
    if not (named_in or chosen.layout) and (is_long or len(set(asked)) < 0.9 * len(asked)):
        return None
    valued = _valued(table, wanted, {question})
    raters = list(named_in) or _raters(table, wanted, valued)
    others = [column for column in table.columns if column not in {*raters, *named_in.values()}]

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        yield (about := {column: row[column] for column in others})  # Even if nobody answered it.
        for rater in raters:
            if (cell := row[rater]) and (cell.lower() not in cells.MISSING or field.has(cell)):
                yield about | {NAME: row[named_in[rater]] if named_in else rater, VALUE: cell}

    new = reshaped(table, reshape, [*others, NAME, VALUE])
    new.notes.append(f"The workers are {cells.listing(raters)}.")
    new = described(new, worker=NAME, answers={"label": VALUE})
    return carrying(new, wanted, Layout.COLUMN_A_WORKER, question) if raters else None


def row_a_person(table: Table, wanted: Wanted, texts: Mapping[str, str] = {}) -> Table | None:
    """Read a form's responses, in which a row is a person and a column is a question.

    `texts` are the questions' texts, if the tool gives them. None means that the table has another
    layout.
    """
    chosen, status, rows = wanted.choices, table.format.status, len(table.sample)
    names = filter(None, [identity.worker_column(table), *map(table.find, _PERSON)])
    distinct = (c for c in names if 2 * len(set(table.first_cells(c)) - {""}) > rows)
    person = table.named(chosen.worker) if chosen.worker else next(distinct, "")
    valued = [c for c in _valued(table, wanted, {person}) if not wanted.is_named_field(c)]
    likely = [column for column in valued if not columns.has_word(column, _ABOUT_PERSON)]
    known = [column for column in valued if wanted.has_questions({column})]
    asked = list(texts) or known or list(filter(_ASKS.fullmatch, likely))
    is_stamped = table.share(table.columns[0], cells.is_moment) > 0.6 or table.find("starttime")
    is_form = len(likely) > 1 if is_stamped else person and len(asked) > 1
    is_long = chosen.question or table.find(*columns.ID[:3], *columns.ID_OR_TEXT, "text")
    asked = asked if len(asked) > 1 or texts or known else likely
    if not asked or not (texts or chosen.layout or (is_form and not is_long)):
        return None

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        state = "total" if cells.is_total(next(filter(None, row.values()))) else row.get(status, "")
        about = {PERSON: row.get(person) or f"row {row[ROW]}", _STATUS: state}
        return (about | {NAME: c, TEXT: texts.get(c) or c, VALUE: row[c]} for c in asked)

    new = reshaped(table, reshape, [PERSON, _STATUS, NAME, TEXT, VALUE])
    others = cells.listing(column for column in valued if column not in asked and not texts)
    new.notes.append(f"The questions are {cells.listing(asked)}{others and f', and not {others}'}.")
    new = described(new, layout=Layout.ROW_A_PERSON, question=NAME, worker=PERSON, status=_STATUS)
    new = described(new, not_counted={**new.format.not_counted, "total": "in a row of totals"})
    return described(new, inputs={} if wanted.content else {"text": TEXT}, answers={"label": VALUE})


def row_a_tag(answers: Frame, wanted: Wanted) -> Frame:
    """Join each worker's rows for a question: all their tags, and any other field's first value."""
    keys = answers.key("question", "worker")
    for field in wanted.fields:
        given = defaultdict[int, list[str]](list)
        for key, cell in zip(keys.tolist(), answers[field.column].cells(), strict=True):
            given[key] += [cell] if cell else []
        rows = Column.of(tuple(given[key]) for key in keys.tolist())
        answers.columns[field.column] = rows.map(
            _union if field.is_list else lambda x: "".join(x[:1])
        )
    return answers.take(np.isin(np.arange(len(keys)), np.unique(keys, return_index=True)[1]))


def _union(lists: Sequence[str]) -> str:
    tags = dict.fromkeys(tag for each in lists for tag in json.loads(each))
    return cells.as_cell(list(tags)) if lists else ""


def column_a_tag(table: Table, wanted: Wanted) -> Table | None:
    """Read a table that has a column for each label, or return None.

    A row is an answer, with a tick in the column of each of its labels.
    """
    field, chosen = wanted.fields[0], wanted.choices
    worker = table.named(chosen.worker) if chosen.worker else identity.worker_column(table)
    flags = [c for c in table.columns if table.share(c, lambda x: cells.tick(x) is None) <= 0.15]
    flags = [c for c in flags if not (c == worker or columns.is_id(c) or wanted.is_named_field(c))]
    flags = [c for c in flags if columns.spelling(c) not in (*columns.ID_OR_TEXT, *columns.LABEL)]
    stems = {column: re.sub(r"^(is|tags?|labels?|cats)[._: ]+", "", column) for column in flags}
    # Beside ticks of 0 and 1, a column of True and False says something else, such as `unclear`.
    numeric = [column for column in flags if table.share(column, str.isalpha) < 0.5]
    named = [column for column in flags if field.accepts(stems[column]) and field.has_names]
    boxes = {c: stems[c] for c in named if field.knows or len(numeric) < 2 or c in numeric}
    others = [column for column in table.columns if column not in boxes]
    has_label = any(map(field.is_called, others)) or columns.find(others, columns.LABEL)
    is_one_hot = all(sum(bool(cells.tick(row[c])) for c in boxes) == 1 for row in table.sample)
    is_likely = (worker or wanted.kind == "gold") and (field.is_list or is_one_hot)
    if len(boxes) < 2 or not (chosen.layout or (is_likely and not has_label)):
        return None
    new = reshaped(
        table,
        lambda row, _: [{VALUE: ticked(row, boxes)} | {c: row[c] for c in others}],
        [*others, VALUE],
    )
    new.notes.append(f"The labels are the columns {cells.listing(boxes)}.")
    question = identity.question_columns(new, worker, {worker, VALUE}, wanted)
    new = described(new, worker=worker, answers={"label": VALUE})
    return carrying(new, wanted, Layout.COLUMN_A_TAG, "".join(question[:1]))


def parallel_lists(table: Table, wanted: Wanted, lists: Mapping[str, str] = {}) -> Table | None:
    """Read a table in which a row is a question with a list of answers, or return None.

    `lists` gives, for each column of answers, the column that lists their workers.
    """
    are_lists = [c for c in table.columns if table.share(c, _is_list) > 0.9]
    words = {word + end for word in columns.WORKER_WORDS for end in ("", "s")}
    people = [c for c in are_lists if columns.has_word(c, words) and not columns.is_label(c)]
    if people and not lists:
        sizes = {c: [len(cells.parsed(x) or ()) for x in table.first_cells(c)] for c in are_lists}
        said = [c for c in are_lists if c not in people and not columns.is_bookkeeping(c)]
        labels = [column for column in said if columns.is_label(column)]
        lists = {c: people[0] for c in said if c in labels or sizes[c] == sizes[people[0]]}
    others = [column for column in table.columns if column not in {*lists, *lists.values()}]

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        answers: defaultdict[tuple[str, int], Row] = defaultdict(dict)
        for column, workers in lists.items():
            given, names = (_items(row[name]) for name in (column, workers))
            if len(given) != len(names):
                both = cells.listing([column, workers], between=" and ")
                raise BadRow(f"The lists in {both} differ in length.", int(row[ROW]))
            for at, (name, cell) in enumerate(zip(names, given, strict=True)):
                answers[name, names[:at].count(name)] |= {PERSON: name, column: cell}
        return ({c: row[c] for c in others} | answer for answer in list(answers.values()) or [{}])

    new = reshaped(table, reshape, [*others, PERSON, *lists])
    new = described(new, worker=PERSON, answers={column: column for column in lists})
    return (
        carrying(new, wanted, Layout.PARALLEL_LISTS, identity.id_column(table)) if lists else None
    )


#: In the order in which they are tried.
LAYOUTS: Mapping[Layout, Callable[[Table, Wanted], Table | None]] = {
    Layout.PARALLEL_LISTS: parallel_lists,
    Layout.COLUMN_A_TAG: column_a_tag,
    Layout.ROW_A_PERSON: row_a_person,
    Layout.COLUMN_A_WORKER: column_a_worker,
}


def carrying(table: Table, wanted: Wanted, layout: Layout, question: str) -> Table:
    """Return the table with its layout, and the columns of its questions and gold, filled in.

    It brings its own questions only if it has some content, including every column that the project
    shows.
    """
    said, gold = table.format, table.find(*columns.GOLD)
    rest = [c for c in table.columns if c not in (said.worker, gold, *said.answers.values())]
    inputs = {c: c for c in rest if not (question and table.varies(c, question))}
    brings = inputs.keys() - {question} and inputs.keys() >= set(wanted.content)
    table = described(table, layout=layout, question=question, inputs=inputs if brings else {})
    return described(table, gold={"label": gold} if gold else {})


def _is_list(cell: str) -> bool:
    return isinstance(cells.parsed(cell), list)


def _items(cell: str) -> list[str]:
    return list(map(cells.as_cell, cells.parsed(cell))) if _is_list(cell) else []


def _valued(table: Table, wanted: Wanted, taken: set[str]) -> list[str]:
    """Return the columns that may hold the main field's values.

    One may be blank in the first rows.
    """

    def is_odd(cell: str) -> bool:
        is_value = wanted.fields[0].accepts(cell) and not cells.is_moment(cell)
        return not (is_value or cell.lower() in cells.MISSING)

    free = [c for c in table.columns if not (c in taken or columns.is_gold(c) or columns.is_id(c))]
    return [c for c in free if not columns.is_bookkeeping(c) and table.share(c, is_odd) <= 0.5]


def _raters(table: Table, wanted: Wanted, valued: list[str]) -> list[str]:
    """Return two or more columns that are named as raters, are numbered, or share values."""
    stems = Counter(stem for column in valued if (stem := column.rstrip("0123456789")) != column)
    named = [column for column in valued if columns.has_word(column, columns.WORKER_WORDS)]
    numbered = [c for c in valued if stems[c.rstrip("0123456789")] > 1 and c[:7] != "column "]
    field, heard = wanted.fields[0], {column for column in valued if table.share(column, bool)}
    for raters in (named, numbered):
        if len(heard.intersection(raters)) > 1:
            return raters
    people = [c for c in valued if not (c in wanted.content or columns.has_word(c, _NO_PERSON))]
    given = {c: [x for x in table.first_cells(c) if x.lower() not in _BLANK] for c in people}
    values = {c: {x.casefold() for cell in given[c] for x in field.items(cell)} for c in people}
    everyone = Counter(value for own in values.values() for value in own)
    odd = [c for c in heard.intersection(people) if all(everyone[x] == 1 for x in values[c])]
    odd *= not (field.knows and field.has_names)
    # No two people draw the same boxes, so a column of marks need share none with the others.
    odd = [c for c in odd if not any(_MARKS.match(cell) for cell in given[c])]
    # So few values may have nothing in common with the others' by chance.
    doubtful = [c for c in odd if len(given[c]) < (6 if len(values[c]) > 1 else 3)]
    raters = [column for column in people if column not in odd or column in doubtful]
    if wanted.choices.layout or not doubtful:
        return raters * (len(heard.intersection(raters)) > 1)
    if len(raters) - len(doubtful) > 1:
        advice = f"choose the layout {Layout.COLUMN_A_WORKER}. If not, delete that column."
        raise table.source.fault(f"If “{min(doubtful)}” is a worker, {advice}", choice="layout")
    return []


def _numbered_workers(table: Table) -> dict[str, str]:
    """Return the worker's column for each label's column, such as `worker_1` for `label_1`."""
    numbers = {c: number for c in table.columns if (number := re.sub(r"\D", "", c))}
    labels = {column: number for column, number in numbers.items() if columns.is_label(column)}
    people = (c for c in numbers if c not in labels and columns.has_word(c, columns.WORKER_WORDS))
    workers = {numbers[column]: column for column in people if not columns.is_bookkeeping(column)}
    are_pairs = len(labels) > 1 and sorted(labels.values()) == sorted(workers)
    return {column: workers[number] for column, number in labels.items()} if are_pairs else {}
