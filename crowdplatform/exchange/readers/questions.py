"""Questions from a table, and what each of its columns is for."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from crowdplatform.exchange.readers.mapping import columns, field_columns
from crowdplatform.exchange.readers.mapping.identity import JOINT, id_column
from crowdplatform.exchange.readers.mapping.wanted import ANY_LABEL, Wanted, WantedField
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.cells import content_id, quoted
from crowdplatform.exchange.readers.tables.table import Row, Table

# Workers should not see these unless the requester says so.
_TELLING = {"label", "labels", "class", "target", "cats", "annotations", "completions", "unnamed0"}
_TELLING |= {*columns.GOLD, "goldexplanation", "goldreason", "winner", "modela", "modelb"}
_TELLING_WORDS = {"label", "labels", "class", "winner", "preferred", "preference", "verdict"}
_TELLING_WORDS |= {"confidence", "score", "suggestion", *columns.PREDICTION_WORDS}
#: A class's number, or a probability.
_CODE = re.compile(r"(-1|\d\d?)(\.0)?|0\.\d+")
_UNIT, _AMOUNT = re.compile(r"\D{1,8}"), re.compile(r"(\W?\d[\d.,: ]*\W?)?")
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
    return bool(table.format.inputs and (table.format.answers or table.format.worker))


def question_columns(table: Table) -> dict[str, str]:
    """Return the table's columns that describe a question, by the name that they will have."""
    said = table.format
    kept = (id_column(table), *said.gold.values()) if lists_answers(table) else table.columns
    others = [c for c in table.columns if c in kept and c not in said.inputs.values()]
    return {column: column for column in others} | dict(said.inputs)


def guess_roles(table: Table, wanted: Wanted = ANY_LABEL) -> dict[str, Role]:
    """Guess the role of each column in a table of questions.

    Whatever could give the answer away is hidden, unless that would leave nothing to show.
    """
    named, key = question_columns(table), id_column(table)
    hidden = {name for name, column in named.items() if _tells(table, name, column, wanted)}
    texts = [name for name in named if columns.words(name)[-1] in columns.CONTENT_WORDS]
    short = {n for n in named.keys() - texts if table.share(named[n], cells.is_content) < 0.5}
    # What stands in one JSON object with a label, such as its job's type, is about that label.
    objects = {name.rpartition(".")[0] for name in hidden} - {"", "data", "meta", "metadata"}
    hidden |= {name for name in short if name.rpartition(".")[0] in objects}
    roles = {name: Role.HIDDEN if name in hidden else Role.SHOWN for name in named}
    roles |= dict.fromkeys(_gold_by_name(table, wanted), Role.GOLD)
    roles |= dict.fromkeys(ids := [name for name in named if named[name] == key], Role.ID)
    shown = {name for name in roles if roles[name] is Role.SHOWN}
    coded = {name for name in shown & short if table.share(named[name], _is_code) >= 0.95}
    roles |= dict.fromkeys(coded if shown - coded or wanted.content else (), Role.HIDDEN)
    texts = [name for name in texts if columns.spelling(name) in columns.CONTENT_WORDS]
    if shown or texts:
        return roles if shown else roles | {texts[0]: Role.SHOWN}
    if len(roles) > 1 and ids and wanted.has_questions(set(table.first_cells(key))):
        advice = "Import it as gold, as answers or as predictions."
        raise table.source.fault(f"It only names questions that the project has. {advice}")
    return roles | dict.fromkeys(ids, Role.SHOWN)  # A lone `question` is the text, or names a file.


def _tells(table: Table, name: str, column: str, wanted: Wanted) -> bool:
    """Whether the column may give the answer away: by its tool's word, its name or its values."""
    said = table.format
    if column in said.hidden or (said.tool and said.inputs and column not in said.inputs.values()):
        return True
    if columns.spelling(name) in _TELLING or name.startswith(("#", "!", "//")):
        return True  # Zooniverse hides the columns that start with these marks.
    if name == "column 1" and table.share(column, str.isdigit) == 1:
        return True  # A data frame's index, or the rows' numbers.
    is_fields = any(f.is_called(name) for f in wanted.fields if f.has_names or f.knows)
    is_named = is_fields or columns.is_gold(name) or columns.has_word(name, _TELLING_WORDS)
    if is_named and table.share(column, cells.is_content) < 0.5:
        return True
    fields = [field for field in wanted.fields if field.knows and field.has_names]
    given = table.share(column, lambda cell: cell.lower() not in cells.MISSING)
    return any(table.share(column, field.accepts) >= 0.6 * given > 0 for field in fields)


def _is_code(cell: str) -> bool:
    return cells.tick(cell) is not None or all(map(_CODE.fullmatch, cells.listed(cell) or [cell]))


