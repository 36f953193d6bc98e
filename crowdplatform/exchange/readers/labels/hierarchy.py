"""Building a list of labels from paths, or from rows that name their parents."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from crowdplatform.exchange.readers.labels.lookup import plain_number
from crowdplatform.exchange.readers.tables.cells import quoted
from crowdplatform.exchange.readers.uploads.source import BadRow
from taxonomy.names import MAX_DEPTH, MAX_LABELS, MAX_NAME_LENGTH, SEPARATOR, NewLabel, fold

_NO_PARENT = {"", "-", "-1", "0", "na", "n/a", "nan", "none", "null", "root"}


class Entry(NamedTuple):
    """A label as a file lists it: by its whole path, or by its name and `parent`."""

    row: int
    path: Sequence[str]
    description: str = ""
    synonyms: Sequence[str] = ()
    parent: str = ""
    id: str = ""


def from_paths(entries: Iterable[Entry]) -> list[NewLabel]:
    """Return the labels that a list of paths describes.

    An ancestor need not have a row of its own.
    """
    labels: list[NewLabel] = []
    index: dict[tuple[int, str], int] = {}
    listed: dict[int, int] = {}
    for entry in entries:
        _check(entry, len(entry.path), len(labels))
        at = -1
        for name in entry.path:
            parent, at = at, index.setdefault((at, fold(name)), len(labels))
            if at == len(labels):
                labels.append(NewLabel(name, parent))
        if at in listed:
            raise _twin(entry, listed[at])
        listed[at] = entry.row
        labels[at] = NewLabel(labels[at].name, labels[at].parent, entry.description, entry.synonyms)
    return labels


def from_parents(entries: Sequence[Entry]) -> list[NewLabel]:
    """Return the labels of a list in which each names its parent.

    A parent goes by its id, its name or its path, and may come after its children.
    """
    family = _Family(entries)
    siblings: dict[tuple[int, str], int] = {}
    labels = []
    for at, entry in enumerate(entries):
        _check(entry, len(family.path(at)), at)
        parent, name = family.parents[at], entry.path[0]
        if (twin := siblings.setdefault((parent, fold(name)), at)) != at:
            raise _twin(entry, entries[twin].row)
        labels.append(NewLabel(name, parent, entry.description, entry.synonyms))
    return labels


class _Family:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.parents: dict[int, int] = {}
        self._paths: dict[int, list[str]] = {-1: []}
        self._climbing: list[int] = []
        self._by_id: defaultdict[str, list[int]] = defaultdict(list)
        self._by_name: defaultdict[str, list[int]] = defaultdict(list)
        for at, entry in enumerate(entries):
            self._by_name[fold(entry.path[0])].append(at)
            if entry.id:
                self._by_id[fold(entry.id)].append(at)

    def path(self, at: int) -> list[str]:
        if at not in self._paths:
            entry = self.entries[at]
            if at in self._climbing:
                raise BadRow(f"{quoted(entry.path[0])} is its own ancestor: a cycle.", entry.row)
            _check(entry, len(self._climbing), 0)
            self._climbing.append(at)
            self.parents[at] = self._parent(at)
            self._paths[at] = [*self.path(self.parents[at]), entry.path[0]]
            self._climbing.pop()
        return self._paths[at]

    def _parent(self, at: int) -> int:
        entry = self.entries[at]
        key = fold(entry.parent)
        for spelling in (key, plain_number(key)):
            if found := self._by_id.get(spelling) or self._by_name.get(spelling):
                break
        if not found and plain_number(key) in _NO_PARENT:
            return -1
        if found and len(found) == 1:
            return found[0]
        namesakes = found or self._by_name.get(key.rpartition(">")[2], [])
        others = [other for other in namesakes if other not in self._climbing]
        by_path = [other for other in others if fold(SEPARATOR.join(self.path(other))) == key]
        if by_path or (found and len(others) == 1):
            return (by_path or others)[0]
        if found:
            problem = "could be several labels. Write its path, such as Animal > Other"
        else:
            problem = "is missing. Give it a row of its own"
        raise BadRow(f"The parent {quoted(entry.parent)} {problem}.", entry.row)


def _check(entry: Entry, depth: int, count: int) -> None:
    if count >= MAX_LABELS:
        raise BadRow(f"A project has at most {MAX_LABELS:,} labels.", entry.row)
    if depth > MAX_DEPTH:
        raise BadRow(f"A taxonomy is at most {MAX_DEPTH} levels deep.", entry.row)
    if not entry.path or not all(entry.path):
        raise BadRow("A label's name is blank.", entry.row)
    if max(map(len, entry.path)) > MAX_NAME_LENGTH:
        raise BadRow(f"A label's name has at most {MAX_NAME_LENGTH} characters.", entry.row)


def _twin(entry: Entry, first_row: int) -> BadRow:
    name = quoted(SEPARATOR.join(entry.path))
    return BadRow(f"{name} is listed twice; it is also in row {first_row}.", entry.row)
