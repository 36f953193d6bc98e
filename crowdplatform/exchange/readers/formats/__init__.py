"""Other tools' exports. A new one is a function and a line in `TOOLS`.

The function returns None for a table that is not its tool's. Otherwise it names the table's layout
and columns, after unpacking any cells that hold several things.
"""

from crowdplatform.exchange.readers.formats import folders, label_studio, marketplaces, others
from crowdplatform.exchange.readers.layouts import LAYOUTS
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.table import Layout, Table

TOOLS = (
    *(label_studio.tasks, label_studio.flat, folders.doccano),
    *(marketplaces.mturk, marketplaces.toloka, marketplaces.crowdflower),
    *(others.zooniverse, others.prodigy, others.argilla, others.qualtrics),
)


def recognise(table: Table, wanted: Wanted) -> Table:
    """The table with a row for each answer, by the layout that is chosen or that it seems in."""
    if table.format.layout:
        return table
    chosen = wanted.choices.layout.replace(Layout.ROW_A_TAG, Layout.ROW_AN_ANSWER)
    exports = filter(None, (read(table, wanted) for read in TOOLS))
    if (export := next(exports, None)) and chosen in ("", export.format.layout):
        return export
    guessed = {"answers": LAYOUTS, "gold": [Layout.COLUMN_A_TAG]}.get(wanted.kind, [])
    for layout, reshape in LAYOUTS.items():
        is_tried = layout == chosen if chosen else layout in guessed and not wanted.choices.fields
        if is_tried and (found := reshape(table, wanted)):
            return found
        if layout == chosen:
            problem = f"Its columns do not fit the layout {layout}."
            raise table.source.fault(problem, choice="layout")
    return table
