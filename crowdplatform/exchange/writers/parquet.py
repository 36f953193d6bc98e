"""Parquet. A column has one type, which is known only after its last row, so the rows wait in a
temporary file. A column whose values share no type is written as text.
"""

import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from crowdplatform.exchange.writers.text import CHUNK

_MAGIC = b"PAR1"
_GROUP_CHARACTERS = 8_000_000


def write_parquet(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    import pyarrow as pa  # Importing it takes a while, and most downloads do without.
    from pyarrow import parquet

    yield _MAGIC  # A download begins before its first row is worked out.
    encode = json.JSONEncoder(default=str).encode
    with tempfile.TemporaryFile("w+") as spool, tempfile.TemporaryFile() as file:
        spool.writelines(f"{encode(list(row))}\n" for row in rows)

        def groups() -> Iterator[Iterable[tuple[Any, ...]]]:
            spool.seek(0)
            while lines := spool.readlines(_GROUP_CHARACTERS):
                yield zip(*map(json.loads, lines), strict=True)

        types = [pa.null()] * len(columns)
        for group in groups():
            types = list(map(_common_type, types, group))
        types = [pa.string() if each == pa.null() else each for each in types]
        schema = pa.schema(zip(columns, types, strict=True))
        with parquet.ParquetWriter(file, schema) as writer:
            for group in groups():
                typed = zip(group, types, strict=True)
                cells = [list(map(_text, x)) if each == pa.string() else x for x, each in typed]
                writer.write_table(pa.table(cells, schema=schema))
        file.seek(len(_MAGIC))
        yield from iter(partial(file.read, CHUNK), b"")


def _common_type(so_far: Any, cells: tuple[Any, ...]) -> Any:
    import pyarrow as pa

    try:
        both = [pa.schema({"": each}) for each in (so_far, pa.infer_type(cells))]
        common = pa.unify_schemas(both, promote_options="permissive").types[0]
        pa.array(cells, common)  # Inferring goes by the first values, and the rest must fit too.
    except (pa.ArrowException, OverflowError):
        return pa.string()
    return common


def _text(cell: Any) -> str | None:
    return cell if cell is None or isinstance(cell, str) else json.dumps(cell, ensure_ascii=False)
