"""Label Studio's tasks, and its full export as JSON."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from crowdplatform.exchange.readers.formats.reshaping import ANSWER, INPUT, REGIONS
from crowdplatform.exchange.readers.mapping.columns import prefixed
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.cells import one_or_several
from crowdplatform.exchange.readers.tables.flatten import as_cell, flatten, objects
from crowdplatform.exchange.readers.tables.json_tables import JsonTable
from crowdplatform.exchange.readers.tables.table import (
    GatheredTable,
    Layout,
    NumberedRows,
    Row,
    Table,
)

_REGION_KEYS = {"start", "x", "points", "rle", "sequence", "ranges"}
_WORK = ("annotations", "completions", "predictions")  # Before 1.0, annotations were completions.


def read(table: Table, wanted: Wanted) -> Table | None:
    if not isinstance(table, JsonTable) or not _is_task(next(table.records(), None)):
        return None
    typed: set[str] = set()

    def rows(counts: Counter[str]) -> NumberedRows:
        for number, task in enumerate(table.records(), 1):
            if not _is_task(task):
                raise table.source.fault("Unlike the first, this task has no “data”.", number)
            yield from ((number, row) for row in _task_rows(task, counts, typed))

    tasks = GatheredTable(table.source, rows)
    has = {name: name for name in tasks.columns}
    tasks.layout = Layout(
        "Label Studio",
        question=has.get("id", ""),
        worker=has.get("worker", ""),
        inputs=prefixed(has, INPUT),
        answers=prefixed(has, ANSWER),
        typed=typed,
        truth_mark=has.get("ground_truth", ""),
    )
    return tasks


def _is_task(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("data"), dict)


def _task_rows(task: dict[str, Any], counts: Counter[str], typed: set[str]) -> Iterator[Row]:
    inputs = flatten(task["data"], INPUT)
    if task.keys().isdisjoint(_WORK):
        yield flatten({key: task[key] for key in task if key not in ("data", "meta")}) | inputs
        return
    question = {"id": as_cell(task["id"]), **inputs} if "id" in task else inputs
    yield question  # A task is a question even if nobody has answered it.
    answers = []
    for annotation in objects(task.get("annotations")) + objects(task.get("completions")):
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            counts["Cancelled annotations, left out"] += 1
            continue
        answer = {
            **question,
            "worker": person(annotation.get("completed_by")),
            "seconds": as_cell(annotation.get("lead_time")),
            "ground_truth": "yes" if annotation.get("ground_truth") else "",
            **_fields(annotation, counts, typed),
        }
        answers.append(answer)
    yield from _without_rival_truths(answers, counts)
    for prediction in objects(task.get("predictions")):  # Those listed by id alone say nothing.
        yield {
            **question,
            "model": as_cell(prediction.get("model_version")) or "model",
            "confidence": as_cell(prediction.get("score")),
            **_fields(prediction, counts, typed),
        }


def _without_rival_truths(answers: list[Row], counts: Counter[str]) -> list[Row]:
    """Label Studio marks every annotation that it imports as ground truth, so they may differ."""
    marked = [answer for answer in answers if answer["ground_truth"]]
    truths = {frozenset((c, row[c]) for c in row if c.startswith(ANSWER)) for row in marked}
    if len(truths) < 2:
        return answers
    counts["Tasks whose ground truths differ, so that none becomes gold"] += 1
    return [answer | {"ground_truth": ""} for answer in answers]


def person(completed_by: Any) -> str:
    if isinstance(completed_by, dict):
        completed_by = completed_by.get("email") or completed_by.get("id")
    return as_cell(completed_by) or "unknown"


def _fields(annotation: dict[str, Any], counts: Counter[str], typed: set[str]) -> Row:
    fields = {}
    for result in objects(annotation.get("result")):
        column, value = ANSWER + (as_cell(result.get("from_name")) or "label"), result.get("value")
        if (cell := cell_of(value)) is None:
            counts[REGIONS] += 1
            continue
        fields[column] = cell
        if "text" in value or "number" in value:  # type: ignore[operator]
            typed.add(column)
    return fields


def cell_of(value: Any) -> str | None:
    """A result's value, or None if it is not about the whole question."""
    match value:
        case dict() if value.keys() & _REGION_KEYS:
            return None
        case {"choices": list(chosen)} | {"taxonomy": list(chosen)}:
            labels = [_label(choice) for choice in chosen]
            # Ticking a node and its ancestor says no more than the node alone.
            above = {a[:at] for a in labels for at in range(len(a)) if a.startswith(" > ", at)}
            return one_or_several([label for label in labels if label not in above])
        case {"rating": number} | {"number": number}:
            return as_cell(number)
        case {"text": text}:
            return "\n".join(map(as_cell, text)) if isinstance(text, list) else as_cell(text)
        case {"selected": side}:
            return {"left": "A", "right": "B"}.get(as_cell(side), "tie")
    return None


def _label(choice: Any) -> str:
    return " > ".join(map(as_cell, choice)) if isinstance(choice, list) else as_cell(choice)
