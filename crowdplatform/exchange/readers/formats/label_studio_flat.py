"""Label Studio's CSV, TSV and JSON-MIN: a row for each annotation, mixed with its task's data."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from crowdplatform.exchange.readers.formats.label_studio import cell_of
from crowdplatform.exchange.readers.formats.reshaping import (
    REGIONS,
    reshaped,
    tell_answers,
    unsure_inputs,
)
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.flatten import objects, parsed
from crowdplatform.exchange.readers.tables.json_tables import JsonTable
from crowdplatform.exchange.readers.tables.table import Layout, Row, Table

_MARKS = {"id", "annotator", "annotation_id"}
_OWN = {*_MARKS, "created_at", "updated_at", "lead_time", "agreement", "was_cancelled", "history"}
_RESULT_KEYS = {"choices", "taxonomy", "rating", "number", "selected", "start", "x", "points"}


def read(table: Table, wanted: Wanted) -> Table | None:
    if not set(table.columns) >= _MARKS:
        return None
    results: set[str] = set()
    listed = _listed_as_answers(table)

    def reshape(row: Row, counts: Counter[str]) -> Iterator[Row]:
        new: Row = {}
        for column, cell in row.items():
            if column.endswith(".choices"):  # JSON-MIN's `{"choices": […]}`, flattened.
                results.add(column := column.removesuffix(".choices"))
            elif column.endswith(".text") and column.removesuffix(".text") in listed:
                column = column.removesuffix(".text")  # Likewise several comments.
                cell = "\n".join(cells.listed(cell) or [cell])
            elif values := _results_in(cell):
                found = [cell_of(value) for value in values]
                counts[REGIONS] += found.count(None)
                cell = next((each for each in found if each is not None), "")
                results.add(column)
            if cell or isinstance(cell, cells.Several) or column not in new:
                new[column] = cell
        yield new

    flat = reshaped(table, reshape)
    unmarked = [column for column in flat.columns if column not in _OWN]
    told = listed or tell_answers(flat, "id", unmarked, wanted)
    answers = [column for column in unmarked if column in results or column in told]
    inputs = [column for column in unmarked if column not in answers]
    flat.layout = Layout(
        "Label Studio",
        question="id",
        worker="annotator",
        inputs={column: column for column in inputs},
        unsure=[] if listed else unsure_inputs(flat, inputs),
        answers={column: column for column in answers},
    )
    return flat


def _results_in(cell: str) -> list[dict[str, Any]]:
    """A task's own data may be JSON too, such as a dialogue's turns, and gives nothing."""
    values = objects([value] if isinstance(value := parsed(cell), dict) else value)
    are_results = all(v.keys() & _RESULT_KEYS or v.keys() == {"text"} for v in values)
    return values if are_results else []


def _listed_as_answers(table: Table) -> set[str]:
    """JSON-MIN lists a task's data, then `id`, then the answers, then `annotator`."""
    names: set[str] = set()
    for record in table.records() if isinstance(table, JsonTable) else ():
        keys = list(record) if isinstance(record, dict) else []
        if "id" in keys[1:] and "annotator" in keys:
            names.update(keys[keys.index("id") + 1 : keys.index("annotator")])
    return names
