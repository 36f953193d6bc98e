"""Excel workbooks, read a row at a time."""

import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import date, time, timedelta
from itertools import dropwhile, islice
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.tables import number_formats
from crowdplatform.exchange.readers.tables.cells import listing, quoted, tidied
from crowdplatform.exchange.readers.tables.sniffing import SAMPLE_ROWS, extent, find_header
from crowdplatform.exchange.readers.tables.table import check_cells, check_size
from crowdplatform.exchange.readers.uploads.archive import check_expansion
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.exchange.writers import xlsx

_BYTES_A_ROW = 30  # A guess, for a sheet that does not state its length.

# These tell of styles and extensions that would be lost on saving, and nothing is saved.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


class WorkbookGrid:
    """The sheet that looks most like a table, and the sheets that continue it once it is full."""

    def __init__(self, source: Source, name: str = "") -> None:
        self.source = source
        with self._sheets() as sheets:
            by_name = {sheet.title: sheet for sheet in sheets}
            stated = {sheet.title: sheet.max_row for sheet in sheets}
            # The cells are cut short, since a workbook may have many sheets.
            tops = {
                title: [[cell[:100] for cell in row] for row in islice(_rows(sheet), SAMPLE_ROWS)]
                for title, sheet in by_name.items()
                if not title.startswith(xlsx.LONG_TEXTS)
            }
            #: The names of the sheets that are visible and not empty.
            self.sheets = [title for title, rows in tops.items() if any(map(any, rows))]
            if not self.sheets:
                raise source.fault("The file is empty.")
            best = max(self.sheets, key=lambda title: _plausibility(tops[title]))
            self.sheet = columns.meant(self.sheets, name) if name else best
            if not self.sheet:
                listed = listing(self.sheets, 50)
                raise source.fault(f"No sheet is called {quoted(name)}. The sheets are {listed}.")
            self.hidden = _hidden_columns(by_name[self.sheet])
        self.length = min(stated[self.sheet] or source.size // _BYTES_A_ROW, xlsx.SHEET_ROWS)
        others = listing(title for title in self.sheets if title != self.sheet)
        self.notes = [f"The sheet {quoted(self.sheet)} is read. Not read: {others}."] * bool(others)
        if self.length == xlsx.SHEET_ROWS:
            self.notes = []

    def __iter__(self) -> Iterator[list[str]]:
        with self._sheets() as sheets:
            long_texts: defaultdict[str, str] = defaultdict(str)  # Of one of our own downloads.
            for sheet in (sheet for sheet in sheets if sheet.title.startswith(xlsx.LONG_TEXTS)):
                for number, part, *_ in sheet.iter_rows(2, values_only=True):
                    long_texts[xlsx.POINTER.format(number)] += unescape(part)
            for sheet in dropwhile(lambda sheet: sheet.title != self.sheet, sheets):
                count = 0
                for count, row in enumerate(_rows(sheet), 1):
                    if long_texts:
                        row = [long_texts.get(cell[cell.rfind("… [") :], cell) for cell in row]
                    check_size(self.source, count)
                    check_cells(self.source, row, count)
                    yield row
                if count < xlsx.SHEET_ROWS or not any(row):
                    return

    @contextmanager
    def _sheets(self) -> Iterator[list[Any]]:
        with self.source.open() as file:
            try:
                with zipfile.ZipFile(file) as archive:
                    check_expansion(self.source, archive, 4 * limits.TABLE_BYTES)
                    _check_shared_text(self.source, archive)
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


def _hidden_columns(sheet: Any) -> set[int]:
    """Return the places of the columns that Excel hides. A read-only sheet does not tell them."""
    with sheet._get_source() as file:
        tags = re.findall(rb"<(?:\w+:)?col\s([^>]*)>", file.read(limits.MB))
    listed = (dict(re.findall(rb"(\w+)=.([\w.]+)", tag)) for tag in tags)
    hidden = (col for col in listed if col.get(b"hidden") in (b"1", b"true"))
    return {at for col in hidden for at in range(int(col[b"min"]) - 1, int(col[b"max"][:5]))}


def _shown(cell: Any) -> str:
    """Return a cell's value as the person who saved it saw it."""
    match value := cell.value:
        case None:
            return ""
        case str():
            return tidied(text := unescape(value), text.replace("\r\n", "\n"))
        case bool():
            return str(value).upper()
        case int() | float():
            return number_formats.format_number(value, cell.number_format)
        case date() | time():
            return number_formats.format_moment(value, cell.number_format)
        case timedelta():
            return number_formats.format_duration(value, cell.number_format)
    return str(value)


def _check_shared_text(source: Source, archive: zipfile.ZipFile) -> None:
    """Refuse a workbook that holds too much text.

    A workbook lists its texts in one part, all of which openpyxl keeps in memory.
    """
    parts = [part for part in archive.infolist() if "sharedstrings" in part.filename.lower()]
    if sum(part.file_size for part in parts) > limits.WORKBOOK_TEXT_BYTES:
        most = limits.WORKBOOK_TEXT_BYTES // limits.MB
        raise source.fault(f"The workbook holds more than {most} MB of text. Save it as CSV.")


def _plausibility(rows: list[list[str]]) -> tuple[bool, bool, bool]:
    at = find_header(rows)
    return any(map(any, rows[at + 1 :])), columns.count_familiar(rows[at]) > 0, extent(rows[at]) > 1
