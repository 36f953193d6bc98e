"""Staging records. One that the project has already, with the same cells, is skipped."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from django.core.exceptions import ValidationError

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing.staging.questions import PRESENT
from crowdplatform.exchange.importing.staging.stage import Stage, Tally
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.records import RecordRow, repeated_id
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.projects.models import Project, Record
from crowdplatform.projects.records import columns, editing
from crowdplatform.search import folding

#: Of one table. A question has the columns of two records, and workers have to read them.
MOST_COLUMNS = 200
#: Of one record, which is copied into each of its questions.
MOST_CHARACTERS = 100_000
#: Of each cell.
_SEARCHED_CHARACTERS = 1_000
_FIELDS = ("number", "side", "name", "data", "text")
_encode = json.JSONEncoder(ensure_ascii=False).encode


class StagedRecords:
    """The records that an import or a request is adding.

    `hidden` says of a column whether it is hidden. A column that it omits is as the project has
    it, on either side, or is shown if it is new.
    """

    def __init__(self, stage: Stage, hidden: Mapping[str, bool]) -> None:
        self.stage, self.tally = stage, Tally()
        self._hidden, self._sides = hidden, columns.sides_of(stage.project)
        self._was_hidden = {side: columns.hiding(stage.project, side) for side in self._sides}
        self._spellings = {
            side: {name.casefold(): name for name in columns.of_side(stage.project, side)}
            for side in self._sides
        }
        self._names: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self._columns: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        self._added: Counter[str] = Counter()
        self._filled: set[str] = set()

    def add(self, rows: Sequence[RecordRow]) -> None:
        project = self.stage.project
        found = Record.objects.filter(project=project, name__in=[row.id for row in rows])
        fields = found.values_list("side", "name", "number", "data")
        stored = {(side, name): (number, data) for side, name, number, data in fields}
        new: list[tuple[int, str, str, str, str]] = []
        for row in rows:
            data, number = self._cells(row), project.record_count + self.tally.added + len(new)
            earlier, earlier_data = stored.setdefault((row.side, row.id), (number, data))
            if earlier == number:
                new.append((number, row.side, row.id, _encode(data), _searched(row.id, data)))
                self._added[row.side] += 1
            elif earlier >= project.record_count:
                raise BadRow(repeated_id(row.id), row.row)
            elif data != earlier_data:
                problem = f"The project has a different record with the id {quoted(row.id)}"
                raise BadRow(f"{problem}. Give this one another id, or delete that one.", row.row)
            else:
                self.tally.reasons[PRESENT] += 1
        self.stage.insert(Record(project=project), _FIELDS, new)
        self.tally.added += len(new)

    def publish(self, project: Project, actor: User | None, message: str) -> None:
        """Make the staged records visible. Call it inside a step, with that step's project."""
        for side in self._added.keys() - self._filled - project.records_by_side.keys():
            if not all(self._columns[side].values()):
                raise ValidationError("There is nothing to compare: every shown cell is blank.")
        if self.tally.added:
            editing.publish(project, actor, self._added, self._columns, message)

    def _cells(self, row: RecordRow) -> dict[str, str]:
        """Check a row, and return its filled cells under the project's spelling of each column."""
        if row.side not in self._sides:
            has_sides = len(self._sides) > 1
            problem = "Give its side, left or right." if has_sides else "One table has no sides."
            raise BadRow(problem, row.row)
        if len(row.id) > limits.ID_CHARACTERS:
            raise BadRow(f"An id has at most {limits.ID_CHARACTERS} characters.", row.row)
        if sum(map(len, row.data.values())) > MOST_CHARACTERS:
            raise BadRow(f"A record has at most {MOST_CHARACTERS:,} characters.", row.row)
        names = self._names[row.side]
        if not row.data.keys() <= names.keys():
            self._note_columns(row)
        data = {names[column]: str(text) for column, text in row.data.items() if text}
        if row.side not in self._filled and not all(map(self._columns[row.side].get, data)):
            self._filled.add(row.side)
        return data

    def _note_columns(self, row: RecordRow) -> None:
        names, spellings = self._names[row.side], self._spellings[row.side]
        for column in row.data:
            names[column] = name = spellings.setdefault(column.casefold(), column)
            was_hidden = self._was_hidden[row.side].get(name.casefold(), False)
            self._columns[row.side].setdefault(name, self._hidden.get(column, was_hidden))
        if len({names[column] for column in row.data}) < len(row.data):
            raise BadRow("Two columns' names differ only in their capitals.", row.row)
        if len(spellings) > MOST_COLUMNS:
            raise BadRow(f"A table of records has at most {MOST_COLUMNS} columns.", row.row)


def _searched(name: str, data: Mapping[str, str]) -> str:
    """Return a record's `text`. A tab keeps a phrase within one cell."""
    cells = (folding.single_spaced(cell[:_SEARCHED_CHARACTERS]) for cell in (name, *data.values()))
    return folding.fold("\t".join(cells))
