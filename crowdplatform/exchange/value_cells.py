"""Reading a cell as a value of any kind, and writing a value as a cell."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from assignment import InputError
from assignment.kinds import KINDS, Kind
from assignment.kinds.regions.kind import Regions
from crowdplatform.exchange.readers.mapping.wanted import Marked, WantedField
from crowdplatform.exchange.readers.tables import cells


def wanted_field(
    kind: type[Kind], knows_label: Callable[[str], bool] | None, key: str = "label", title: str = ""
) -> WantedField:
    """Describe a field to the readers, which then look for the column that holds its values."""

    def parses(cell: str) -> bool:
        with suppress(InputError):
            parse(kind, cell)
            return True
        return False

    knows = knows_label if kind.is_named and kind.has_labels else parses
    return WantedField(key, title, knows if kind.is_inferred else None, kind.is_list, kind.is_named)


def marked(kind: str, options: Mapping[str, Any], labels: Sequence[str] = ()) -> Marked | None:
    """Describe a field to the readers of spans and boxes, if it is of those kinds."""
    if not issubclass(KINDS[kind], Regions):
        return None
    return Marked(kind, options.get("column", KINDS[kind].options["column"].initial), labels)


def parse(kind: type[Kind], cell: str) -> Any:
    """Return the public value in a cell. A number may be written as `4,5` or `80%`."""
    if kind.is_ordered:
        with suppress(ValueError):
            return kind.parse(str(cells.number(cell)))
    return kind.parse(cell)


def write(public: Any) -> object:
    if isinstance(public, list | dict):
        return json.dumps(public, ensure_ascii=False)
    return float(f"{public:.7g}") if isinstance(public, float) else public
