"""JSON as a table: an array, JSON Lines, or one of the shapes in which pandas saves a frame."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.tables.cells import Number, as_cell, flatten, objects
from crowdplatform.exchange.readers.tables.table import GatheredTable, NumberedRows, check_size
from crowdplatform.exchange.readers.uploads.source import Text

_OBJECT = re.compile(r"\s*(```\w*\s*)?\{")
_BETWEEN_RECORDS = re.compile(r"(?:[\s,]+|```\w*)*")
_WRAPPERS = ("data", "rows", "records", "items", "questions", "tasks", "examples")
_CHATS = ("messages", "conversation", "conversations", "dialogue", "dialog", "chat", "turns")
_decode = json.JSONDecoder(parse_float=Number, parse_constant=lambda _: None).raw_decode


class JsonTable(GatheredTable):
    """A table that is read from JSON.

    Its columns are the keys of all its records. A record's row is its position.
    """

    def __init__(self, text: Text) -> None:
        self.text = text
        if text.lines > limits.ROWS:  # JSON Lines can be counted far sooner than it can be read.
            check_size(text.source, sum(f"\n{block}".count("\n{") for block in text.blocks()))
        super().__init__(text.source, self._rows, text.notes)

    def records(self) -> Iterator[Any]:
        records = read_records(self.text)
        first = list(islice(records, 2))
        is_one_object = len(first) == 1 and _OBJECT.match(self.text.start)
        if is_one_object and self.source.suffix not in (".jsonl", ".ndjson"):
            return iter(_unpacked(first[0]))
        return chain(first, records)

    def _rows(self, counts: Counter[str]) -> NumberedRows:
        for number, record in enumerate(self.records(), 1):
            if isinstance(record, list) and len(record) > 1 and not objects(record):
                record = {f"column {at}": value for at, value in enumerate(record, 1)}
            yield number, flatten(record) if isinstance(record, dict) else {"text": as_cell(record)}


def read_records(text: Text) -> Iterator[Any]:
    """Yield an array's items, or values that follow one another, reading a block at a time."""
    window, at, lines, in_array = "", 0, 0, False
    for block in chain(text.blocks(), [""]):
        lines, window, at = lines + window.count("\n", 0, at), window[at:] + block, 0
        while (gap := _BETWEEN_RECORDS.match(window, at)) and (at := gap.end()) < len(window):
            if window[at] == "[]"[in_array]:
                in_array, at = not in_array, at + 1
                continue
            try:
                record, end = _decode(window, at)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(window) - 16 or error.msg.startswith("Unterminated")
                if not (block and is_cut):
                    line = f"Line {lines + error.lineno}"
                    raise text.source.fault(f"{line} is not valid JSON: {error.msg}.") from error
                end = len(window)
            except (RecursionError, ValueError) as error:
                raise text.source.fault("A record is nested too deeply, or too long.") from error
            if end - at > (most := limits.RECORD_CHARACTERS):
                raise text.source.fault(f"A record is longer than {most:,} characters.")
            if block and end > len(window) - 3:  # It may go on in the next block.
                break
            at = end
            yield from [record] if in_array else _unwrapped(record)
    if in_array:
        raise text.source.fault("The JSON ends before its closing ]. Was the file cut short?")


def _unwrapped(record: Any) -> list[Any]:
    """Return the list inside a wrapper such as `{"questions": […]}`, or else the one record."""
    key = next(iter(record)) if isinstance(record, dict) and len(record) == 1 else None
    return record[key] if key and key not in _CHATS and objects(record[key]) else [record]


def _unpacked(whole: dict[str, Any]) -> list[Any]:
    """Return the records of a file that is a single object."""
    values = list(whole.values())
    match whole:
        case {"columns": list(names), "data": list(rows)} if all(isinstance(r, list) for r in rows):
            return [dict(zip(map(as_cell, names), row, strict=False)) for row in rows]
        case {"schema": {"primaryKey": ["index"]}, "data": list(rows)}:
            return [{key: row[key] for key in row if key != "index"} for row in objects(rows)]
    if len(wrapped := [key for key in _WRAPPERS if objects(whole.get(key))]) == 1:
        return whole[wrapped[0]]
    if values and all(isinstance(value, dict) for value in values):
        return _from_nested(whole)
    lengths = {len(value) if isinstance(value, list) else 0 for value in values}
    if len(lengths) == 1 and 0 not in lengths and not any(map(objects, values)):
        return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
    return [whole]


def _from_nested(whole: dict[str, dict[str, Any]]) -> list[Any]:
    """Return the records of `{column: {row: value}}` or of `{row: {column: value}}`."""
    inner = list(dict.fromkeys(chain.from_iterable(whole.values())))
    if _rowness(inner) > _rowness(list(whole)) and len({*map(frozenset, whole.values())}) == 1:
        rows = {key: {column: cells[key] for column, cells in whole.items()} for key in inner}
    elif _rowness(list(whole)) > _rowness(inner) and "data" not in whole:
        rows = whole
    else:
        return [whole]
    is_numbering = list(rows) == [str(at) for at in range(len(rows))]
    if is_numbering or columns.find(next(iter(rows.values())), columns.ID):
        return list(rows.values())
    return [{"id": key, **row} for key, row in rows.items()]


def _rowness(keys: list[str]) -> tuple[bool, bool, bool]:
    """Score how much the keys look like the names of rows, rather than of columns."""
    return (
        all(key.isdigit() for key in keys),
        not columns.count_familiar(keys),
        all(any(map(str.isdigit, key)) for key in keys),
    )
