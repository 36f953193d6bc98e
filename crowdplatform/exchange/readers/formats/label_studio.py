"""Label Studio's tasks and full export, and its flat exports: CSV, TSV and JSON-MIN."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

from crowdplatform.exchange.marks import label_studio
from crowdplatform.exchange.readers.formats.unmarked import ANSWER, INPUT, REGIONS, told_apart
from crowdplatform.exchange.readers.layouts import described, reshaped
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.cells import (
    as_cell,
    flatten,
    is_content,
    objects,
    parsed,
)
from crowdplatform.exchange.readers.tables.json_tables import JsonTable
from crowdplatform.exchange.readers.tables.table import GatheredTable, NumberedRows, Row, Table

_REGION_KEYS = {"start", "x", "points", "rle", "sequence", "ranges"}
_SIZE = ("original_width", "original_height")
_RESULT_KEYS = {"choices", "taxonomy", "rating", "number", "selected", "start", "x", "points"}
_CANCELLED = {"true": "cancelled in Label Studio"}
_WORK = ("annotations", "completions", "predictions")  # Before 1.0, annotations were completions.
_MARKS = {"id", "annotator", "annotation_id"}
_OWN = {*_MARKS, "created_at", "updated_at", "lead_time", "agreement", "was_cancelled", "history"}


def tasks(table: Table, wanted: Wanted) -> Table | None:
    if not isinstance(table, JsonTable) or not _is_task(next(table.records(), None)):
        return None
    typed: set[str] = set()

    def rows(counts: Counter[str]) -> NumberedRows:
        for number, task in enumerate(table.records(), 1):
            if not _is_task(task):
                raise table.source.fault("Unlike the first, this task has no “data”.", number)
            with table.source.naming(number):
                found = list(_task_rows(task, wanted, counts, typed))
            yield from ((number, row) for row in found)

    return described(
        new := GatheredTable(table.source, rows, table.notes),
        tool="Label Studio",
        question=new.find("id"),
        worker=new.find("worker"),
        inputs=columns.prefixed(new.columns, INPUT),
        answers=columns.prefixed(new.columns, ANSWER),
        typed=typed,
        truth_mark=new.find("groundtruth"),
        blank_is_none=True,
    )


def flat(table: Table, wanted: Wanted) -> Table | None:
    """Read Label Studio's CSV or JSON-MIN export, or return None.

    A row is an annotation, mixed with its task's data.
    """
    if not set(table.columns) >= _MARKS:
        return None
    results: set[str] = set()
    after_id = _after_id(table)

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        new: Row = {}
        for column, cell in row.items():
            name, _, key = column.rpartition(".")
            if key == "choices" or (key == "text" and name in after_id):  # JSON-MIN's, flattened.
                column, cell = name or key, cell and as_cell({key: parsed(cell) or [cell]})
            values = objects([value] if isinstance(value := parsed(cell), dict) else value)
            # A task's own data may be JSON too, such as a dialogue's turns.
            if values and all(v.keys() & _RESULT_KEYS or v.keys() == {"text"} for v in values):
                with table.source.naming(about=f"In annotation {row['annotation_id']}: "):
                    cell = _answer(values, row, wanted, counts) or ""
                results.add(column)
            new[column] = cell or new.get(column, "")
        yield new

    def is_data(column: str) -> bool:
        """Whether a column is the task's data, which follows `id` if the data has its own `id`."""
        is_named = column in wanted.content or columns.has_word(column, columns.CONTENT_WORDS)
        is_text = all(new.first_cells(column)) and new.share(column, is_content) > 0.5
        return (is_named or is_text) and not new.varies(column, "id")

    new = described(reshaped(table, reshape), question="id", worker="annotator", blank_is_none=True)
    new = described(
        new, tool="Label Studio", status=new.find("wascancelled"), not_counted=_CANCELLED
    )
    unmarked = [column for column in new.columns if column not in _OWN]
    answers = set(dropwhile(is_data, (column for column in unmarked if column in after_id)))
    if not answers or table.columns[0] == "id":
        return told_apart(new, wanted, unmarked, results)
    inputs = {column: column for column in unmarked if column not in answers | results}
    return described(new, inputs=inputs, answers={c: c for c in unmarked if c not in inputs})


def _after_id(table: Table) -> set[str]:
    """Return the keys that come between `id` and `annotator`.

    JSON-MIN lists a task's data, then `id`, then the answers, then `annotator`.
    """
    names: set[str] = set()
    for record in table.records() if isinstance(table, JsonTable) else ():
        if isinstance(record, dict) and record.keys() >= _MARKS:
            keys = list(record)
            names.update(keys[keys.index("id") + 1 : keys.index("annotator")])
    return names


