"""Toloka's tasks and results, whose columns are marked `INPUT:`, `OUTPUT:` and `GOLDEN:`."""

from crowdplatform.exchange.readers.formats.reshaping import laid_out
from crowdplatform.exchange.readers.mapping.columns import prefixed
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.table import Layout, Row, Table

_NOT_COUNTED = ("rejected", "skipped", "expired")


def read(table: Table, wanted: Wanted) -> Table | None:
    if not (inputs := prefixed(table.columns, "INPUT:")):
        return None
    column = table.find(["assignmentstatus"]) or ""

    def left_out(row: Row) -> str:
        status = row.get(column, "").lower()
        return f"{status} in Toloka" if status in _NOT_COUNTED else ""

    layout = Layout(
        "Toloka",
        question=table.find(["assignmenttaskid", "taskid"]) or "",
        worker=table.find(["assignmentworkerid", "assignmentuserid"]) or "",
        inputs=inputs,
        answers=prefixed(table.columns, "OUTPUT:"),
        gold=prefixed(table.columns, "GOLDEN:"),
        left_out=left_out,
    )
    return laid_out(table, layout)
