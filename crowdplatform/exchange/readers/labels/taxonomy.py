"""Labels from a list, an indented outline, paths, a table of `label,parent`, or nested JSON."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice
from typing import Any

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.labels.hierarchy import Entry, from_parents, from_paths
from crowdplatform.exchange.readers.labels.label_paths import split_paths
from crowdplatform.exchange.readers.labels.published import TAXONOMIES
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.tables.cells import as_cell, clean
from crowdplatform.exchange.readers.tables.delimited import DelimitedGrid
from crowdplatform.exchange.readers.tables.grid import Grid, GridTable
from crowdplatform.exchange.readers.tables.json_tables import read_records
from crowdplatform.exchange.readers.tables.opening import is_json, is_workbook, open_sheet
from crowdplatform.exchange.readers.tables.sniffing import SAMPLE_ROWS, find_separator, split
from crowdplatform.exchange.readers.uploads.source import BadRow, Source, Text
from taxonomy.names import MAX_DEPTH, MAX_LABELS, NewLabel

_NAME = (
    *("label", "name", "labelname", "title", "class", "category", "child", "value", "path"),
    "text",
)
_ID = ("id", "labelid", "uniqueid", "categoryid", "code", "key")
_DESCRIPTION = ("description", "definition", "hint")
_SYNONYMS = ("synonyms", "aliases")
_LEVEL = re.compile(r"(?:level|tier|l)\d+|(?:sub)*category")
_HEADINGS = {"label", "labels", "name", "path", "class", "classes", "category", "categories"}
_BULLET = re.compile(r"^[-*•]\s+")


def read_labels(source: Source) -> list[NewLabel]:
    source.check_size(limits.TAXONOMY_BYTES)
    with source.naming_rows():
        labels = _read(source)
    if not labels:
        raise source.fault("There are no labels.")
    return labels


def _read(source: Source) -> list[NewLabel]:
    if is_workbook(source):
        grid: Grid = open_sheet(source)
        return _published(grid) or _from_table(source, grid) or _outline(source, _stairs(grid))
    text = Text(source)
    if is_json(text):
        return _from_json(list(islice(read_records(text), MAX_LABELS + 1)))
    # The names in a published list hold commas, so its lines are tried whole first.
    if labels := _published([clean(line)] for line in "".join(text.blocks()).split("\n")):
        return labels
    grid = DelimitedGrid(text, separator := find_separator(text.start))
    top = split(text.start, separator)
    if source.suffix not in (".csv", ".tsv") and not any(map(_is_header, top)):
        return _outline(source, _lines(text))
    if labels := _published(grid) or _from_table(source, grid):
        return labels
    # A single column may be indented with spaces, which reading it as cells would strip.
    indents = {row: indent for row, indent, _ in _lines(text, ' "')}
    rows = ((row, 1000 * at + indents.get(row, 0), name) for row, at, name in _stairs(grid))
    return _outline(source, rows)


def _published(grid: Iterable[list[str]]) -> list[NewLabel]:
    rows = list(islice(grid, MAX_LABELS + SAMPLE_ROWS))
    return from_paths(next(filter(None, (read(rows) for read in TAXONOMIES)), []))


def _is_header(cells: Sequence[str]) -> bool:
    details = (*columns.PARENT, *_DESCRIPTION, *_SYNONYMS, "id", "path")
    name = columns.find(cells, _NAME)
    others = [cell for cell in cells if cell != name]
    return bool(name and columns.find(others, details)) or len(_levels(cells)) > 1


def _levels(names: Iterable[str]) -> list[str]:
    levels = [name for name in names if _LEVEL.fullmatch(columns.spelling(name))]
    return sorted(levels, key=lambda name: (len(columns.spelling(name)), columns.spelling(name)))


def _from_table(source: Source, grid: Grid) -> list[NewLabel]:
    """Return the labels below the grid's header, or none if no row is a header."""
    for at, cells in enumerate(islice(grid, SAMPLE_ROWS)):
        if _is_header(cells):
            table = GridTable(source, grid, at, has_header=True)
            if not (labels := _from_rows(table.columns, islice(table, MAX_LABELS + 1))):
                raise source.fault("There are no labels.")
            return labels
    return []


def _from_rows(names: list[str], rows: Iterable[tuple[int, dict[str, str]]]) -> list[NewLabel]:
    name, parent, path, description, synonyms, key = (
        columns.find(names, wanted)
        for wanted in (_NAME, columns.PARENT, ["path"], _DESCRIPTION, _SYNONYMS, _ID)
    )
    levels = _levels(names)
    entries: list[Entry] = []
    for number, row in rows:
        if parent:
            steps = [row.get(name, "")]
        elif len(levels) > 1:
            above = entries[-1].path if entries else []
            steps = _filled_down([row.get(level, "") for level in levels], above)
        else:
            steps = [row.get(path) or row.get(name, "")]
        others = [
            word for part in re.split("[,;|\n]", row.get(synonyms, "")) if (word := part.strip())
        ]
        details = row.get(description, ""), tuple(others), row.get(parent, ""), row.get(key, "")
        entries.append(Entry(number, steps, *details))
    if parent:
        return from_parents(entries)
    if len(levels) < 2:
        paths = split_paths([entry.path[0] for entry in entries])
        entries = [entry._replace(path=path) for entry, path in zip(entries, paths, strict=True)]
    return from_paths(entries)


