"""Staging questions. One whose id the project has already is left as it is, but for its gold."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from crowdplatform.exchange.importing.staging.gold import StagedGold
from crowdplatform.exchange.importing.staging.media import StagedMedia
from crowdplatform.exchange.importing.staging.stage import Stage, Tally
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.questions import QuestionRow
from crowdplatform.exchange.readers.tables.cells import content_id, quoted
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.exchange.wording import distinct_name
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Question

PRESENT = "already in the project"
_FIELDS = ("number", "name", "data", "media", "role", "known")
_encode = json.JSONEncoder(ensure_ascii=False).encode


class StagedQuestions:
    """`hidden` says of each column whether it is hidden. One that it omits stays as it is."""

    def __init__(
        self,
        stage: Stage,
        hidden: Mapping[str, bool],
        media: StagedMedia | None = None,
        late_gold: StagedGold | None = None,
    ) -> None:
        self.stage, self.hidden, self.media, self.late_gold = stage, hidden, media, late_gold
        self.tally = Tally()
        self.gold = 0
        #: The ids given to files whose names earlier, different files have.
        self.namesakes: list[str] = []
        self._spellings = {c["name"].casefold(): c["name"] for c in stage.project.columns}
        self._names: dict[str, str] = {}

    def add(self, rows: Sequence[QuestionRow]) -> None:
        new = self._new(rows)
        stage, media_ids = self.stage, self.media.ids if self.media else {}
        if self.media:
            self.media.store(path for row in new.values() for path in _paths(row))
            readable = {name: r for name, r in new.items() if media_ids.keys() >= set(_paths(r))}
            self.tally.reasons["a file that it shows cannot be read"] += len(new) - len(readable)
            new = readable
        labels = [json.dumps(gold) if (gold := self._gold(row)) else None for row in new.values()]
        values = [
            (
                number,
                name,
                _encode(row.data),
                _encode({c: media_ids[row.data[c]] for c in row.media}) if row.media else "{}",
                "gold" if label else "open",
                label,
            )
            for number, ((name, row), label) in enumerate(
                zip(new.items(), labels, strict=True), stage.question_count
            )
        ]
        stage.insert(Question(project=stage.project), _FIELDS, values)
        stage.question_count += len(new)
        self.tally.added += len(new)
        self.gold += sum(map(bool, labels))

    def _new(self, rows: Sequence[QuestionRow]) -> dict[str, QuestionRow]:
        project, skipped = self.stage.project, self.tally.reasons
        named = [(row.id or content_id(row.data), self._respelt(row)) for row in rows]
        stored = self._stored([name for name, _ in named])
        named = [(self._unlike_namesakes(name, row, stored.get(name)), row) for name, row in named]
        stored |= self._stored([name for name, _ in named if name not in stored and self.media])
        new: dict[str, QuestionRow] = {}
        gold = []
        for name, row in named:
            if len(name) > limits.ID_CHARACTERS:
                raise BadRow(f"An id has at most {limits.ID_CHARACTERS} characters.", row.row)
            if name in stored and stored[name].number < project.question_count:
                same = self._is_same(row, stored[name])
                skipped[PRESENT if same else "the project has another question of that id"] += 1
                if same and (values := self._gold(row)):
                    gold.append((stored[name].pk, values, row.row))
            elif name in new or name in stored:
                if row.data != (new[name].data if name in new else stored[name].data):
                    raise BadRow(f"An earlier question also has the id {quoted(name)}.", row.row)
                skipped["listed more than once"] += 1
            elif not any(row.data.values()):
                skipped["blank"] += 1
            else:
                new[name] = row
                if row.id and name != row.id:
                    self.namesakes.append(name)
        if gold and self.late_gold:
            self.late_gold.offer(gold)
        return new

    def _stored(self, names: list[str]) -> dict[str, Any]:
        found = Question.objects.filter(project=self.stage.project, name__in=names)
        rows = found.values_list("pk", "name", "number", "data", "media", named=True)
        return {row.name: row for row in rows}

    def _unlike_namesakes(self, name: str, row: QuestionRow, stored: Any) -> str:
        """Cameras reuse names, so where a file's path is the id, another file gets another id."""
        if self.media and stored and name in _paths(row):
            column = row.media[_paths(row).index(name)]
            if self.media.differs(name, stored.media.get(column)):
                return distinct_name(name, self.media.digest(name))
        return name

    def _is_same(self, row: QuestionRow, stored: Any) -> bool:
        return all(stored.data.get(c, text) == text for c, text in row.data.items()) and not any(
            self.media and self.media.differs(row.data[column], stored.media.get(column))
            for column in row.media
        )

    def _gold(self, row: QuestionRow) -> Values:
        has_any = row.gold or row.other_gold
        return self.stage.values.known(row.gold, row.other_gold, row.row) if has_any else {}

    def _respelt(self, row: QuestionRow) -> QuestionRow:
        """`Text` goes into the project's column `text`."""
        names = self._names
        if not row.data.keys() <= names.keys():
            for column in row.data:
                names[column] = name = self._spellings.setdefault(column.casefold(), column)
                self.stage.columns.setdefault(name, {"name": name})
                if column in self.hidden:
                    self.stage.columns[name]["hidden"] = self.hidden[column]
            if len(self._spellings) > limits.COLUMNS:
                raise BadRow(f"A project has at most {limits.COLUMNS:,} columns.", row.row)
        if row.data.keys() <= self.stage.columns.keys():
            return row
        data = {names[column]: text for column, text in row.data.items()}
        if len(data) < len(row.data):
            raise BadRow("Two columns' names differ only in their capitals.", row.row)
        return row._replace(data=data, media=tuple(names[column] for column in row.media))


def _paths(row: QuestionRow) -> list[str]:
    return [row.data[column] for column in row.media]
