"""Telling which format of spans or boxes an upload is in. A new one is a line in `READERS`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from crowdplatform.exchange.marks import coco, conll, span_lines, voc, yolo
from crowdplatform.exchange.marks.datasets import Dataset
from crowdplatform.exchange.marks.pictures import Pictures, Shown
from crowdplatform.exchange.readers.mapping.wanted import Marked
from crowdplatform.exchange.readers.uploads.bundle import Bundle
from crowdplatform.exchange.readers.uploads.source import Source

#: By kind of field. Each returns a table, or None for an upload that is not in its format.
READERS = {"boxes": (coco.read, voc.read, yolo.read), "spans": (span_lines.read, conll.read)}


@dataclass(frozen=True)
class MarksReader:
    """This reads an upload of spans or boxes, in the formats that suit these fields.

    `open_bundle` offers it each upload before any other reader.
    """

    fields: Sequence[Marked]
    #: Given a column, it returns the pictures that the project shows there, by path.
    shown: Callable[[str], Mapping[str, Shown]] | None = None

    def __call__(self, name: str, files: Sequence[Source], bundle: Bundle) -> None:
        for marked in self.fields if files else ():
            shown = self.shown and partial(self.shown, marked.column)
            dataset = Dataset(name, files, marked, Pictures(bundle.media, shown))
            if table := next(filter(None, (read(dataset) for read in READERS[marked.kind])), None):
                used, why = set(dataset.used), f"not among the {marked.kind} of {table.format.tool}"
                bundle.ignored += [(file.name, why) for file in files if file not in used]
                bundle.table = table
                return