def _filled_down(cells: list[str], above: Sequence[str]) -> list[str]:
    """Fill the blank cells at the start of a row from the row above, as merged cells show."""
    while cells and not cells[-1]:
        cells.pop()
    blanks = next((at for at, cell in enumerate(cells) if cell), 0)
    return [*above[:blanks], *cells[min(blanks, len(above)) :]]


def _steps(path: str) -> list[str]:
    return split_paths([clean(path)])[0]


def _lines(text: Text, margin: str | None = None) -> Iterator[tuple[int, int, str]]:
    """Yield each line's number, indent and text."""
    with text.open() as file:
        for row, line in enumerate(file, 1):
            if (name := clean(line)) and not name.startswith("```"):
                indent = line[: len(line) - len(line.lstrip(margin))].replace('"', "")
                yield row, len(indent.expandtabs(4)), _BULLET.sub("", name)


def _stairs(grid: Iterable[list[str]]) -> Iterator[tuple[int, int, str]]:
    """Yield the number, indent and text of each row of an outline in a sheet.

    A row has one label, whose column is its indent.
    """
    for row, cells in enumerate(grid, 1):
        filled = [at for at, cell in enumerate(cells) if cell]
        if len(filled) > 1:
            raise BadRow(
                "There are several columns. Name them “label” and “parent”, or “level 1”, "
                "“level 2” and so on. Or put quotes around a name that contains the separator.",
                row,
            )
        if filled:
            yield row, filled[0], cells[filled[0]]


def _outline(source: Source, lines: Iterable[tuple[int, int, str]]) -> list[NewLabel]:
    listed = list(islice(lines, MAX_LABELS + SAMPLE_ROWS))
    if source.suffix:  # Typed labels have no heading.
        for at, (row, _, name) in enumerate(listed[:SAMPLE_ROWS]):
            if columns.spelling(name) in _HEADINGS and (not at or listed[at - 1][0] < row - 1):
                listed = listed[at + 1 :]
                break
    entries = []
    above: list[tuple[int, list[str]]] = []
    paths = split_paths([name for _, _, name in listed])
    for (row, indent, _), steps in zip(listed, paths, strict=True):
        while above and above[-1][0] >= indent:
            above.pop()
        path = [*(above[-1][1] if above else []), *steps][: MAX_DEPTH + 1]
        above.append((indent, path))
        entries.append(Entry(row, path))
    return from_paths(entries)


def _from_json(records: list[Any]) -> list[NewLabel]:
    if len(records) == 1 and isinstance(records[0], dict) and len(records[0]) == 1:
        (key,) = records[0]
        if columns.spelling(key) in ("labels", "classes", "categories", "taxonomy"):
            inner = records[0][key]
            records = inner if isinstance(inner, list) else [inner]
    if all(isinstance(record, str) for record in records):
        paths = split_paths(list(map(clean, records)))
        return from_paths(Entry(row, path) for row, path in enumerate(paths, 1))
    objects = [record for record in records if isinstance(record, dict)]
    names = list(dict.fromkeys(key for record in objects for key in record))
    if len(objects) == len(records) and _is_header(names) and "children" not in names:
        rows = ({key: as_cell(value) for key, value in record.items()} for record in objects)
        return _from_rows(names, enumerate(rows, 1))
    return from_paths(_nested(records, [], count(1)))


def _nested(node: Any, above: list[str], rows: Iterator[int]) -> Iterator[Entry]:
    """Yield the labels in nested JSON, numbered as if each were a row.

    The JSON is like `{"name": …, "children": […]}` or `{"Animal": ["Dog", "Cat"]}`.
    """
    if len(above) > MAX_DEPTH:
        return  # The entry for `above` is refused.
    if isinstance(node, list):
        for child in node:
            yield from _nested(child, above, rows)
    elif not isinstance(node, dict):
        if node is not None:
            yield Entry(next(rows), [*above, *_steps(as_cell(node))])
    elif (name := columns.find(node, _NAME)) and isinstance(node[name], str):
        path = [*above, *_steps(node[name])]
        description = as_cell(node.get(columns.find(node, _DESCRIPTION)))
        synonyms = node.get(columns.find(node, _SYNONYMS)) or []
        words = tuple(map(as_cell, synonyms if isinstance(synonyms, list) else [synonyms]))
        yield Entry(next(rows), path, description, words)
        yield from _nested(node.get("children"), path, rows)
    else:
        for key, children in node.items():
            row = next(rows)
            if isinstance(children, str):
                raise BadRow("Give each label a list of its children, or a name and a parent.", row)
            yield Entry(row, [*above, clean(key)])
            yield from _nested(children, [*above, clean(key)], rows)
