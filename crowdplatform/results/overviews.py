"""Every question's result at once, for filtering and sorting a whole project."""

import threading
from collections.abc import Hashable
from dataclasses import dataclass

from numpy.typing import NDArray

#: One of a million questions takes about 20 MB.
_MOST_KEPT = 4


@dataclass(frozen=True)
class Overview:
    #: The `reporting.COLUMNS`, by question number.
    columns: dict[str, NDArray]
    # What it covers.
    last_answer: int
    last_settlement: int


_kept: dict[Hashable, Overview] = {}
_lock = threading.Lock()


def recall(key: Hashable) -> Overview | None:
    return _kept.get(key)


def keep(key: Hashable, overview: Overview) -> None:
    """Keep an overview in this process, so that the next page need only rescore what changed
    since.
    """
    for column in overview.columns.values():
        column.flags.writeable = False
    with _lock:
        _kept.pop(key, None)
        _kept[key] = overview
        if len(_kept) > _MOST_KEPT:
            del _kept[next(iter(_kept))]
