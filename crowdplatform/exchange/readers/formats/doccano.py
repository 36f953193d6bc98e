"""doccano's export: a file for each annotator, named after them, usually in a ZIP."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.formats.reshaping import REGIONS
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.flatten import parsed
from crowdplatform.exchange.readers.tables.opening import read_table
from crowdplatform.exchange.readers.tables.table import GatheredTable, Layout, NumberedRows, Table
from crowdplatform.exchange.readers.uploads.source import Source

_ANSWERS = ("label", "cats", "Comments")
_SPANS = ("entities", "relations")
_WORKER = "annotator"


def read(table: Table, wanted: Wanted) -> Table | None:
    """One file alone looks like any labelled table, unless it has doccano's `Comments`."""
    is_own = wanted.answers and "Comments" in table.columns and _has_columns(table)
    return _joined(table.source, [table]) if is_own else None


def read_files(sources: Sequence[Source]) -> Table | None:
    if any(source.suffix not in (".jsonl", ".json", ".csv") for source in sources):
        return None
    whole = Source(f"{sources[0].name} and others", sum(s.size for s in sources), sources[0].open)
    whole.check_size(limits.TABLE_BYTES)
    tables = [read_table(source) for source in sources]
    if not all(map(_has_columns, tables)):
        return None
    # Annotators share their examples, which the parts of a data set, train and test, do not.
    ids = [{row["id"] for row in table.sample} for table in tables]
    is_shared = len(set().union(*ids)) < sum(map(len, ids))
    return _joined(whole, tables) if is_shared or "Comments" in tables[0].columns else None


def _has_columns(table: Table) -> bool:
    has = set(table.columns)
    has_text, has_label = has & {"text", "data", "filename"}, has & {"label", "cats"}
    return bool("id" in has and has_text and has_label) and not has & {_WORKER, "worker"}


def _joined(source: Source, tables: list[Table]) -> Table:
    def rows(counts: Counter[str]) -> NumberedRows:
        for table in tables:
            worker = PurePosixPath(table.source.name).stem
            for number, row in table:
                spans = parsed(row.get("label", ""))  # As `[[start, end, label], …]`.
                if isinstance(spans, list) and spans and isinstance(spans[0], list):
                    counts[REGIONS] += len(spans)
                    row["label"] = ""
                yield number, {c: row[c] for c in row if c not in _SPANS} | {_WORKER: worker}

    joined = GatheredTable(source, rows, [note for table in tables for note in table.notes])
    own = ("id", _WORKER, *_ANSWERS)
    joined.layout = Layout(
        "doccano",
        question="id",
        worker=_WORKER,
        inputs={column: column for column in joined.columns if column not in own},
        answers={column: column for column in joined.columns if column in _ANSWERS},
        typed=["Comments"],
    )
    return joined