def _is_task(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("data"), dict)


def _task_rows(
    task: dict[str, Any], wanted: Wanted, counts: Counter[str], typed: set[str]
) -> Iterator[Row]:
    inputs = flatten(task["data"], INPUT)
    if task.keys().isdisjoint(_WORK):
        yield flatten({key: task[key] for key in task if key not in ("data", "meta")}) | inputs
        return
    question = {"id": as_cell(task["id"]), **inputs} if "id" in task else inputs
    yield question  # A task is a question even if nobody has answered it.
    answers, data = [], flatten(task["data"])
    for annotation in objects(task.get("annotations")) + objects(task.get("completions")):
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            counts["Cancelled annotations, left out"] += 1
            continue
        answer = {
            **question,
            "worker": _person(annotation.get("completed_by")),
            "ground_truth": "yes" if annotation.get("ground_truth") else "",
            **_fields(annotation, data, wanted, counts, typed),
        }
        answers.append(answer)
    yield from _without_rival_truths(answers, counts)
    for prediction in objects(task.get("predictions")):  # Those listed by id alone say nothing.
        yield {
            **question,
            "model": as_cell(prediction.get("model_version")) or "model",
            "confidence": as_cell(prediction.get("score")),
            **_fields(prediction, data, wanted, counts, typed),
        }


def _without_rival_truths(answers: list[Row], counts: Counter[str]) -> list[Row]:
    """Unmark a task's ground truths if they disagree.

    Label Studio marks every annotation that it imports as ground truth, so they may differ.
    """
    marked = [answer for answer in answers if answer["ground_truth"]]
    truths = {frozenset((c, row[c]) for c in row if c.startswith(ANSWER)) for row in marked}
    if len(truths) < 2:
        return answers
    counts["Tasks whose ground truths differ, so that none becomes gold"] += 1
    return [answer | {"ground_truth": ""} for answer in answers]


def _person(completed_by: Any) -> str:
    if isinstance(completed_by, dict):
        completed_by = completed_by.get("email") or completed_by.get("id")
    return as_cell(completed_by) or "unknown"


def _fields(
    annotation: dict[str, Any], data: Row, wanted: Wanted, counts: Counter[str], typed: set[str]
) -> Row:
    given = defaultdict(list)
    for result in objects(annotation.get("result")):
        column = ANSWER + (as_cell(result.get("from_name")) or "label")
        value = next(iter(objects([result.get("value")])), {})
        given[column].append({key: result[key] for key in _SIZE if key in result} | value)
        if value.keys() & {"text", "number"} and not value.keys() & _REGION_KEYS:
            typed.add(column)
    found = {column: _answer(values, data, wanted, counts) for column, values in given.items()}
    return {column: cell for column, cell in found.items() if cell is not None}


def _answer(
    values: list[dict[str, Any]], data: Row, wanted: Wanted, counts: Counter[str]
) -> str | None:
    """Return one control's results as a cell, or None if they are regions that fit no field."""
    regions = [value for value in values if _cell(value) is None]
    marks = [label_studio.marks(region, data, wanted, counts) for region in regions]
    counts[REGIONS] += marks.count(None)
    if any(marks):
        return as_cell([mark for each in marks for mark in each or ()])
    return next((cell for cell in map(_cell, values) if cell is not None), None)


def _cell(value: Any) -> str | None:
    """Return a result's value, or None if it is not about the whole question."""
    match value:
        case dict() if value.keys() & _REGION_KEYS:
            return None
        case {"choices": list(chosen)} | {"taxonomy": list(chosen)}:
            labels = [_label(choice) for choice in chosen]
            # Ticking a node and its ancestor says no more than the node alone.
            above = {a[:at] for a in labels for at in range(len(a)) if a.startswith(" > ", at)}
            return as_cell([label for label in labels if label not in above])
        case {"rating": number} | {"number": number}:
            return as_cell(number)
        case {"text": text}:
            return "\n".join(map(as_cell, text)) if isinstance(text, list) else as_cell(text)
        case {"selected": side}:
            return {"left": "A", "right": "B"}.get(as_cell(side), "tie")
    return None


def _label(choice: Any) -> str:
    return " > ".join(map(as_cell, choice)) if isinstance(choice, list) else as_cell(choice)
