"""What a kind is told about its field: the labels, the options, and the question at hand."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from assignment.errors import unknown_name
from assignment.task import Task
from assignment.tree import Tree

Name = Hashable
#: The longest text in one column of a question, however it comes in.
CELL_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Option:
    """A setting of one kind's own. The site's forms and the API offer it, and check it."""

    title: str
    #: A `column` is the name of one of the questions' columns, and `columns` names two.
    type: Literal["number", "integer", "text", "switch", "column", "columns"]
    initial: Any = None
    is_required: bool = True
    help: str = ""
    #: The bounds of a number, or of a text's length.
    least: float | None = None
    most: float | None = None
    #: It says what a stored value means, and so cannot change once the field has a value.
    is_fixed: bool = False
    #: Workers are not told it.
    is_private: bool = False


class Cell(NamedTuple):
    """What a question shows in one column."""

    text: str = ""
    #: A picture's width and height in pixels, where they are known.
    size: tuple[int, int] | None = None


class Labels(Protocol):
    """A field's labels. Each has a name for people, an id in stored values, and a number in the
    maths. Ids never change. Numbers run from 0, in the order of the list.
    """

    @property
    def tree(self) -> Tree: ...

    @property
    def ids(self) -> Sequence[int]: ...

    @property
    def number(self) -> Mapping[int, int]:
        """Each id's number. A merged label has the number of the one that it went into."""

    @property
    def public(self) -> Sequence[Any]:
        """The names, by number."""

    @property
    def paths(self) -> Sequence[str] | None:
        """Each label's path from its root, where results are to give it."""

    @property
    def retired(self) -> Collection[int]:
        """The numbers of the labels that are no longer offered."""

    def find_id(self, name: Any, /) -> int:
        """Return the id of the label with this name, or raise `InputError`."""


class Field(Protocol):
    """A field's settings. On the site this is a row of the database."""

    @property
    def labels(self) -> Labels: ...

    options: Any
    metric: Any
    method: Any
    target_label_id: Any
    f_alpha: Any
    sigma: Any
    beta: Any


class NamedLabels:
    """Labels that a caller of the library names, with any hashable values. An id is a number."""

    paths, retired = None, ()

    def __init__(self, labels: Iterable[Name] | Mapping[Any, Any]) -> None:
        parents = labels if isinstance(labels, Mapping) else dict.fromkeys(labels)
        self.public, self.ids = list(parents), range(len(parents))
        self.number, self._ids = dict(enumerate(self.ids)), numbered(parents)
        self._parent = [-1 if above is None else self.find_id(above) for above in parents.values()]

    @cached_property
    def tree(self) -> Tree:
        return Tree(self._parent, [str(name) for name in self.public])

    def find_id(self, name: Any) -> int:
        if not isinstance(name, Hashable) or name not in self._ids:
            names = [repr(each) for each in self.public[:20]] + ["…"] * (len(self.public) > 20)
            raise unknown_name("label", name, names)
        return self._ids[name]


@dataclass
class LoneField:
    """A field that belongs to no project, for the library and the commands."""

    labels: Labels
    options: Mapping[str, Any]
    metric: str = Task.metric
    method: str = "auto"
    target_label_id: int | None = None
    f_alpha: float = Task.f_alpha
    sigma: float = Task.sigma
    beta: float = Task.beta


def numbered(names: Iterable[Name]) -> dict[Name, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def natural_order(label: Name) -> tuple[str, str]:
    """Return a key that sorts 2 before 10, so that the order of the rows breaks no tie."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(label).casefold()), repr(label)
