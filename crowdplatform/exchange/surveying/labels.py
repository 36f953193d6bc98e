"""Finding the labels that data already has: in a column, in marks, or as the names of folders."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import NamedTuple

from crowdplatform.exchange.marks.datasets import MARKS
from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.questions import Role, question_columns
from crowdplatform.exchange.readers.tables import cells
from crowdplatform.exchange.readers.tables.table import Table
from taxonomy.names import fold

#: A column with more distinct values than this holds something else.
MOST = 200
_TAG_WORDS = {"tags", "labels", "categories", "topics", "genres", "classes"}
_RATING_WORDS = {"rating", "stars", "score", "grade"}
_LABEL_WORDS = {"category", "sentiment", "topic", "intent", "tag", "genre", "target", "emotion"}
_LABEL_WORDS |= {*_TAG_WORDS, *_RATING_WORDS, *columns.PREDICTION_WORDS}
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev"}


class FoundLabels(NamedTuple):
    #: The kind of field that they suit.
    kind: str
    names: list[str]
    #: The column that they are in. It is empty for marks, answers and the names of folders.
    column: str = ""
    #: The share of the rows that have one.
    share: float = 1

    @property
    def scale(self) -> tuple[int, int]:
        """The lowest and the highest of ratings."""
        numbers = [int(float(name)) for name in self.names]
        return min(numbers), max(numbers)


def of_folders(paths: Sequence[str]) -> FoundLabels | None:
    """Return the names of the folders, if the files are sorted into some."""
    folders = _distinct(PurePosixPath(path).parent.name for path in paths)
    is_sorted = 2 <= len(folders) <= min(MOST, len(paths) / 2)
    is_split = not _SPLITS.isdisjoint(map(str.casefold, folders))
    return FoundLabels("choice", folders) if is_sorted and not is_split else None


def of_table(table: Table, roles: Mapping[str, Role]) -> FoundLabels | None:
    for kind in (kind for kind, column in table.format.answers.items() if column == MARKS):
        marks = (cells.objects(cells.parsed(cell)) for cell in table.gather([MARKS])[MARKS].values)
        names = (cells.as_cell(mark.get("label")) for each in marks for mark in each)
        return FoundLabels(kind, _distinct(names)[:MOST])
    for name, column in _candidates(table, roles):
        prose = table.share(column, lambda cell: cells.is_content(cell) and not _is_list(cell))
        if prose < 0.5 and (found := _of_column(table, name, column)):
            is_own = name in roles and not _is_a_workers(name)
            return found._replace(column=name if is_own else "")
    return None


def _candidates(table: Table, roles: Mapping[str, Role]) -> Iterator[tuple[str, str]]:
    """Yield the name and the column of each that may hold labels, the likeliest first."""
    said, named = table.format, question_columns(table)
    yield from ((name, column) for name, column in said.answers.items() if column not in said.typed)
    free = [name for name in named if roles[name] is not Role.ID]
    for test in (columns.is_gold, columns.is_label, lambda n: columns.has_word(n, _LABEL_WORDS)):
        yield from ((name, named[name]) for name in free if test(name))
    if len(workers := list(filter(_is_a_workers, free))) > 1:
        yield from ((name, named[name]) for name in workers)
    if len(free) == 2:  # Beside a lone text, a column of a few values is its label by any name.
        for name in free:
            if len(set(table.first_cells(named[name]))) <= len(table.sample) / 4:
                yield name, named[name]


def _of_column(table: Table, name: str, column: str) -> FoundLabels | None:
    found = table.gather([column])[column]
    given = [cell for cell in found.values if _is_given(cell)]
    share = float(found.where(_is_given).mean())
    is_plural = columns.has_word(name, _TAG_WORDS)
    if any(map(_is_list, given[:1000])) or (is_plural and any("," in cell for cell in given)):
        marks = "[;|,]" if is_plural else "[;|]"
        lists = [re.split(marks, c) if (items := cells.listed(c)) is None else items for c in given]
        kind = "multi" if is_plural or max(map(len, lists)) > 1 else "choice"
        names = _distinct(item.strip() for items in lists for item in items)
    else:
        kind, names = "choice", _distinct(given)
    if not 2 <= len(names) <= MOST:
        return None
    with suppress(ValueError):
        numbers = sorted(map(float, names))
        if not all(number.is_integer() for number in numbers):
            return None  # These are scores or probabilities.
        names = [str(int(number)) for number in dict.fromkeys(numbers)]
        if kind == "choice" and columns.has_word(name, _RATING_WORDS):
            kind = "rating"
    return FoundLabels(kind, names, name, share)


def _is_a_workers(name: str) -> bool:
    """Whether a column is named like `rater_2`, and so holds one worker's answers."""
    return columns.has_word(name, columns.WORKER_WORDS) and name[-1].isdigit()


def _is_given(cell: str) -> bool:
    return bool(cell) and cell.lower() not in cells.MISSING


def _is_list(cell: str) -> bool:
    return cells.listed(cell) is not None or bool(re.search("[;|]", cell))


def _distinct(names: Iterable[str]) -> list[str]:
    """Return the names in alphabetical order, each in the spelling in which it first came."""
    first: dict[str, str] = {}
    for name in filter(None, names):
        first.setdefault(fold(name), name)
    return [first[key] for key in sorted(first)]
