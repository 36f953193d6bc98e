"""Which of a project's questions a row is about, where the row does not give the project's id."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from crowdplatform.exchange.field_values import span_columns
from crowdplatform.exchange.question_pages import in_pages
from crowdplatform.exchange.readers.answers import AnswerRow
from crowdplatform.exchange.readers.labels.lookup import plain_number
from crowdplatform.exchange.readers.tables.cells import content_id, quoted, verbatim
from crowdplatform.exchange.readers.tables.table import Row
from crowdplatform.exchange.readers.uploads.bundle import FileNames
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.projects.models import Project, Question


class Matcher:
    """This finds a row's question by its id, the file that it shows, or its `columns`."""

    def __init__(self, project: Project, columns: Iterable[str] = ()) -> None:
        self.project = project
        #: The project's id for each of another tool's.
        self.aliases: dict[str, str] = {}
        self._marked = {name.casefold() for name in span_columns(project)}
        self._given = {column.casefold() for column in columns}
        self._shown = {c["name"].casefold() for c in project.columns if not c["hidden"]}
        self._compared = self._given & {c["name"].casefold() for c in project.columns}

    def ids(self, rows: Sequence[AnswerRow]) -> list[int]:
        """Return the id of each row's question, which may be a staged one."""
        names = [self.aliases.get(row.question, row.question) for row in rows]
        ids = self._ids(names)
        if missing := [at for at, name in enumerate(names) if name not in ids]:
            for at in missing:
                row = rows[at]
                found = self.by_content(row.data) if row.data else self._by_file(row.question)
                names[at] = found or plain_number(row.question)
            ids = self._ids(names)
        for row, name in zip(rows, names, strict=True):
            if name not in ids:
                what = quoted(next(iter(row.data.values())) if row.data else row.question)
                raise BadRow(f"There is no question {what}. Import the questions first.", row.row)
        self._check_texts(rows, names)
        return [ids[name] for name in names]

    def by_content(self, data: Row, preferred: str = "") -> str | None:
        """Return the question that shows what `data` does; of several, `preferred` or the first.

        A file of spans has only their text, which is enough if its id is `preferred` too.
        """
        is_whole = self._shown <= self._given
        if is_whole or (preferred and self._marked & self._given):
            paths = {column: self._path(text) or text for column, text in data.items()}
            names = self._contents.get(self._digest(paths), [])
            if preferred in names or (names and is_whole):
                return preferred if preferred in names else names[0]
        if len(self._shown) == 1:
            return next(filter(None, map(self._by_file, data.values())), None)
        return None

    def _check_texts(self, rows: Sequence[AnswerRow], names: list[str]) -> None:
        """Refuse spans that were made on another text than their question has, as after an edit."""
        if not (columns := self._marked & self._given):
            return
        questions = Question.objects.filter(project=self.project, name__in=set(names))
        texts = {
            (name, column.casefold()): text
            for name, data in questions.values_list("name", "data")
            for column, text in data.items()
        }
        for row, name in zip(rows, names, strict=True):
            for column, text in (row.data or {}).items():
                is_marked = text and column.casefold() in columns
                if is_marked and verbatim(text) != texts.get((name, column.casefold())):
                    raise BadRow(
                        f"The question {quoted(name)} has another text in the project, so these "
                        "spans would point at the wrong places.",
                        row.row,
                    )

    def _ids(self, names: list[str]) -> dict[str, int]:
        questions = Question.objects.filter(project=self.project, name__in=set(names))
        return dict(questions.values_list("name", "pk"))

    def _by_file(self, cell: str) -> str | None:
        names = self._files.get(self._path(cell) or "", [])
        return names[0] if len(names) == 1 else None

    def _path(self, cell: str) -> str | None:
        paths = self._paths.matches(cell)
        return paths[0] if len(paths) == 1 else None

    def _digest(self, data: Row) -> str:
        data = data | {c: verbatim(data[c]) for c in data if c.casefold() in self._marked}
        return content_id({c: text for c, text in data.items() if c.casefold() in self._compared})

    @cached_property
    def _contents(self) -> dict[str, list[str]]:
        contents = defaultdict(list)
        for page in in_pages(Question.objects.of(self.project)):
            for name, data in page.values_list("name", "data"):
                contents[self._digest(data)].append(name)
        return contents

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        questions = Question.objects.of(self.project).exclude(media={})
        for name, data, media in questions.values_list("name", "data", "media").iterator():
            for column in media:
                files[data.get(column, "")].append(name)
        return files

    @cached_property
    def _paths(self) -> FileNames:
        return FileNames(self._files)
