"""Which column holds the values of each field."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.mapping.wanted import NO_COLUMN, Wanted, WantedField
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.table import Table


class Naming(NamedTuple):
    """What the columns of one kind of file are called."""

    #: The main field's, the likeliest first.
    label: Sequence[str]
    #: Words beside a field's name, as in `gold_severity`.
    affixes: Collection[str]


ANSWERS = Naming(columns.LABEL, {"answer", "label", "labels"})
GOLD = Naming((*columns.GOLD, *columns.LABEL), {*columns.GOLD_WORDS, "ground", "label", "labels"})
PREDICTIONS = Naming((*columns.PREDICTION, "label", "answer", "class"), columns.PREDICTION_WORDS)


def chosen_columns(table: Table, wanted: Wanted) -> dict[str, str]:
    """Return the columns that the requester chose, by field key.

    Another tool's field may be given by that tool's name for it.
    """
    chosen = {}
    for key, name in wanted.choices.fields.items():
        own = table.format.answers.get(columns.meant(table.format.answers, name))
        chosen[key] = "" if name == NO_COLUMN else own or table.named(name)
    return chosen


def field_columns(
    table: Table, wanted: Wanted, naming: Naming, question: str, taken: Collection[str]
) -> dict[str, str]:
    """Return each field's column, by field key. The `taken` columns have other roles."""
    main, found = wanted.fields[0], chosen_columns(table, wanted)
    marked = (table.format.gold if naming is GOLD else None) or table.format.answers
    offered = dict(marked or {column: column for column in table.columns if column not in taken})

    def free() -> dict[str, str]:
        return {name: column for name, column in offered.items() if column not in found.values()}

    for field in wanted.fields:
        # A plain project's field is called `label`, and is looked for under other names too.
        if field.key not in found and (marked or field.key != "label"):
            called = [name for name in free() if field.is_called(name, *naming.affixes)]
            if called:  # `gold_severity` says more than `severity`.
                found[field.key] = offered[max(called, key=len)]
    if marked:
        for field in wanted.fields:
            if field.key not in found:
                found[field.key] = _by_values(table, field, wanted, free(), found)
    elif main.key not in found:
        guess = _Label(table, main, naming, question, list(free()))
        found[main.key] = guess.by_name() or ("" if any(found.values()) else guess.by_values())
    return {field.key: found[field.key] for field in wanted.fields if found.get(field.key)}


def _by_values(
    table: Table,
    field: WantedField,
    wanted: Wanted,
    offered: dict[str, str],
    found: Mapping[str, str],
) -> str:
    """Return the column, among another tool's fields, whose values fit this field."""
    is_main = field is wanted.fields[0]
    if not is_main and not field.has_names and field.knows is None:
        return _comment(table, wanted, offered, found)
    picked = {name: c for name, c in offered.items() if c not in table.format.typed}
    fitting = [
        name
        for name, column in (picked if field.has_names else offered).items()
        if table.share(column, field.accepts) >= 0.8
    ]
    if is_main and not fitting and not any(found.values()):
        fitting = list(picked)  # Reading it will say which label is unknown.
    if is_main and len(fitting) > 1:
        raise table.source.unclear("label", fitting)
    rivals = [other for other in wanted.fields if other.key not in found and other is not field]
    if len(fitting) != 1:
        return ""
    column = offered[fitting[0]]
    is_contested = any(f.knows and table.share(column, f.accepts) >= 0.8 for f in rivals)
    return "" if is_contested and not is_main else column


def _comment(
    table: Table, wanted: Wanted, offered: dict[str, str], found: Mapping[str, str]
) -> str:
    """Return the tool's only column of free text, if the project has only one field for it."""
    texts = [f for f in wanted.fields if f.key not in found and not f.has_names and not f.knows]
    typed = [
        column
        for column in offered.values()
        if table.share(column, cells.is_prose) > 0.5
        and (column in table.format.typed or table.share(column, cells.is_content) > 0.5)
    ]
    return typed[0] if len(texts) == len(typed) == 1 else ""


class _Label:
    """The main field's column in a plain table."""

    def __init__(
        self, table: Table, field: WantedField, naming: Naming, question: str, free: list[str]
    ) -> None:
        self.table, self.field, self.naming, self.question = table, field, naming, question
        self.gold = [column for column in free if columns.is_gold(column)]
        self.free = [column for column in free if naming is GOLD or column not in self.gold]

    def by_name(self) -> str:
        exact = [c for name in self.naming.label if (c := columns.find(self.free, [name]))]
        marked = [c for c in self.free if columns.has_word(c, self.naming.affixes)]
        if self.naming is GOLD:  # `correct_answer` says more than `answer`.
            exact = sorted([*exact, *self.gold], key=lambda column: column not in self.gold)
        loose = [
            c for c in self.free if columns.is_label(c) or (c in marked and not columns.is_id(c))
        ]
        loose = [column for column in loose if not columns.is_bookkeeping(column)]
        named = list(dict.fromkeys(exact + loose))
        if not named:
            return ""
        if not (fitting := [column for column in named if self._fit(column) >= 0.5]):
            # `answer` may be a text that workers judged. Otherwise its labels are merely unknown.
            is_text = self.table.share(named[0], cells.is_content) > 0.5
            return exact[0] if exact and not is_text else self.by_values() or named[0]
        best, *others = fitting
        rivals = [column for column in others if self._overlaps(column, best)]
        if best not in exact and others:
            raise self.table.source.unclear("label", fitting)
        if not self._varies(best) and (varying := [c for c in rivals if self._varies(c)]):
            raise self.table.source.unclear("label", [best, *varying])  # It may be the gold.
        return best

    def by_values(self) -> str:
        fitting = [
            column
            for column in self.free
            if not (columns.is_bookkeeping(column) or columns.is_id(column))
            and self._fit(column) >= 0.8
        ]
        fitting = [column for column in fitting if not self._numbers_rows(column)] or fitting
        if self.naming is ANSWERS and self.gold:
            gold = self.gold[0]
            if self._varies(gold) or not fitting:  # Known labels do not differ between workers.
                return gold
            alike = [c for c in fitting if self._overlaps(c, gold) or self.field.knows]
            fitting = alike or [c for c in fitting if self._varies(c)] or [*fitting, gold]
        if len(fitting) > 1:
            raise self.table.source.unclear("label", fitting)
        return fitting[0] if fitting else ""

    def _numbers_rows(self, column: str) -> bool:
        """Whether the column just counts the rows, as a data frame's index does."""
        given = self.table.first_cells(column)
        counts = ([str(first + at) for at in range(len(given))] for first in (0, 1))
        return len(given) > 3 and given in counts

    def _fit(self, column: str) -> float:
        return self.table.share(column, self.field.accepts)

    def _varies(self, column: str) -> bool:
        is_asked = self.naming is ANSWERS and self.question != ""
        return is_asked and self.table.varies(column, self.question)

    def _overlaps(self, one: str, other: str) -> bool:
        values = {row[other].casefold() for row in self.table.sample}
        return self.table.share(one, lambda cell: cell.casefold() in values) > 0.3
