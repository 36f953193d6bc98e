"""Other tools' exports. A new one is a module here and a line in `FORMATS` or `FOLDERS`.

Its reader returns None for a file that is not its own. Otherwise it returns a table with a row for
each answer, whose `Layout` says what the columns are.
"""

from collections.abc import Callable, Sequence

from crowdplatform.exchange.readers.formats import (
    crowdflower,
    doccano,
    label_studio,
    label_studio_flat,
    mturk,
    text_files,
    toloka,
    wide,
    zooniverse,
)
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.table import Table
from crowdplatform.exchange.readers.uploads.source import Source

FORMATS: Sequence[Callable[[Table, Wanted], Table | None]] = (
    label_studio.read,
    label_studio_flat.read,
    mturk.read,
    toloka.read,
    crowdflower.read,
    zooniverse.read,
    doccano.read,
    wide.read,
)

#: Formats of several files.
FOLDERS: Sequence[Callable[[Sequence[Source]], Table | None]] = (
    doccano.read_files,
    text_files.read_files,
)


def recognise(table: Table, wanted: Wanted) -> Table:
    """The table as the tool that wrote it means it, or as it is."""
    if table.layout.tool:
        return table
    return next(filter(None, (read(table, wanted) for read in FORMATS)), table)


def read_folder(sources: Sequence[Source]) -> Table | None:
    return next(filter(None, (read(sources) for read in FOLDERS)), None)
