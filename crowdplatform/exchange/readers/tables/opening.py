"""From a file to a table: CSV, TSV, plain lines, xlsx, JSON or JSON Lines."""

import re
from typing import TYPE_CHECKING

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.delimited import (
    SAMPLE_CHARACTERS,
    DelimitedGrid,
    LineGrid,
)
from crowdplatform.exchange.readers.tables.grid import GridTable
from crowdplatform.exchange.readers.tables.json_tables import JsonTable
from crowdplatform.exchange.readers.tables.separators import find_separator, is_plain_lines
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.readers.uploads.source import Source, Text

if TYPE_CHECKING:
    from crowdplatform.exchange.readers.tables.workbook import WorkbookGrid

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", *JSON_SUFFIXES}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


def read_table(source: Source, sheet: str = "", has_header: bool | None = None) -> Table:
    """A workbook's sheet, and whether there is a header, are guessed unless they are given."""
    source.check_size(limits.TABLE_BYTES)
    if is_workbook(source):
        return GridTable(source, open_sheet(source, sheet), has_header=has_header)
    text = Text(source)
    if is_json(text):
        return JsonTable(text)
    sample = text.head(SAMPLE_CHARACTERS)
    if is_plain_lines(sample, find_separator(sample), is_txt=source.suffix == ".txt"):
        return GridTable(source, LineGrid(text), 0, has_header=bool(has_header))
    return GridTable(source, DelimitedGrid(text), has_header=has_header)


def open_sheet(source: Source, name: str = "") -> "WorkbookGrid":
    # Importing openpyxl takes as long as reading a large CSV, so it waits until it is needed.
    from crowdplatform.exchange.readers.tables.workbook import WorkbookGrid

    return WorkbookGrid(source, name)


def is_json(text: Text) -> bool:
    return text.source.suffix in JSON_SUFFIXES or bool(_JSON_START.match(text.head(1000)))


def is_workbook(source: Source) -> bool:
    """Whether this is a spreadsheet program's own format, readable or not."""
    return source.head(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