def _gold_by_name(table: Table, wanted: Wanted) -> list[str]:
    """Return the columns whose names mark them as gold, at most one for each field."""
    named, main, marked = question_columns(table), wanted.fields[0], table.format.gold.values()
    gold = [name for name, column in named.items() if column in marked or columns.is_gold(name)]
    owners = ((_field_of_gold(table, wanted, name, named[name]), name) for name in reversed(gold))
    found = {field.key: name for field, name in owners if field and field.key != "label"}
    fitting = [c for c in marked if c not in found.values() and table.share(c, main.accepts) >= 0.8]
    if plain := columns.find(named, columns.GOLD) or (len(fitting) == 1 and fitting[0]):
        found.setdefault(main.key, plain)
    return list(found.values())


def _field_of_gold(table: Table, wanted: Wanted, name: str, column: str) -> WantedField | None:
    name = next((own for own, marked in table.format.gold.items() if marked == column), name)
    return next((f for f in wanted.fields if f.is_called(name, *field_columns.GOLD.affixes)), None)


class QuestionReader:
    """This yields a table's questions. An export repeats a question for each of its answers."""

    def __init__(
        self, table: Table, roles: Mapping[str, Role] = {}, wanted: Wanted = ANY_LABEL
    ) -> None:
        self.table, self.wanted = table, wanted
        self.roles = roles or guess_roles(table, wanted)
        self._named = question_columns(table)
        self._unloadable, self._totals = Counter[str](), set[int]()
        for name in self.roles.keys() - self._named.keys():
            raise table.lacks(quoted(name))
        if not self._having(Role.SHOWN):
            raise table.source.fault(
                "At least one column must be shown to workers. One that may give the answer away "
                "is hidden unless you choose to show it."
            )
        self._gold = self._gold_columns()

    @property
    def notes(self) -> list[str]:
        """Notes on the rows that have been read so far."""
        notes = [
            f"Cells with an address that starts with {scheme}://, which browsers cannot load and "
            f"workers see as text: {count:,}. Use https:// links, or upload the files."
            for scheme, count in self._unloadable.items()
        ]
        if len(keys := self._having(Role.ID)) > 1:
            notes.append(f"Each id is made of {cells.listing(keys, between=' and ')}.")
        first, *below = self.table.sample or [{}]
        units = [c for c in first if _UNIT.fullmatch(first[c]) and any(row[c] for row in below)]
        units = [c for c in units if all(_AMOUNT.fullmatch(row[c]) for row in below)]
        odd = [(number, "a total") for number in sorted(self._totals)[:10]]
        if len(first) > 1 and units and len(units) == sum(map(bool, first.values())):
            odd.insert(0, (next(iter(self.table))[0], "a row of units"))
        advice = "but is read as a question. If it is none, delete it."
        return notes + [f"Row {number:,} looks like {what}, {advice}" for number, what in odd]

    def __iter__(self) -> Iterator[QuestionRow]:
        table, named, said = self.table, self._named, self.table.format
        keys, shown = [named[name] for name in self._having(Role.ID)], self._having(Role.SHOWN)
        # Columns that name a question together, such as two systems, each say something too.
        roles = (Role.SHOWN, Role.HIDDEN, *[Role.ID] * (len(keys) > 1))
        kept = [(name, named[name]) for name, role in self.roles.items() if role in roles]
        theirs, main = id_column(table), self.wanted.fields[0].key
        self._unloadable.clear()
        for number, row in table:
            data = {name: row[column] for name, column in kept}
            for name in shown:
                if found := _UNLOADABLE.match(data[name]):
                    self._unloadable[found[1].lower()] += 1
            if "" in row.values() and cells.is_total(next(filter(None, row.values()))):
                self._totals.add(number)
            question = QuestionRow(number, JOINT.join([row[key] for key in keys]), data)
            if self._gold and (gold := self._known(row, number)):
                question = question._replace(gold=gold.pop(main, ""), other_gold=gold or None)
            if said.inputs:
                inputs = {name: row[column] for name, column in said.inputs.items()}
                question = question._replace(key=row.get(theirs) or content_id(inputs))
            yield question

    def _having(self, role: Role) -> list[str]:
        return [name for name in self.roles if self.roles[name] is role]

    def _gold_columns(self) -> list[tuple[WantedField, str]]:
        """Pair each gold column with its field.

        A gold column goes with the field that it is named after, or else with the main one.
        """
        fields, found = self.wanted.fields, {}
        for name in self._having(Role.GOLD):
            column = self._named[name]
            field = _field_of_gold(self.table, self.wanted, name, column) or fields[0]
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
