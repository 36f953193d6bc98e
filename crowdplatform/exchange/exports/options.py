"""What can be asked of a download, and the pieces that all of its tables share."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from crowdplatform.projects.models import Field

PAGE = 5000
DIGITS = 6


@dataclass(frozen=True, eq=False)
class Options:
    #: The file's suffix.
    format: str = "csv"
    #: Add each label's probability to the results.
    distribution: bool = False
    #: The numbers of the questions to cover; None for all.
    among: NDArray | None = None
    #: Whose leaderboard, spans or boxes; by default the first field that has them.
    field: Field | None = None

    @property
    def typed(self) -> bool:
        """Whether the format has types of its own for money and the requester's columns."""
        return self.format not in ("csv", "xlsx")

    def covers(self, number: int) -> bool:
        return self.among is None or number in self._among

    def covered(self, numbers: NDArray) -> NDArray:
        return np.ones(len(numbers), bool) if self.among is None else np.isin(numbers, self.among)

    def money(self, amount: Decimal) -> Decimal | float:
        return float(amount) if self.typed else amount

    @cached_property
    def _among(self) -> set[int]:
        return set(np.asarray(self.among).tolist())


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Iterable[Sequence[object]]


def rounded(figures: NDArray) -> list[Any]:
    return figures.astype(float).round(DIGITS).tolist()


def paged(rows: QuerySet, key: str, *fields: str) -> Iterator[Sequence[Any]]:
    """Yield the rows in order of `key`.

    The queries are short, so that a slow download holds no transaction open.
    """
    ordered, last = rows.order_by(key).values_list(key, *fields), -1
    while page := list(ordered.filter(**{f"{key}__gt": last})[:PAGE]):
        yield from (row[1:] for row in page)
        last = page[-1][0]
