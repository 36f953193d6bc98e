"""Label Studio's tasks and exports, laid out as Turkle lays out its results: a row per answer."""

from collections.abc import Iterator
from typing import Any

from crowdplatform.exchange.readers.cells import Several
from crowdplatform.exchange.readers.columns import ANSWER, INPUT
from crowdplatform.exchange.readers.flatten import as_cell, flatten


def is_task(record: dict[str, Any]) -> bool:
    return isinstance(record.get("data"), dict)


def task_rows(task: dict[str, Any]) -> Iterator[dict[str, str]]:
    inputs = flatten(task["data"], INPUT)
    if "annotations" not in task and "predictions" not in task:
        yield flatten({key: task[key] for key in task if key not in ("data", "meta")}) | inputs
        return
    question = {"id": as_cell(task["id"]), **inputs} if "id" in task else inputs
    yield question  # A task is a question even if nobody has answered it.
    for annotation in _objects(task.get("annotations")):
        if not annotation.get("was_cancelled"):
            yield {
                **question,
                "worker": _person(annotation.get("completed_by")),
                "seconds": as_cell(annotation.get("lead_time")),
                "ground_truth": "yes" if annotation.get("ground_truth") else "",
                **_fields(annotation),
            }
    for prediction in _objects(task.get("predictions")):
        yield {
            **question,
            "model": as_cell(prediction.get("model_version")) or "model",
            "confidence": as_cell(prediction.get("score")),
            **_fields(prediction),
        }


def _objects(value: Any) -> list[dict[str, Any]]:
    """An export may list predictions by their ids alone, which say nothing."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _person(completed_by: Any) -> str:
    if isinstance(completed_by, dict):
        completed_by = completed_by.get("email") or completed_by.get("id")
    return as_cell(completed_by) or "unknown"


def _fields(annotation: dict[str, Any]) -> dict[str, str]:
    fields = {}
    for result in _objects(annotation.get("result")):
        match result.get("value"):
            case {"choices": list(chosen)} | {"taxonomy": list(chosen)}:
                labels = [_label(choice) for choice in chosen]
            case {"rating": rating}:
                labels = [as_cell(rating)]
            case _:
                continue  # Boxes, spans and free text are not labels of a whole question.
        # Ticking a node and its ancestor says no more than the node alone.
        labels = [a for a in labels if not any(b.startswith(f"{a} > ") for b in labels)]
        name = ANSWER + (as_cell(result.get("from_name")) or "label")
        fields[name] = Several(", ".join(labels)) if len(labels) > 1 else "".join(labels)
    return fields


def _label(choice: Any) -> str:
    return " > ".join(map(as_cell, choice)) if isinstance(choice, list) else as_cell(choice)
