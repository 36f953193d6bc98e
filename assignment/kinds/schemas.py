"""Pieces of the JSON schemas by which a kind tells a language model how to write a value.

They keep to what strict structured output allows: every key is required, and there are no others.
"""

import json
from collections.abc import Mapping
from typing import Any

from assignment.kinds.field import Labels

Schema = dict[str, Any]
#: Providers refuse long lists of values. The reply is checked against the labels in any case.
_MOST_LISTED = 250


def object_of(properties: Mapping[str, Any]) -> Schema:
    closed = {"required": list(properties), "additionalProperties": False}
    return {"type": "object", "properties": dict(properties), **closed}


def label_of(labels: Labels) -> Schema:
    names = _offered(labels)
    return {"type": "string", "enum": names} if len(names) <= _MOST_LISTED else {"type": "string"}


def listed(labels: Labels) -> str:
    """Return the labels' names as a prompt lists them."""
    return json.dumps(_offered(labels), ensure_ascii=False)


def _offered(labels: Labels) -> list[str]:
    return [str(name) for number, name in enumerate(labels.public) if number not in labels.retired]
