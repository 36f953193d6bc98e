"""Checking a reading against the data. Where they disagree, the likelier reading is named."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import Wanted, WantedField
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.cells import listing, quoted
from crowdplatform.exchange.readers.tables.frames import Frame
from crowdplatform.exchange.readers.tables.table import Layout, Table
from crowdplatform.exchange.readers.uploads.source import BadFile


def checked_layout(
    table: Table, wanted: Wanted, answers: Frame, read: list[str], unread: list[str]
) -> Layout:
    """Return the layout that the answers bear out. `read` name the worker, then the question."""
    spare = [c for c in unread if not (columns.is_bookkeeping(c) or columns.is_id(c))]
    questions = answers["question"].values
    is_given = wanted.choices.question or wanted.has_questions(set(questions[:9]))
    if len(questions) > 1 and not is_given and all(map(cells.is_moment, questions)):
        problem = f"Every question would be a time, such as {quoted(questions[0])}."
        raise _doubt(table, problem, f"The layout may be {Layout.ROW_A_PERSON}.")
    _check_values(table, wanted, answers, read[-1], spare)
    return _check_repeats(table, wanted, answers, read, spare)


def _check_values(
    table: Table, wanted: Wanted, answers: Frame, question: str, spare: list[str]
) -> None:
    field, is_long = wanted.fields[0], len(answers["question"].values) > 2
    values = set(answers[field.column].values) - {""}
    tags = {tag.lower() for cell in values for tag in json.loads(cell)} if field.is_list else None
    if tags in ({"0", "1"}, {"true", "false"}) and not field.knows:
        likelier = f"With the worker's column named, the layout may be {Layout.COLUMN_A_TAG}."
        raise _doubt(table, f"The tags would be {listing(sorted(tags))}.", likelier)
    asked, (given, codes) = answers["question"].codes, answers[field.column]
    top = np.bincount(codes, minlength=1).argmax()
    is_same = is_long and (2 * np.bincount(asked, codes == top) > np.bincount(asked)).all()
    if is_same and given[top] and not wanted.choices.fields:
        fitting = [
            c for c in spare if table.share(c, field.accepts) >= 0.8 and not columns.is_gold(c)
        ]
        fitting = [c for c in fitting if 1 < len(set(table.first_cells(c))) < len(table.sample)]
        if rivals := [c for c in fitting if field.knows or table.varies(c, question)]:
            problem = f"Every result would be {quoted(given[top])}. The label is likelier in"
            raise table.source.fault(
                f"{problem} {listing(rivals, 5, ' or ')}.", choice="label_column"
            )
    if is_long and values == {"[]"}:
        raise _doubt(table, "Every answer would have no tags.", "They may be in another column.")


def _check_repeats(
    table: Table, wanted: Wanted, answers: Frame, read: list[str], spare: list[str]
) -> Layout:
    """Check whether workers' second answers show that the layout is wrong.

    A few second answers are people changing their minds. Many mean that rows are misread.
    """
    field, said = wanted.fields[0], answers.take(answers[wanted.fields[0].column].where())
    lists = [answers[each.column].values for each in wanted.fields if each.is_list]
    is_split = max((len(json.loads(x or "[]")) for each in lists for x in each), default=0) == 1
    is_split = is_split and answers.distinct("question", "worker") < len(answers)
    differing = said.distinct("question", "worker", field.column) - said.distinct(
        "question", "worker"
    )
    if differing >= max(2, len(said) / 10):
        problem = f"{differing:,} of {len(said):,} rows repeat a worker's question, and differ."
        frame = table.gather([*read, *spare], 100_000)
        for column in spare:
            if (
                frame.distinct(*read, column)
                >= 0.95 * len(frame)
                > frame.distinct(*read[1:], column)
            ):
                named = quoted(",".join([*read[1:], column]))
                raise _doubt(table, problem, f"The question may be {named}, in several columns.")
        if not (is_split and field.is_list):
            raise _doubt(table, problem, f"They may be tags, in the layout {Layout.ROW_A_TAG}.")
    return Layout.ROW_A_TAG if is_split else table.format.layout or Layout.ROW_AN_ANSWER


def tag_marks(table: Table, field: WantedField, given: Iterable[str], chosen_layout: str) -> str:
    """Return the marks that part tags, where no list of labels can tell.

    A comma or `#` does if its parts also come alone, or in another order.
    """
    marks, typed = ";|", [cell for cell in given if cells.listed(cell) is None]
    for mark in "" if field.knows else "\n#,/+& ":
        tags = {tag.casefold() for cell in typed for tag in field.items(cell, marks)}
        joined = {tag: frozenset(map(str.strip, tag.split(mark))) for tag in tags if mark in tag}
        has_twins = len(set(joined.values())) < len(joined)
        doubtful = [tag for tag, parts in joined.items() if has_twins or tags >= parts]
        if mark in "\n#,":
            marks += mark * (has_twins or any(tags & parts for parts in joined.values()))
        elif doubtful and not chosen_layout:
            problem = f"The tag {quoted(min(doubtful))} looks like other tags joined."
            raise _doubt(table, problem, "Part them with “;”.")
    return marks


def notes_on_names(answers: Frame) -> Iterator[str]:
    alike = defaultdict(list)
    for name, _ in answers["worker"].values:
        alike[" ".join(name.casefold().split())].append(name)
    if twins := [names for names in alike.values() if len(set(names)) > 1]:
        listed = "; ".join(listing(names, 5, " and ") for names in twins[:10])
        yield f"Workers whose names differ only in capitals or spaces are kept apart: {listed}."
    if totals := list(filter(cells.is_total, answers["question"].values[-20:])):
        yield f"{listing(totals)} looks like a total, but is read as a question."


def _doubt(table: Table, problem: str, likelier: str) -> BadFile:
    """Return the error for a doubtful layout, which the requester settles by choosing one."""
    advice = f"To read it as it is, choose {table.format.layout or Layout.ROW_AN_ANSWER}."
    return table.source.fault(f"{problem} {likelier} {advice}", choice="layout")
