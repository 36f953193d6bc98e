"""The results of MTurk and of Turkle, which share a layout."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from crowdplatform.exchange.readers.formats.reshaping import ANSWER, INPUT, laid_out, reshaped
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.cells import one_or_several
from crowdplatform.exchange.readers.tables.flatten import flatten, objects, parsed
from crowdplatform.exchange.readers.tables.table import Layout, Row, Table

_FORM = f"{ANSWER}taskAnswers"
_TICKS = ("true", "false")


def read(table: Table, wanted: Wanted) -> Table | None:
    worker, assignment = table.find(["workerid"]) or "", table.find(["assignmentid"])
    has_answers = bool(columns.prefixed(table.columns, ANSWER))
    if not columns.prefixed(table.columns, INPUT) and not (has_answers and worker):
        return None
    if not (worker or has_answers or table.find(["hitid"])):
        return laid_out(table, Layout(inputs=columns.prefixed(table.columns, INPUT)))
    forms = reshaped(table, lambda row, _: [_with_form(row)]) if _FORM in table.columns else table
    groups = _tick_groups(forms)

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        for name, boxes in groups.items():
            ticks = {label: row.pop(column).lower() for label, column in boxes.items()}
            ticked = [label for label, tick in ticks.items() if tick == "true"]
            row[name] = one_or_several(ticked) if any(ticks.values()) else ""
        if worker and not row[worker] and assignment and row[assignment]:
            row[worker] = f"anonymous {row[assignment]}"
            counts["Anonymous answers, each given a worker of its own"] += 1
        yield row

    results, status = reshaped(forms, reshape), table.find(["assignmentstatus"]) or ""
    results.layout = Layout(
        "Turkle" if "Turkle.Username" in table.columns else "MTurk",
        question=table.find(["hitid"]) or table.find(columns.ID) or "",
        worker=worker,
        inputs=columns.prefixed(results.columns, INPUT),
        answers=columns.prefixed(results.columns, ANSWER),
        left_out=lambda row: "rejected in MTurk" * (row.get(status, "").lower() == "rejected"),
    )
    return results


def _with_form(row: Row) -> Row:
    """Crowd HTML elements send the whole form as JSON in one cell."""
    form: dict[str, Any] = next(iter(objects(parsed(row.pop(_FORM)))), {})
    return row | flatten(form, ANSWER)


def _tick_groups(table: Table) -> dict[str, dict[str, str]]:
    """Checkboxes and radio buttons get a true-or-false column each: `Answer.topic.food`, or
    `Answer.food.on` where they have no value. Gives each group's columns by label.
    """
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name, column in columns.prefixed(table.columns, ANSWER).items():
        group, _, label = name.partition(".")
        if label and table.share(column, lambda cell: cell.lower() in _TICKS) == 1:
            group, label = ("choice", group) if label == "on" else (group, label)
            groups[ANSWER + group][label] = column
    return {name: boxes for name, boxes in groups.items() if len(boxes) > 1}
