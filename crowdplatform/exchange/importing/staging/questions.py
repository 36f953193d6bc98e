"""Staging questions. One whose id the project has already is left as it is, but for its gold."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from crowdplatform.exchange.field_values import span_columns
from crowdplatform.exchange.importing.staging.gold import StagedGold
from crowdplatform.exchange.importing.staging.media import StagedMedia
from crowdplatform.exchange.importing.staging.stage import Stage, Tally
from crowdplatform.exchange.question_pages import in_pages
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.questions import QuestionRow
from crowdplatform.exchange.readers.tables.cells import CONTENT_ID, content_id, quoted, verbatim
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.exchange.wording import distinct_name
from crowdplatform.projects.fields import against_question
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Media, Question
from crowdplatform.projects.models.questions import Decision
from crowdplatform.projects.questions import content, decisions
from crowdplatform.projects.questions.unused_media import CORRECTIONS

PRESENT = "already in the project"
_OTHER_ID = "the project has another question of that id"
_OTHER_HIDDEN = f"{PRESENT}, with other hidden cells, which stay as they were"
_FIELDS = ("number", "name", "data", "media", *decisions.FACTS)
_encode = json.JSONEncoder(ensure_ascii=False).encode


class StagedQuestions:
    """The questions that an import is adding.

    `hidden` says of each column whether it is hidden. A column that it omits stays as it is.
    """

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
        self._marked = span_columns(stage.project)
        self._names: dict[str, str] = {}

    def add(self, rows: Sequence[QuestionRow]) -> None:
        new = self._new(rows)
        stage, media_ids = self.stage, self.media.ids if self.media else {}
        if self.media:
            self.media.store(path for row in new.values() for path in _paths(row))
            readable = {name: r for name, r in new.items() if media_ids.keys() >= set(_paths(r))}
            self.tally.reasons["a file that it shows cannot be read"] += len(new) - len(readable)
            new = readable
        labels = [self._gold(row) for row in new.values()]
        self._check_gold(list(zip(new.values(), labels, strict=True)), media_ids)
        values = [
            (
                number,
                name,
                _encode(row.data),
                _encode({c: media_ids[row.data[c]] for c in row.media}) if row.media else "{}",
                *self._facts(label),
            )
            for number, ((name, row), label) in enumerate(
                zip(new.items(), labels, strict=True), stage.question_count
            )
        ]
        stage.insert(Question(project=stage.project), _FIELDS, values)
        stage.question_count += len(new)
        self.tally.added += len(new)
        self.gold += sum(map(bool, labels))

    def check_pictures(self, rows: Sequence[QuestionRow]) -> None:
        """Refuse boxes that come with another picture than the one that a correction has put in.

        Elsewhere a different file proves nothing, since tools save a picture again to export it.
        """
        project = self.stage.project
        columns = {name for f in against_question.fields(project) for name in f.type.columns()}
        if not (self.media and columns):
            return
        corrections = Media.objects.filter(project=project, file__startswith=CORRECTIONS)
        replaced = set(corrections.values_list("pk", flat=True))
        stored = self._stored([row.id for row in rows if row.media]) if replaced else {}
        for row in (self._respelt(row) for row in rows if row.id in stored):
            for column in columns.intersection(row.media):
                shown = stored[row.id].media.get(column)
                if shown in replaced and self.media.differs(row.data[column], shown):
                    raise BadRow(
                        f"The picture of {quoted(row.id)} has been replaced, so these boxes "
                        "would point at the wrong places.",
                        row.row,
                    )

    def _new(self, rows: Sequence[QuestionRow]) -> dict[str, QuestionRow]:
        project, skipped = self.stage.project, self.tally.reasons
        named = self._named([self._unaltered(self._respelt(row)) for row in rows])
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
                other = _OTHER_ID if row.id else _OTHER_HIDDEN
                skipped[PRESENT if same else other] += 1
                if (same or not row.id) and (values := self._gold(row)):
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

    def _named(self, rows: list[QuestionRow]) -> list[tuple[str, QuestionRow]]:
        """Return each row with its question's id.

        A row without an id gets one from what it shows, so changing a hidden cell makes no new
        question. Rows of one upload that differ only in hidden cells are told apart by those.
        """
        unnamed = [row for row in rows if not row.id]
        if not (unnamed and (ignored := self._ignored_columns())):
            return [(row.id or content_id(row.data), row) for row in rows]
        looks = {r.row: (content_id(r.data), _look(r.data, ignored)) for r in unnamed}
        stored = self._stored([name for names in looks.values() for name in names])
        count = self.stage.project.question_count
        uploaded = {name: row.data for name, row in stored.items() if row.number >= count}
        named = []
        for row in rows:
            whole, look = looks.get(row.row, ("", ""))
            if row.id or whole in stored:
                name = row.id or whole
            elif look not in stored and look in self._earlier_looks:
                name = self._earlier_looks[look]
            else:
                is_present = look in stored and look not in uploaded
                is_first = is_present or uploaded.setdefault(look, row.data) == row.data
                name = look if is_first else whole
            named.append((name, row))
        return named

    def _ignored_columns(self) -> set[str]:
        """Return the hidden columns, except those that a field needs, such as compared systems."""
        project = self.stage.project
        columns = content.merge_columns(project.columns, list(self.stage.columns.values()))
        needed = {name for field in project.fields.values() for name in field.type.columns()}
        hidden = {column["name"] for column in columns if column["hidden"]}
        return hidden - needed if len(hidden) < len(columns) else set()

    @cached_property
    def _earlier_looks(self) -> dict[str, str]:
        """The ids that were made from content, keyed by what their questions show now.

        Other columns may have been hidden when they were made. The search is slow, so only the
        import of a file does it.
        """
        made = Question.objects.of(self.stage.project).filter(name__regex=CONTENT_ID)
        ignored = self._ignored_columns()
        pages = in_pages(made) if self.media else ()
        rows = (row for page in pages for row in page.values_list("name", "data"))
        return {_look(data, ignored): name for name, data in rows}

    def _stored(self, names: list[str]) -> dict[str, Any]:
        found = Question.objects.filter(project=self.stage.project, name__in=names)
        rows = found.values_list("pk", "name", "number", "data", "media", named=True)
        return {row.name: row for row in rows}

    def _unlike_namesakes(self, name: str, row: QuestionRow, stored: Any) -> str:
        """Return the question's id, or a new one if it is the path of a different stored file.

        Cameras reuse their files' names.
        """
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

    def _check_gold(self, rows: list[tuple[QuestionRow, Values]], ids: Mapping[str, int]) -> None:
        """Refuse gold that points outside its new question's text or picture."""
        project = self.stage.project
        rows = [each for each in rows if each[1]] if against_question.fields(project) else []
        new = [Question(data=r.data, media={c: ids[r.data[c]] for c in r.media}) for r, _ in rows]
        for (row, gold), cells in zip(rows, against_question.cells(project, new), strict=True):
            self.stage.check_cells(cells, gold, row.row)

    def _facts(self, gold: Values) -> tuple[str, bool, str | None, str | None]:
        """Return `decisions.FACTS` for a new question, as they are stored."""
        if not gold:
            return "open", True, None, None
        made = dict.fromkeys(gold, Decision(gold=True, after=0, seen=False))
        is_open = decisions.needs_crowd(self.stage.project, gold)
        return "gold", is_open, json.dumps(gold), json.dumps(made)

    def _unaltered(self, row: QuestionRow) -> QuestionRow:
        """Return the row with the texts that spans point at exactly as the file has them.

        Cleaning such a text would move its characters.
        """
        exact = {name: verbatim(row.data[name]) for name in self._marked if name in row.data}
        return row._replace(data=row.data | exact) if exact else row

    def _respelt(self, row: QuestionRow) -> QuestionRow:
        """Spell the row's columns as the project does, so that `Text` goes into `text`."""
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


def _look(data: Mapping[str, str], ignored: set[str]) -> str:
    return content_id({name: text for name, text in data.items() if name not in ignored})


def _paths(row: QuestionRow) -> list[str]:
    return [row.data[column] for column in row.media]
