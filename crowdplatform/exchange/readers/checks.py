"""Checking a reading against the data. Where they disagree, the likelier reading is named.

A requester who has chosen the layout has settled these doubts.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import WantedField
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.cells import listing, quoted
from crowdplatform.exchange.readers.tables.frames import Frame
from crowdplatform.exchange.readers.tables.table import Layout, Table

is_total = re.compile(r"(grand |sub)?totals?:?|sum|average|mean", re.IGNORECASE).fullmatch
_AS_READ = f"If this reading is right, choose the layout {Layout.ROW_AN_ANSWER}."


def check_questions(table: Table, questions: Sequence[str]) -> None:
    if len(questions) > 1 and all(map(cells.is_moment, questions)):
        raise table.source.fault(
            f"Every question would be a time, such as {quoted(questions[0])}. If each row is one "
            f"person's form, choose the layout {Layout.ROW_A_PERSON}. {_AS_READ}",
            choice="layout",
        )


def check_repeats(
    table: Table, answers: Frame, field: str, read: list[str], spare: list[str]
) -> None:
    """A few second answers are people changing their minds. Many mean that the rows are misread.

    `read` are the table's columns of the worker and the question, and `spare` those with no role.
    """
    said = answers.take(answers[field].where())
    differing = said.distinct("question", "worker", field) - said.distinct("question", "worker")
    if differing < max(2, len(said) / 10):
        return
    frame = table.gather([*read, *spare], 100_000)
    telling = [c for c in spare if frame.distinct(*read, c) >= 0.95 * len(frame)]
    telling = [c for c in telling if frame.distinct(*read[1:], c) < len(frame)]
    likelier = (
        f"If a row is one tag of several, read them as tags, in the layout {Layout.ROW_A_TAG}."
    )
    if telling:
        named = quoted(",".join([*read[1:], telling[0]]))
        likelier = f"{quoted(telling[0])} tells them apart, so the question may be {named}."
    raise table.source.fault(
        f"{differing:,} of {len(said):,} rows would be a worker's second answer to a question, and "
        f"differ from the first. {likelier} {_AS_READ}",
        choice="layout",
    )


def check_results(table: Table, answers: Frame, field: WantedField, rivals: list[str]) -> None:
    """`rivals` are unread columns whose values would fit the field."""
    column, n_questions = answers[field.key + "="], len(answers["question"].values)
    values = set(column.values) - {""}
    tags = {tag.lower() for cell in values for tag in json.loads(cell)} if field.is_list else {""}
    if tags in ({"0", "1"}, {"true", "false"}) and not field.knows:
        raise table.source.fault(
            f"The tags would be {listing(sorted(tags))}. If each column is a tag, name the "
            f"worker's column, and choose the layout {Layout.COLUMN_A_TAG}. {_AS_READ}",
            choice="layout",
        )
    if n_questions < 3 or not values:
        return
    if not tags:
        raise table.source.fault(f"Every answer would have no tags. {_AS_READ}", choice="layout")
    if rivals and len(values) == 1:
        problem = f"Every result would be {listing(values)}. The label is likelier in"
        raise table.source.fault(f"{problem} {listing(rivals, 5, ' or ')}.", choice="label_column")


def tag_marks(table: Table, field: WantedField, given: Iterable[str], is_settled: bool) -> str:
    """The marks that part tags, where no list of labels can tell.

    A comma or `#` does if its parts also come alone, or in another order.
    """
    marks, typed = ";|", [cell for cell in given if cells.listed(cell) is None]
    for mark in "" if field.knows else "\n#,/+& ":
        tags = {tag.casefold() for cell in typed for tag in field.items(cell, marks)}
        joined = {tag: [part.strip() for part in tag.split(mark)] for tag in tags if mark in tag}
        has_twins = len(set(map(frozenset, joined.values()))) < len(joined)
        if mark in "\n#,":
            marks += mark * (has_twins or any(tags & {*parts} for parts in joined.values()))
        elif not is_settled and (
            both := [t for t in sorted(joined) if has_twins or tags >= {*joined[t]}]
        ):
            problem = f"The tag {quoted(both[0])} looks like other tags joined. Part them with “;”."
            raise table.source.fault(f"{problem} {_AS_READ}", choice="layout")
    return marks


def notes_on_names(answers: Frame) -> Iterator[str]:
    alike = defaultdict(list)
    for name, _ in answers["worker"].values:
        alike[columns.spelling(name) if name[:1].isalpha() else name].append(name)
    if twins := [names for names in alike.values() if len(set(names)) > 1]:
        listed = "; ".join(listing(names, 5, " and ") for names in twins[:10])
        yield f"Workers whose names look alike, but are kept apart: {listed}."
    if totals := list(filter(is_total, answers["question"].values[-20:])):
        yield f"{listing(totals)} looks like a total, but is read as a question."
