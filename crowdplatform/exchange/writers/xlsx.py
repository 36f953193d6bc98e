"""Excel workbooks. Text is stored as text, so no cell can be a formula.

The spreadsheet libraries finish a workbook before they give up its first byte, which takes longer
than a proxy waits. A workbook of plain values is little enough XML to stream from here.
"""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice
from typing import IO
from xml.sax.saxutils import escape

from crowdplatform.exchange.writers.archive import Entry, write_zip
from crowdplatform.exchange.writers.text import flat

SHEET_ROWS = 1_048_576
#: A larger sheet would need ZIP64 sizes, which not every spreadsheet program reads.
SHEET_BYTES = 1_500_000_000
#: Excel calls a workbook damaged if a cell is longer, counting in UTF-16 units.
CELL_CHARACTERS = 32_767
LONG_TEXTS = "LongTexts"
POINTER = f"… [in full as text {{}} on the sheet {LONG_TEXTS}1]"
_PART = CELL_CHARACTERS // 2

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_PACKAGE = "http://schemas.openxmlformats.org/package/2006"
_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_SHEET_START = (
    f'{_XML}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
    '</sheetView></sheetViews><sheetFormatPr defaultColWidth="18" defaultRowHeight="15"/>'
    "<sheetData>"
)
# XML cannot hold these. Excel spells them _x001B_, so text that looks like that is escaped too.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def write_xlsx(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Yield the bytes of a workbook.

    Rows past a sheet's capacity continue on the next sheet, under the same header. A text that is
    too long for a cell ends in a pointer to a last sheet, which has all of it.
    """
    return write_zip(_parts(columns, iter(rows)))


def _parts(columns: Sequence[str], rows: Iterator[Sequence[object]]) -> Iterator[Entry]:
    names: list[str] = []

    def sheets(
        name: str, header: Sequence[object], rows: Iterator[Sequence[object]]
    ) -> Iterator[Entry]:
        first: list[Sequence[object]] = []
        for number in count(1):
            if number > 1 and not (first := list(islice(rows, 1))):
                break
            names.append(f"{name}{number}")
            content = _sheet(chain([header], first, rows))
            yield Entry(f"xl/worksheets/sheet{len(names)}.xml", content)

    with tempfile.TemporaryFile("w+") as spool:
        long_texts = _LongTexts(spool)
        yield from sheets("Sheet", long_texts.fitted(columns), map(long_texts.fitted, rows))
        if long_texts.count:
            spool.seek(0)
            yield from sheets(LONG_TEXTS, ("text", "part"), map(json.loads, spool))
    for name, xml in _index(names).items():
        yield Entry(name, [(_XML + xml).encode()])


class _LongTexts:
    """The texts that no cell can hold, kept as rows of a text's number and its next part."""

    def __init__(self, spool: IO[str]) -> None:
        self.spool, self.count = spool, 0

    def fitted(self, row: Sequence[object]) -> list[object]:
        cells = map(flat, row)
        return [self._fitted(x) if isinstance(x, str) and len(x) > _PART else x for x in cells]

    def _fitted(self, text: str) -> str:
        if len(text.encode("utf-16-le")) <= 2 * CELL_CHARACTERS:
            return text
        self.count += 1
        for start in range(0, len(text), _PART):
            self.spool.write(json.dumps([self.count, text[start : start + _PART]]) + "\n")
        return text[:1000] + POINTER.format(self.count)


def _sheet(rows: Iterator[Sequence[object]]) -> Iterator[bytes]:
    yield _SHEET_START.encode()
    size = 0
    for number, row in enumerate(islice(rows, SHEET_ROWS), 1):
        xml = f'<row r="{number}">{"".join(map(_cell, row))}</row>'.encode()
        yield xml
        size += len(xml)
        if size > SHEET_BYTES:
            break
    yield b"</sheetData></worksheet>"


def _cell(value: object) -> str:
    if value is None or value == "":
        return "<c/>"
    if isinstance(value, bool):
        return f'<c t="b"><v>{value:d}</v></c>'
    if not isinstance(value, str):
        return f"<c><v>{value}</v></c>"
    text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", escape(value))
    return f'<c t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _index(names: list[str]) -> dict[str, str]:
    """Return the parts that tell a reader where the sheets are."""

    def each(template: str) -> str:
        numbered = enumerate(names, 1)
        return "".join(template.replace("#", str(at)).replace("@", name) for at, name in numbered)

    return {
        "[Content_Types].xml": (
            f'<Types xmlns="{_PACKAGE}/content-types"><Default Extension="rels" '
            'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
            f'<Override PartName="/xl/workbook.xml" ContentType="{_TYPE}.sheet.main+xml"/>'
            + each(
                '<Override PartName="/xl/worksheets/sheet#.xml" '
                f'ContentType="{_TYPE}.worksheet+xml"/>'
            )
            + "</Types>"
        ),
        "_rels/.rels": (
            f'<Relationships xmlns="{_PACKAGE}/relationships"><Relationship Id="rId1" '
            f'Type="{_RELATION}/officeDocument" Target="xl/workbook.xml"/></Relationships>'
        ),
        "xl/workbook.xml": (
            f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATION}">'
            "<bookViews><workbookView/></bookViews><sheets>"
            + each('<sheet name="@" sheetId="#" r:id="rId#"/>')
            + "</sheets></workbook>"
        ),
        "xl/_rels/workbook.xml.rels": (
            f'<Relationships xmlns="{_PACKAGE}/relationships">'
            + each(
                f'<Relationship Id="rId#" Type="{_RELATION}/worksheet" '
                'Target="worksheets/sheet#.xml"/>'
            )
            + "</Relationships>"
        ),
    }
