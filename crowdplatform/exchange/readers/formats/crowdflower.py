"""The full report of CrowdFlower, later Figure Eight and Appen. Its own columns start with `_`."""

from crowdplatform.exchange.readers.formats.reshaping import laid_out, tell_answers, unsure_inputs
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.table import Layout, Row, Table


def read(table: Table, wanted: Wanted) -> Table | None:
    if not {"_unit_id", "_worker_id"} <= set(table.columns):
        return None
    gold = {c.removesuffix("_gold"): c for c in table.columns if c.endswith("_gold")}
    unmarked = [
        column
        for column in table.columns
        if not column.startswith(("_", "orig_")) and not column.endswith(("_gold", "_gold_reason"))
    ]
    answers = [column for column in unmarked if column in gold]
    rest = [column for column in unmarked if column not in gold]
    answers += tell_answers(table, "_unit_id", rest, wanted, known=answers)
    inputs = [column for column in unmarked if column not in answers]
    layout = Layout(
        "CrowdFlower",
        question="_unit_id",
        worker="_worker_id",
        inputs={column: column for column in inputs},
        unsure=unsure_inputs(table, inputs),
        answers={column: column for column in answers},
        gold=gold,
        left_out=_left_out,
    )
    return laid_out(table, layout)


def _left_out(row: Row) -> str:
    return "untrusted in CrowdFlower" if row.get("_tainted", "").lower() == "true" else ""
