"""From stored values, which are JSON by field key, to a table for each field."""

import json
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assignment.tables import Table, stacked
from crowdplatform.projects.models import Field

#: Parsed JSON takes ten times the room of its text, so many texts are parsed in this many parts.
_PARTS, _SMALLEST_PART = 16, 1_000


class ValueTable(NamedTuple):
    #: For each text, the row of its value in the table, or -1 if it has none for this field.
    row: NDArray
    table: Table


def by_field(texts: Sequence[str], fields: Sequence[Field]) -> dict[str, ValueTable]:
    """Return each field's values by its key. There must be at least one text."""
    is_given = np.zeros((len(fields), len(texts)), bool)
    parts: list[list[Table]] = [[] for _ in fields]
    step = max(len(texts) // _PARTS, _SMALLEST_PART)
    for start in range(0, len(texts), step):
        stored = json.loads(f"[{','.join(texts[start : start + step])}]")
        for field, has_value, tables in zip(fields, is_given, parts, strict=True):
            key, numeric = field.key, field.type.numeric
            values = [numeric(each[key]) if key in each else None for each in stored]
            has_value[start : start + step] = [value is not None for value in values]
            tables.append(field.task.table([value for value in values if value is not None]))
    return {
        field.key: ValueTable(np.where(has_value, has_value.cumsum() - 1, -1), reduce(stacked, own))
        for field, has_value, own in zip(fields, is_given, parts, strict=True)
    }
