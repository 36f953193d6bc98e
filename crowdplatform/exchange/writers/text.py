"""CSV and JSON Lines, in UTF-8. A cell is a Decimal, or anything that JSON holds."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Sequence

from crowdplatform.exchange.formulas import escape

CHUNK = 1 << 16
_NUMBERS = {int, float, bool, type(None)}
_dumps = json.JSONEncoder(ensure_ascii=False).encode


def write_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    writer.writerow(map(escape, columns))
    yield _drained(buffer)  # A download begins before its first row is worked out.
    for row in rows:
        writer.writerow([cell if type(cell) in _NUMBERS else _csv_cell(cell) for cell in row])
        if buffer.tell() >= CHUNK:
            yield _drained(buffer)
    yield _drained(buffer)


def write_jsonl(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    buffer = io.StringIO()
    encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
    for row in rows:
        buffer.write(encode(dict(zip(columns, row, strict=True))) + "\n")
        if buffer.tell() >= CHUNK:
            yield _drained(buffer)
    yield _drained(buffer)


def _csv_cell(cell: object) -> object:
    if isinstance(cell, str):
        return cell if cell[:1].isalnum() else escape(cell)
    return "[]" if cell == [] else flat(cell)


def flat(cell: object) -> object:
    """Return a list as JSON text, which a spreadsheet can hold, and any other cell as it is."""
    return _dumps(cell) if isinstance(cell, list) else cell


def _drained(buffer: io.StringIO) -> bytes:
    content = buffer.getvalue().encode()
    buffer.seek(0)
    buffer.truncate()
    return content
