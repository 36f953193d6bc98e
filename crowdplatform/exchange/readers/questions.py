"""Questions from a table, and what each of its columns is for."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from crowdplatform.exchange.readers.mapping import columns, field_columns
from crowdplatform.exchange.readers.mapping.identity import id_column
from crowdplatform.exchange.readers.mapping.wanted import ANY_LABEL, Wanted, WantedField
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.cells import content_id, quoted
from crowdplatform.exchange.readers.tables.table import Row, Table

# Workers should not see these unless the requester says so.
_TELLING = {"label", "labels", "class", "target", "cats", "annotations", "completions", "unnamed0"}
_TELLING_WORDS = {"label", "labels", *columns.PREDICTION_WORDS}
_MARK = re.compile(r"[01](\.\d+)?|true|false|x", re.IGNORECASE)
_UNLOADABLE = re.compile(r"(s3a?|gs|azure-blob|abfss?|wasbs?|hdfs|ftp|file)://", re.IGNORECASE)


class Role(StrEnum):
    ID = "id"
    SHOWN = "shown"
    HIDDEN = "hidden"
    GOLD = "gold"


class QuestionRow(NamedTuple):
    row: int
    id: str  # Blank where the file gives none.
    data: Row
    gold: str = ""  # The main field's.
    media: tuple[str, ...] = ()  # The columns that hold the path of an uploaded file.
    key: str = ""  # In another tool's export, what the answers call this question.
    other_gold: Mapping[str, str] | None = None  # The other fields', by key.


def lists_answers(table: Table) -> bool:
    """Whether this is another tool's results, with a row for each answer and its question."""
    return bool(table.layout.inputs and (table.layout.answers or table.layout.worker))


def question_columns(table: Table) -> dict[str, str]:
    """The table's columns that describe a question, by the name that they will have."""
    layout = table.layout
    kept = (id_column(table), *layout.gold.values()) if lists_answers(table) else table.columns
    others = [c for c in table.columns if c in kept and c not in layout.inputs.values()]
    return {column: column for column in others} | dict(layout.inputs)


def guess_roles(table: Table, wanted: Wanted = ANY_LABEL) -> dict[str, Role]:
    named, key, layout = question_columns(table), id_column(table), table.layout
    gold = _gold_by_name(table, wanted)
    roles = {}
    for name, column in named.items():
        is_tools_own = bool(layout.tool and layout.inputs) and column not in layout.inputs.values()
        if column == key:
            roles[name] = Role.ID
        elif name in gold:
            roles[name] = Role.GOLD
        elif is_tools_own or column in layout.unsure or _tells(table, name, column, wanted):
            roles[name] = Role.HIDDEN
        else:
            roles[name] = Role.SHOWN
    if Role.SHOWN not in roles.values():
        # A lone `question` is the text. So is a lone `id`, which may name a file.
        texts = [name for name in roles if columns.spelling(name) in columns.CONTENT_WORDS]
        ids = [name for name, role in roles.items() if role is Role.ID]
        listed = {row[key] for row in table.sample} if key and not texts else set()
        if len(roles) > 1 and wanted.has_questions and wanted.has_questions(listed):
            raise table.source.fault(
                "It only names questions that the project has. Import it as gold, as answers or "
                "as predictions."
            )
        roles |= dict.fromkeys(texts[:1] or ids, Role.SHOWN)
    return roles


def telling_columns(table: Table, wanted: Wanted) -> list[str]:
    """The columns that are kept from workers by default, where each row has its id apart."""
    roles = guess_roles(table, wanted)
    return [name for name, role in roles.items() if role in (Role.HIDDEN, Role.GOLD)]


def _gold_by_name(table: Table, wanted: Wanted) -> list[str]:
    """At most one column for each field."""
    named, main = question_columns(table), wanted.fields[0]
    marked = {c: name for name, c in table.layout.gold.items()}
    found: dict[str, str] = {}
    for name, column in named.items():
        for field in wanted.fields:
            is_own = field.is_called(marked.get(column, name), *field_columns.GOLD.affixes)
            if is_own and (column in marked or columns.is_gold(name)) and field.key != "label":
                found.setdefault(field.key, name)
    fitting = [c for c in marked if c not in found.values() and table.share(c, main.accepts) >= 0.8]
    if plain := columns.find(named, columns.GOLD) or (len(fitting) == 1 and fitting[0]):
        found.setdefault(main.key, plain)
    return list(found.values())


