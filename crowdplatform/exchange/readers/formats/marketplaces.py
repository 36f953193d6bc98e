"""The results of crowd marketplaces, which have a row an answer."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from crowdplatform.exchange.readers.formats.unmarked import ANSWER, INPUT, told_apart
from crowdplatform.exchange.readers.layouts import described, reshaped, ticked
from crowdplatform.exchange.readers.mapping.columns import ID, prefixed
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.cells import flatten, objects, parsed
from crowdplatform.exchange.readers.tables.table import Row, Table

_FORM = f"{ANSWER}taskAnswers"


def mturk(table: Table, wanted: Wanted) -> Table | None:
    """Read Mechanical Turk's results, or return None. Turkle's have the same columns."""
    worker, assignment = table.find("workerid"), table.find("assignmentid")
    inputs, answers = prefixed(table.columns, INPUT), prefixed(table.columns, ANSWER)
    if not (inputs or (answers and worker)):
        return None
    if not (worker or answers or table.find("hitid")):
        return described(table, inputs=inputs)
    forms = reshaped(table, _with_form) if _FORM in table.columns else table
    # Checkboxes get a column each: `Answer.topic.food`, or `Answer.food.on` if they have no value.
    groups: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for name, column in prefixed(forms.columns, ANSWER).items():
        group, _, label = name.partition(".")
        if label and forms.share(column, lambda cell: cell.lower() in ("true", "false")) == 1:
            group, label = ("choice", group) if label == "on" else (group, label)
            groups[ANSWER + group][column] = label

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        row |= {name: ticked(row, boxes) for name, boxes in groups.items() if len(boxes) > 1}
        if worker and not row[worker] and row.get(assignment):
            row[worker] = f"anonymous {row[assignment]}"
            counts["Anonymous answers, each given a worker of its own"] += 1
        yield row

    return described(
        results := reshaped(forms, reshape),
        tool="Turkle" if "Turkle.Username" in table.columns else "MTurk",
        question=table.find("hitid", *ID),
        worker=worker,
        inputs=inputs,
        answers=prefixed(results.columns, ANSWER),
        status=table.find("assignmentstatus"),
        not_counted={"rejected": "rejected in MTurk"},
    )


def _with_form(row: Row, counts: Counter[str]) -> list[Row]:
    """Return the row with a column for each of its form's inputs.

    Crowd HTML elements send the whole form as JSON in one cell.
    """
    form = objects(parsed(row.pop(_FORM)))
    return [row | flatten(form[0] if form else {}, ANSWER)]


def toloka(table: Table, wanted: Wanted) -> Table | None:
    if not (inputs := prefixed(table.columns, "INPUT:")):
        return None
    return described(
        table,
        tool="Toloka",
        question=table.find("assignmenttaskid", "taskid"),
        worker=table.find("assignmentworkerid", "assignmentuserid"),
        inputs=inputs,
        answers=prefixed(table.columns, "OUTPUT:"),
        gold=prefixed(table.columns, "GOLDEN:"),
        status=table.find("assignmentstatus"),
        not_counted={x: f"{x} in Toloka" for x in ("rejected", "skipped", "expired")},
    )


def crowdflower(table: Table, wanted: Wanted) -> Table | None:
    """Read the full report of CrowdFlower, Figure Eight or Appen, or return None.

    The report's own columns start with `_`.
    """
    if not {"_unit_id", "_worker_id"} <= set(table.columns):
        return None
    gold = {c.removesuffix("_gold"): c for c in table.columns if c.endswith("_gold")}
    unmarked = [c for c in table.columns if not c.startswith(("_", "orig_")) and "_gold" not in c]
    table = described(
        table, tool="CrowdFlower", question="_unit_id", worker="_worker_id", gold=gold
    )
    table = described(
        table, status=table.find("tainted"), not_counted={"true": "untrusted in CrowdFlower"}
    )
    return told_apart(table, wanted, unmarked, gold.keys() & unmarked)
