"""Uploads of several files: doccano's, with a file for each annotator, and a folder of texts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.formats.unmarked import REGIONS
from crowdplatform.exchange.readers.layouts import described
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.cells import clean, listed, parsed
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.tables.table import GatheredTable, NumberedRows, Table
from crowdplatform.exchange.readers.uploads.source import Source, Text

_ANSWERS = ("label", "cats", "Comments")


def read_folder(sources: Sequence[Source]) -> Table | None:
    suffixes, size = {source.suffix for source in sources}, sum(source.size for source in sources)
    whole = replace(sources[0], name=f"{sources[0].name} and others", size=size)
    whole.check_size(limits.TABLE_BYTES)
    if suffixes == {".txt"}:
        return described(GatheredTable(whole, lambda _: _texts(sources)), tool="text files")
    tables = list(map(read_table, sources)) if suffixes <= {".jsonl", ".json", ".csv"} else []
    if not (tables and all(map(_has_doccanos_columns, tables))):
        return None
    # Annotators share their examples, which the parts of a data set, train and test, do not.
    ids = [set(table.first_cells("id")) for table in tables]
    is_shared = len(set().union(*ids)) < sum(map(len, ids))
    return _joined(whole, tables) if is_shared or "Comments" in tables[0].columns else None


def doccano(table: Table, wanted: Wanted) -> Table | None:
    """Read one of doccano's files, or return None.

    Alone it looks like any labelled table, so it must have doccano's column `Comments`.
    """
    is_own = "Comments" in table.columns and _has_doccanos_columns(table)
    return _joined(table.source, [table]) if is_own and wanted.kind == "answers" else None


def _texts(sources: Sequence[Source]) -> NumberedRows:
    """Yield a row for each text file. The file is a question, and its path is its id."""
    for number, source in enumerate(sorted(sources, key=lambda source: source.name), 1):
        source.check_size(4 * limits.CELL_CHARACTERS)
        yield number, {"id": source.name, "text": clean("".join(Text(source).blocks()))}


def _has_doccanos_columns(table: Table) -> bool:
    has = set(table.columns)
    has_text, has_label = has & {"text", "data", "filename"}, has & {"label", "cats"}
    return bool("id" in has and has_text and has_label) and not has & {"annotator", "worker"}


def _joined(source: Source, tables: list[Table]) -> Table:
    """Join the files of doccano's members into one table.

    doccano writes `[]` for what a member never saw, so that is no answer.
    """

    def rows(counts: Counter[str]) -> NumberedRows:
        for table in tables:
            for number, row in table:
                row = {c: row[c] for c in row if c not in ("entities", "relations")}
                row |= {column: "" for column in _ANSWERS if row.get(column) == "[]"}
                if comments := listed(row.get("Comments", "")):
                    row["Comments"] = "\n".join(comments)
                if row.get("label", "").startswith("[["):  # As `[[start, end, label], …]`.
                    counts[REGIONS] += len(parsed(row.pop("label")) or ())
                is_seen = any(map(row.get, _ANSWERS))
                yield number, row | {"annotator": PurePosixPath(table.source.name).stem * is_seen}

    joined = GatheredTable(source, rows, [note for table in tables for note in table.notes])
    inputs = {c: c for c in joined.columns if c not in ("id", "annotator", *_ANSWERS)}
    answers = {column: column for column in joined.columns if column in _ANSWERS}
    named = described(joined, tool="doccano", question="id", worker="annotator")
    return described(named, inputs=inputs, answers=answers, typed=["Comments"])