def _tells(table: Table, name: str, column: str, wanted: Wanted) -> bool:
    """Whether the column may give the answer away, by its name or by its values."""
    words, spelling = columns.words(name), columns.spelling(name)
    if spelling in _TELLING or spelling in columns.GOLD or name.startswith(("#", "!", "//")):
        return True  # Zooniverse hides the columns that start with these marks.
    if spelling in ("goldexplanation", "goldreason"):
        return True
    if name == "column 1" and table.share(column, str.isdigit) == 1:
        return True  # A data frame's index, or the rows' numbers.
    if table.share(column, cells.is_content) < 0.5:
        is_fields = any(f.is_called(name) for f in wanted.fields if f.has_names or f.knows)
        if is_fields or columns.is_gold(name) or set(words) & _TELLING_WORDS:
            return True
    fields = [field for field in wanted.fields if field.knows and field.has_names]
    # A column for each label, such as `cats.good` or `is_good`, ticks or scores the right one.
    ends = (name.rpartition(".")[2], words[-1])
    is_a_labels = any(field.accepts(end) for field in fields for end in ends if not end.isdigit())
    if is_a_labels and table.share(column, _MARK.fullmatch) >= 0.8:
        return True
    blank = cells.MISSING
    given = table.share(column, lambda cell: cell.lower() not in blank)
    return any(table.share(column, field.accepts) >= 0.6 * given > 0 for field in fields)


class QuestionReader:
    """Iterate for the table's questions. An export lists each once for every answer to it."""

    def __init__(
        self,
        table: Table,
        roles: Mapping[str, Role] | None = None,
        wanted: Wanted = ANY_LABEL,
    ) -> None:
        self.table, self.wanted = table, wanted
        self.roles = roles or guess_roles(table, wanted)
        self._named = question_columns(table)
        self._unloadable: Counter[str] = Counter()
        for name in self.roles.keys() - self._named.keys():
            raise table.lacks(quoted(name))
        if len(self._having(Role.ID)) > 1:
            raise table.source.fault("Only one column can be the id.")
        if not self._having(Role.SHOWN):
            raise table.source.fault(
                "At least one column must be shown to workers. One that may give the answer away "
                "is hidden unless you choose to show it."
            )
        self._gold = self._gold_columns()

    @property
    def notes(self) -> list[str]:
        """On the rows that have been read."""
        return [
            f"Cells with an address that starts with {scheme}://, which browsers cannot load and "
            f"workers see as text: {count:,}. Use https:// links, or upload the files."
            for scheme, count in self._unloadable.items()
        ]

    def __iter__(self) -> Iterator[QuestionRow]:
        table, named, layout = self.table, self._named, self.table.layout
        key = next((named[name] for name in self._having(Role.ID)), "")
        shown = self._having(Role.SHOWN)
        kept = [
            (n, named[n]) for n, role in self.roles.items() if role in (Role.SHOWN, Role.HIDDEN)
        ]
        theirs, main = id_column(table) or "", self.wanted.fields[0].key
        self._unloadable.clear()
        for number, row in table:
            data = {name: row[column] for name, column in kept}
            for name in shown:
                if found := _UNLOADABLE.match(data[name]):
                    self._unloadable[found[1].lower()] += 1
            question = QuestionRow(number, row[key] if key else "", data)
            if self._gold and (gold := self._known(row, number)):
                question = question._replace(gold=gold.pop(main, ""), other_gold=gold or None)
            if layout.inputs:
                inputs = {name: row[column] for name, column in layout.inputs.items()}
                question = question._replace(key=row.get(theirs) or content_id(inputs))
            yield question

    def _having(self, role: Role) -> list[str]:
        return [name for name in self.roles if self.roles[name] is role]

    def _gold_columns(self) -> list[tuple[WantedField, str]]:
        """A gold column goes with the field that it is named after, or else with the main one."""
        marked = {column: name for name, column in self.table.layout.gold.items()}
        fields, found = self.wanted.fields, {}
        for name in self._having(Role.GOLD):
            column = self._named[name]
            called = (
                f
                for f in fields
                if f.is_called(marked.get(column, name), *field_columns.GOLD.affixes)
            )
            field = next(called, fields[0])
            if field.key in found:
                whose = f" of {quoted(str(field))}" if len(fields) > 1 else ""
                raise self.table.source.fault(f"Only one column can be the gold{whose}.")
            found[field.key] = field, column
        return list(found.values())

    def _known(self, row: Row, number: int) -> dict[str, str]:
        try:
            return {f.key: cell for f, column in self._gold if (cell := f.value(row[column]))}
        except ValueError as error:
            raise self.table.source.fault(str(error), number) from None
