"""The JSON types of the requester's own columns, which are stored as text.

A column has one type, as dataframes need. It stays text unless every cell converts without loss.
"""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from itertools import chain
from typing import Any

from crowdplatform.exchange.question_pages import in_pages
from crowdplatform.projects.models import Project, Question

# No leading zeros, as in `007`, and no more digits than a float holds.
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,20}([eE][+-]?[0-9]{1,2})?)?")


def _whole(cell: str) -> int:
    if not _WHOLE.fullmatch(cell):
        raise ValueError
    return int(cell)


def _number(cell: str) -> float:
    if not _NUMBER.fullmatch(cell) or Decimal(repr(float(cell))) != Decimal(cell):
        raise ValueError
    return float(cell)


def _boolean(cell: str) -> bool:
    return bool(["false", "true"].index(cell.lower()))


def _nested(cell: str) -> Any:
    if not cell.startswith(("[", "{")):
        raise ValueError
    value = json.loads(cell)
    json.dumps(value, allow_nan=False, ensure_ascii=False).encode()  # It must be writable again.
    return value


def converters(project: Project, format: str) -> dict[str, Callable[[str], Any]]:
    """Return the converter of each column that is not text.

    Only JSON Lines nests values. Elsewhere a column has one schema, which JSON need not keep to.
    """
    types: list[Callable[[str], Any]] = [_whole, _number, _boolean]
    types += [_nested] if format == "jsonl" else []
    fitting: dict[str, list[Callable[[str], Any]]] = {
        column["name"]: types for column in project.columns
    }
    pages = in_pages(Question.objects.of(project))
    for data in chain.from_iterable(page.values_list("data", flat=True) for page in pages):
        for name in fitting.keys() & data.keys():
            if data[name] != "":
                fitting[name] = [each for each in fitting[name] if _fits(each, str(data[name]))]
            if not fitting[name]:
                del fitting[name]
        if not fitting:
            break
    return {name: each[0] for name, each in fitting.items()}


def _fits(convert: Callable[[str], Any], cell: str) -> bool:
    try:
        convert(cell)
    except (ValueError, RecursionError):
        return False
    return True
