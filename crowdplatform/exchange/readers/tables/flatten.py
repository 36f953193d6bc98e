"""Turning a JSON record into a table's row."""

import json
from typing import Any

from crowdplatform.exchange.readers.tables.cells import Several, clean

_SPEAKER = ("author", "role", "speaker", "from")
_SPEECH = ("text", "content", "value", "utterance", "message")


def flatten(record: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """`{"a": {"b": 1}}` becomes the column `a.b`."""
    row = {}
    for key, value in record.items():
        if isinstance(value, dict):
            row.update(flatten(value, f"{prefix}{clean(key)}."))
        else:
            row[prefix + clean(key)] = as_cell(value)
    return row


def as_cell(value: Any) -> str:
    match value:
        case str():
            return clean(value)
        case None:
            return ""
        case [_, *_] if is_dialogue(value):
            return "\n\n".join(f"{_part(t, _SPEAKER)}: {_part(t, _SPEECH)}" for t in value)
        case list() if not any(isinstance(item, dict | list) for item in value):
            return as_cell(value[0]) if len(value) == 1 else Several(map(as_cell, value))
    return clean(json.dumps(value, ensure_ascii=False))


def is_dialogue(turns: list[Any]) -> bool:
    return all(
        isinstance(turn, dict) and turn.keys() & _SPEAKER and turn.keys() & _SPEECH
        for turn in turns
    )


def _part(turn: dict[str, Any], keys: tuple[str, ...]) -> str:
    return as_cell(next(turn[key] for key in keys if key in turn))


def parsed(cell: str) -> Any:
    """The JSON list or object in a cell, or None."""
    try:
        return json.loads(cell) if cell.startswith(("[", "{")) else None
    except (ValueError, RecursionError):
        return None


def objects(value: Any) -> list[dict[str, Any]]:
    """The objects in a list, whatever else the value is or holds."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
