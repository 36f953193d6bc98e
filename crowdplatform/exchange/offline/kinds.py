"""How the commands read and write the cells of each `--kind`."""

import json
from collections.abc import Iterable
from typing import Any

from assignment import Results
from crowdplatform.exchange.offline.labels import Labels
from crowdplatform.exchange.readers.mapping.wanted import WantedField
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.uploads.source import BadRow


class OneLabel:
    #: Columns of the results beyond the usual ones. Each is a method of `Results`.
    extras: tuple[str, ...] = ()

    def __init__(self, labels: Labels) -> None:
        self.labels = labels
        self._knows = labels.finder.knows if labels.finder else None

    def wanted(self) -> WantedField:
        return WantedField(knows=self._knows)

    def names(self, cell: str) -> Iterable[str]:
        """The labels that a cell names."""
        return [cell]

    def read(self, cell: str, row: int) -> Any:
        return self.labels.spell(cell, row)

    def write(self, value: Any) -> object:
        return value

    def extra_cells(self, results: Results, question: Any) -> list[float]:
        return [round(getattr(results, name)(question), 6) for name in self.extras]


class Tags(OneLabel):
    def wanted(self) -> WantedField:
        return WantedField(knows=self._knows, is_list=True)

    def names(self, cell: str) -> Iterable[str]:
        return json.loads(cell)

    def read(self, cell: str, row: int) -> tuple[str, ...]:
        return tuple(sorted({self.labels.spell(name, row) for name in self.names(cell)}))

    def write(self, value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)


class Rating(OneLabel):
    extras = ("standard_error",)

    def wanted(self) -> WantedField:
        return WantedField(knows=lambda cell: _number(cell) is not None, has_names=False)

    def names(self, cell: str) -> Iterable[str]:
        return []

    def read(self, cell: str, row: int) -> float:
        if (number := _number(cell)) is None:
            raise BadRow(f"A rating is a number, not {cells.quoted(cell)}.", row)
        return number

    def write(self, value: Any) -> float:
        return float(f"{value:.7g}")


class Preference(OneLabel):
    _OUTCOMES = {"a": "A", "b": "B", "tie": "tie"}

    def wanted(self) -> WantedField:
        return WantedField(knows=lambda cell: cell.casefold() in self._OUTCOMES)

    def names(self, cell: str) -> Iterable[str]:
        return []

    def read(self, cell: str, row: int) -> str:
        if cell.casefold() not in self._OUTCOMES:
            raise BadRow(f"A preference is A, B or tie, not {cells.quoted(cell)}.", row)
        return self._OUTCOMES[cell.casefold()]


def _number(cell: str) -> float | None:
    try:
        return cells.number(cell)
    except ValueError:
        return None


KINDS: dict[str, type[OneLabel]] = {
    "choice": OneLabel,
    "multi": Tags,
    "rating": Rating,
    "preference": Preference,
}
