"""From dicts and DataFrames to JSON, in batches that one request can take."""

import json
import math
import sys
from collections.abc import Iterable, Iterator, Mapping
from datetime import date, time
from typing import TYPE_CHECKING, Any, TypeAlias

from crowdplatform.client.replies import Json

if TYPE_CHECKING:
    from pandas import DataFrame

Records: TypeAlias = "Iterable[Mapping[str, Any]] | DataFrame"
# Well under the site's limits, since workers wait while a batch is stored.
BATCH_ROWS, BATCH_BYTES = 1000, 8 << 20


def rows(records: Records) -> Iterator[Json]:
    """Yield each record as a dict.

    A DataFrame's index counts as a column if it has a name.
    """
    source: Any = records
    if hasattr(source, "itertuples"):
        if None not in source.index.names and not set(source.index.names) & set(source.columns):
            source = source.reset_index()
        if source.columns.has_duplicates:
            raise ValueError("Each column needs a name of its own.")
        source = source.to_dict("records")
    for record in source:
        if not isinstance(record, Mapping):
            raise TypeError(f"Give a list of dicts or a DataFrame. One record is {record!r:.80}.")
        yield plain(record)


def questions(records: Records, id: str | None) -> Iterator[Json]:
    """Yield questions in the API's shape, `{"id": …, "data": {…}}`.

    A record is a row of columns, or has that shape already.
    """
    for row in rows(records):
        if isinstance(row.get("data"), dict) and row.keys() <= {"id", "data"}:
            yield row
        elif id is not None and row.get(id) is None:
            raise ValueError(f"A record has no id in the column “{id}”: {row!r:.200}")
        else:
            name = row.pop(id or "id", None)
            yield {"id": "" if name is None else name, "data": row}


def to_match(records: Records, id: str, side: str | None) -> Iterator[Json]:
    """Yield a matching project's records in the API's shape, which they may have already."""
    for row in rows(records):
        is_shaped = isinstance(row.get("data"), dict) and row.keys() <= {"id", "data", "side"}
        yield {"side": side} | (row if is_shaped else next(questions([row], id)))


def named(record: object, side: str | None = None) -> Json:
    """Return how the API names a record that is given as its id, or as `(side, id)`."""
    side, name = record if isinstance(record, tuple) else (side, record)
    return {"id": plain(name), "side": side}


def batches(items: Iterable[Any], most: int | None = None) -> Iterator[list[Any]]:
    batch: list[Any] = []
    size = 0
    for item in items:
        own = len(json.dumps(item))
        if batch and (len(batch) == (most or BATCH_ROWS) or size + own > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(item)
        size += own
    if batch:
        yield batch


def plain(value: Any) -> Any:
    """Return the value as JSON can hold it. NaN and pandas' other missing values become None."""
    pandas = sys.modules.get("pandas")
    if value is None or (pandas and (value is pandas.NA or value is pandas.NaT)):
        return None
    if isinstance(value, date | time):
        return value.isoformat()
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers.
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple | set | frozenset | range):
        return [plain(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    if isinstance(value, bytes | bytearray):
        raise TypeError("A cell cannot hold bytes. Send files with `import_files`.")
    return value if isinstance(value, str | int | float) else str(value)
