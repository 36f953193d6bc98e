"""Zooniverse's classifications, which hold the answers and the subject's data as JSON in cells."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from crowdplatform.exchange.readers.formats.reshaping import ANSWER, INPUT, REGIONS, reshaped
from crowdplatform.exchange.readers.mapping.columns import prefixed
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.cells import one_or_several
from crowdplatform.exchange.readers.tables.flatten import as_cell, flatten, objects, parsed
from crowdplatform.exchange.readers.tables.table import Layout, Row, Table


def read(table: Table, wanted: Wanted) -> Table | None:
    annotations, subject_ids, subject_data, workflow = (
        table.find([name]) or ""
        for name in ("annotations", "subjectids", "subjectdata", "workflowid")
    )
    if not (annotations and subject_ids):
        return None
    # Every workflow numbers its tasks from T0.
    has_workflows = len({row.get(workflow) for _, row in table}) > 1

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        prefix = ANSWER + (f"{row[workflow]}." if has_workflows else "")
        tasks = objects(parsed(row.pop(annotations)))
        subjects = parsed(row.pop(subject_data, ""))
        for subject in objects(list(subjects.values()) if isinstance(subjects, dict) else None)[:1]:
            row |= flatten({key: subject[key] for key in subject if key != "retired"}, INPUT)
        yield row | {prefix + task: cell for task, cell in _answers(tasks, counts)}

    results = reshaped(table, reshape)
    results.layout = Layout(
        "Zooniverse",
        question=subject_ids,
        worker=table.find(["username", "userid"]) or "",
        inputs=prefixed(results.columns, INPUT),
        answers=prefixed(results.columns, ANSWER),
    )
    return results


def _answers(tasks: list[dict[str, Any]], counts: Counter[str]) -> Iterator[tuple[str, str]]:
    for task in tasks:
        name, parts = as_cell(task.get("task")), objects(value := task.get("value"))
        if not parts:
            yield name, as_cell(value)
        elif "task" in parts[0]:  # A combo of tasks.
            yield from _answers(parts, counts)
        elif chosen := [as_cell(p[key]) for p in parts for key in ("choice", "label") if key in p]:
            yield name, one_or_several(chosen)  # A survey or a dropdown.
        else:
            counts[REGIONS] += len(parts)
