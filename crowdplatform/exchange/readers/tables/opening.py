"""From a file to a table: CSV, TSV, plain lines, xlsx, JSON, JSON Lines or Parquet.

Importing openpyxl or Arrow takes as long as reading a large CSV, so each waits until it is needed.
"""

import re
from typing import TYPE_CHECKING

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.delimited import DelimitedGrid
from crowdplatform.exchange.readers.tables.grid import GridTable
from crowdplatform.exchange.readers.tables.json_tables import JsonTable
from crowdplatform.exchange.readers.tables.sniffing import find_separator, is_plain_lines
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.readers.uploads.source import Source, Text

if TYPE_CHECKING:
    from crowdplatform.exchange.readers.tables.workbook import WorkbookGrid

JSON_SUFFIXES = {".json", ".jsonl", ".ndjson"}
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".parquet", *JSON_SUFFIXES}
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


def read_table(source: Source, sheet: str = "", has_header: bool | None = None) -> Table:
    """Return the table in a file, whatever its format.

    A workbook's sheet, and whether there is a header, are guessed unless they are given.
    """
    source.check_size(limits.TABLE_BYTES)
    if source.head(4) == b"PAR1" or source.suffix == ".parquet":
        from crowdplatform.exchange.readers.tables.parquet import ParquetTable

        return ParquetTable(source)
    if is_workbook(source):
        grid = open_sheet(source, sheet)
        return GridTable(source, grid, None, has_header, grid.hidden)
    if is_json(text := Text(source)):
        return JsonTable(text)
    separator = find_separator(text.start)
    if is_plain_lines(text.start, separator, is_txt=source.suffix == ".txt"):
        return GridTable(source, DelimitedGrid(text, "\n"), 0, has_header=bool(has_header))
    return GridTable(source, DelimitedGrid(text, separator), has_header=has_header)


def open_sheet(source: Source, name: str = "") -> "WorkbookGrid":
    from crowdplatform.exchange.readers.tables.workbook import WorkbookGrid

    return WorkbookGrid(source, name)


def is_json(text: Text) -> bool:
    return text.source.suffix in JSON_SUFFIXES or bool(_JSON_START.match(text.start))


def is_workbook(source: Source) -> bool:
    """Whether this is a spreadsheet program's own format, readable or not."""
    return source.head(4) in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
