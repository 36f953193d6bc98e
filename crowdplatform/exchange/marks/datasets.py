"""An upload in one of the formats, as a table with a row for each text or picture."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from crowdplatform.exchange.marks.examples import QUESTIONS, Mark
from crowdplatform.exchange.marks.pictures import Picture, Pictures
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.layouts import described
from crowdplatform.exchange.readers.mapping.wanted import Marked
from crowdplatform.exchange.readers.tables.cells import as_cell, content_id, objects, verbatim
from crowdplatform.exchange.readers.tables.json_tables import read_records
from crowdplatform.exchange.readers.tables.table import GatheredTable, NumberedRows, Row, Table
from crowdplatform.exchange.readers.uploads.source import Source, Text

#: The columns of the marks, and of whose they are where an upload holds several people's.
MARKS, WORKER = "(marks)", "(worker)"
KEY = "(id)"
#: Each picture with its boxes.
Drawn = Iterator[tuple[Picture, list[Mark]]]


@dataclass
class Dataset:
    """An upload's files other than its media, and the field that their marks are for."""

    name: str
    files: Sequence[Source]
    marked: Marked
    pictures: Pictures
    used: list[Source] = field(default_factory=list)

    def ending(self, *suffixes: str) -> list[Source]:
        return sorted((x for x in self.files if x.suffix in suffixes), key=lambda x: x.name)

    def called(self, *names: str) -> Source | None:
        """Return the file that has the first of these names, in whatever folder."""
        found = (x for name in names for x in self.files if PurePosixPath(x.name).name == name)
        return next(found, None)

    def text(self, source: Source) -> Text:
        source.check_size(limits.TABLE_BYTES)
        self.used.append(source)
        return Text(source)

    @cached_property
    def questions(self) -> list[dict[str, Any]]:
        """The ids, and the texts or file names, that our own downloads list."""
        source = self.called(QUESTIONS)
        return objects(list(read_records(self.text(source)))) if source else []

    def of_boxes(self, tool: str, read: Callable[[Counter[str]], Drawn]) -> Table:
        """Return a table of the boxes that `read` finds.

        A picture that the files do not mention is a question that has no answer.
        """
        counts, column = Counter[str](), self.marked.column
        ids = {as_cell(each.get("file_name")): as_cell(each.get("id")) for each in self.questions}

        def row(picture: Picture, marks: str) -> Row:
            own = ids.get("/".join(PurePosixPath(picture.path).parts[-2:]))
            return {"id": own or picture.question, column: picture.path, MARKS: marks}

        rows = [row(picture, json.dumps(boxes)) for picture, boxes in read(counts)]
        others = sorted(self.pictures.uploaded.keys() - {each[column] for each in rows})
        rows += [row(self.pictures.at(path), "") for path in others]
        counts["Pictures that the files say nothing about, which stay unanswered"] = len(others)

        def numbered(into: Counter[str]) -> NumberedRows:
            into.update(counts)
            return enumerate(rows, 1)

        return self._table(tool, numbered, "id", ())

    def of_spans(
        self, tool: str, read: Callable[[Counter[str]], NumberedRows], answers: Collection[str] = ()
    ) -> Table:
        """Return a table of the spans that `read` finds.

        Each row has `text` and `MARKS`. Its `id` is used unless another text has already taken it.
        """

        def keyed(counts: Counter[str]) -> NumberedRows:
            texts: dict[str, str] = {}
            for number, row in read(counts):
                given, text = row.pop("id", ""), row.pop("text")
                digest = content_id({self.marked.column: verbatim(text)})
                key = given if given and texts.setdefault(given, digest) == digest else digest
                yield number, {KEY: key, self.marked.column: text} | row

        return self._table(tool, keyed, KEY, answers)

    def _table(
        self,
        tool: str,
        rows: Callable[[Counter[str]], NumberedRows],
        question: str,
        others: Collection[str],
    ) -> Table:
        table = GatheredTable(replace(self.files[0], name=self.name), rows)
        answers = {self.marked.kind: MARKS} | {c: c for c in others if c in table.columns}
        inputs = {c: c for c in table.columns if c not in (KEY, WORKER, *answers.values())}
        who = {"worker": WORKER} if WORKER in table.columns else {}
        who = who or {"author": PurePosixPath(self.name).stem}
        said = {"question": question, "inputs": inputs, "answers": answers, "typed": ["Comments"]}
        return described(table, tool=tool, **said, **who)


def start_of(source: Source) -> str:
    """Return enough of a file to tell its format by. Bytes that are not text do no harm here."""
    start = source.head(200_000)
    return start.decode(json.detect_encoding(start), "replace")
