"""Turning a JSON record into a table's row."""

import json
from typing import Any

from crowdplatform.exchange.readers.cells import Several, clean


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
        case None | []:
            return ""
        case [only]:
            return as_cell(only)
        case list():
            return Several(", ".join(map(as_cell, value)))
    return clean(json.dumps(value, ensure_ascii=False))
