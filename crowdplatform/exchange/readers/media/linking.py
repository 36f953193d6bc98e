"""Which uploaded files each question shows."""

from collections.abc import Callable, Iterator
from itertools import islice

from crowdplatform.exchange.readers.questions import QuestionRow
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.uploads.bundle import Bundle, names_media
from crowdplatform.exchange.readers.uploads.source import BadFile, BadRow

#: The column for a file that no column of the requester's names.
FILE = "file"
_SAMPLE = 1000


class MediaLinks:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.used: set[str] = set()

    def one_question_each(self, column: str = FILE) -> Iterator[QuestionRow]:
        self.used = set(self.bundle.media)
        for row, path in enumerate(sorted(self.bundle.media), 1):
            yield QuestionRow(row, path, {column: path}, media=(column,))

    def linked(
        self, read: Callable[[], Iterator[QuestionRow]], shown: list[str]
    ) -> Iterator[QuestionRow]:
        """Yield the rows, with the whole path in each cell that names an uploaded file."""
        if not self.bundle.media:
            yield from read()
            return
        sample = list(islice(read(), _SAMPLE))
        matches = self.bundle.names.matches
        columns = {column for row in sample for column, cell in row.data.items() if matches(cell)}
        by_id = not columns and any(matches(row.id) for row in sample)
        if not columns and not by_id:
            raise BadFile(
                "No column of the table names the uploaded files. Add a column with names such "
                f"as {quoted(next(iter(self.bundle.media)))}, or upload the files without a table."
            )
        for row in read():
            if by_id:
                row, columns = row._replace(data={FILE: row.id, **row.data}), {FILE}
            paths = {
                column: path
                for column, cell in row.data.items()
                if (path := self._path(cell, row.row, expected=column in columns))
            }
            # A question that shows only a file goes by that file's path.
            name = row.id or (paths.get(shown[0], "") if len(shown) == 1 else "")
            yield row._replace(id=name, data=row.data | paths, media=tuple(paths))

    @property
    def unused(self) -> list[str]:
        return [path for path in self.bundle.media if path not in self.used]

    def _path(self, cell: str, row: int, *, expected: bool) -> str | None:
        match self.bundle.names.matches(cell):
            case [path]:
                self.used.add(path)
                return path
            case [first, second, *_]:
                choices = f"{quoted(first)} or {quoted(second)}"
                raise BadRow(f"{quoted(cell)} could be {choices}. Write its folder too.", row)
        if expected and names_media(cell) and "://" not in cell:
            raise BadRow(f"The file {quoted(cell)} is not in the upload.", row)
        return None
