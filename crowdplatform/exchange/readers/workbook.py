"""Excel workbooks, read a row at a time."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from itertools import islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from crowdplatform.exchange.readers import columns, limits
from crowdplatform.exchange.readers.archive import check_expansion
from crowdplatform.exchange.readers.cells import clean
from crowdplatform.exchange.readers.header import SAMPLE_ROWS, extent, find_header
from crowdplatform.exchange.readers.source import BadFile, Source
from crowdplatform.exchange.writers.xlsx import SHEET_ROWS

_LEADING_ZEROS = re.compile("0{2,}")
_BYTES_A_ROW = 30  # A guess, for a sheet that does not state its length.

# These tell of styles and extensions that would be lost on saving, and nothing is saved.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


class WorkbookGrid:
    """The sheet that looks most like a table, and the sheets that continue it once it is full."""

    def __init__(self, source: Source) -> None:
        self.source = source
        with self._sheets() as sheets:
            stated = [sheet.max_row for sheet in sheets]
            self.first = max(range(len(sheets)), key=lambda at: _plausibility(sheets[at]))
            self.length = stated[self.first] or source.size // _BYTES_A_ROW

    def __iter__(self) -> Iterator[list[str]]:
        with self._sheets() as sheets:
            for sheet in sheets[self.first :]:
                count = 0
                for row in _rows(sheet):
                    count += 1
                    yield row
                if count < SHEET_ROWS or not any(row):
                    return

    @contextmanager
    def _sheets(self) -> Iterator[list[Any]]:
        with self.source.open() as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    check_expansion(self.source, archive, 4 * limits.TABLE_BYTES)
                book = openpyxl.load_workbook(
                    file, read_only=True, data_only=True, keep_links=False
                )
                with closing(book):
                    yield [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            except BadFile:
                raise
            except Exception as error:  # openpyxl has no error type of its own for a damaged file.
                raise self.source.fault(
                    "This is not a readable .xlsx workbook. Save it again as .xlsx or as CSV."
                ) from error


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # Some programs state a wrong size, which would cut the table short.
    for row in sheet.iter_rows():
        yield [_shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    """A cell's value as the person who saved it saw it."""
    match value := cell.value:
        case None:
            return ""
        case str():
            return clean(unescape(value).replace("\r\n", "\n"))
        case bool():
            return str(value).upper()
        case int() if _LEADING_ZEROS.fullmatch(cell.number_format):
            return str(value).zfill(len(cell.number_format))
        case float():
            return f"{value:.15g}"
        case datetime() if value.time() == time.min:
            return value.date().isoformat()
    return str(value)


def _plausibility(sheet: Any) -> tuple[bool, bool, bool]:
    rows = list(islice(_rows(sheet), SAMPLE_ROWS))
    if not any(map(any, rows)):
        return False, False, False
    at = find_header(rows)
    return any(map(any, rows[at + 1 :])), columns.count_familiar(rows[at]) > 0, extent(rows[at]) > 1
