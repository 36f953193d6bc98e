"""What a file is read for: the project's side of a mapping, with no database in it."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.tables import cells

#: In `Choices.fields`: no column is to go into this field.
NO_COLUMN = "-"
_TAG_SEPARATOR = re.compile(r"[;|#,\n]")


@dataclass(frozen=True)
class WantedField:
    key: str = "label"
    title: str = ""
    #: Whether a text is one of its values. None where any may be, as when no labels are given.
    knows: Callable[[str], bool] | None = None
    #: Whether it takes a list of them.
    is_list: bool = False
    #: Whether its values are names, so that a column which holds them is likely to be its own.
    has_names: bool = True

    def __str__(self) -> str:
        return self.title or self.key

    def items(self, cell: str) -> list[str]:
        """The values in a cell. A label's own name may hold a separator."""
        if isinstance(cell, cells.Several) or not (self.knows and self.knows(cell)):
            if (items := cells.listed(cell)) is not None:
                return items
            if self.is_list:
                return self._parted(cell)
        return [cell]

    def value(self, cell: str) -> str:
        """The cell as staging takes it: blank for no value, and JSON for a list."""
        is_several = isinstance(cell, cells.Several)
        if self.knows and cell.lower() in cells.MISSING and not self.knows(cell):
            return ""
        if self.is_list:
            return json.dumps(self.items(cell), ensure_ascii=False) if cell or is_several else ""
        if not self.has_names or not (is_several or cell[:1] == "["):
            return cell
        if len(items := self.items(cell)) > 1:
            raise ValueError(f"{cells.quoted(cell)} is several labels, and a question takes one.")
        return "".join(items)

    def accepts(self, cell: str) -> bool:
        if self.knows is None:
            return not (self.has_names and cells.is_content(cell))
        return all(map(self.knows, self.items(cell)))

    def is_called(self, name: str, *affixes: str) -> bool:
        """Whether a column goes by its key or title, apart from words such as `gold`."""
        own = {columns.spelling(self.key), columns.spelling(self.title)} - {""}
        stem = "".join(word for word in columns.words(name) if word not in affixes)
        return bool(own & {columns.spelling(name), stem})

    def _parted(self, cell: str) -> list[str]:
        """`;` and `|` always part tags. Other tools' marks do so only between known labels."""
        loosely = [part.strip() for part in _TAG_SEPARATOR.split(cell) if part.strip()]
        if self.knows and all(map(self.knows, loosely)):
            return loosely
        return [part.strip() for part in re.split("[;|]", cell) if part.strip()]


@dataclass(frozen=True)
class Choices:
    """The columns that the requester has named. The others are guessed."""

    question: str = ""
    worker: str = ""
    #: By field key.
    fields: Mapping[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.question, self.worker, *self.fields.values()) if name]

    def completed_by(self, earlier: "Choices") -> "Choices":
        """A column that has been given a new role does not keep its earlier one."""

        def unless_taken(name: str) -> str:
            return "" if name in self.columns and name != NO_COLUMN else name

        return Choices(
            self.question or unless_taken(earlier.question),
            self.worker or unless_taken(earlier.worker),
            {key: name for key, name in earlier.fields.items() if unless_taken(name)}
            | {**self.fields},
        )


@dataclass(frozen=True)
class Wanted:
    #: The main field comes first.
    fields: Sequence[WantedField] = (WantedField(),)
    #: The project's columns, by which a table without ids can name its questions.
    content: Sequence[str] = ()
    #: Whether all these ids are those of questions that exist.
    has_questions: Callable[[set[str]], bool] | None = None
    choices: Choices = Choices()
    #: Whether people's answers are wanted, rather than questions, gold or predictions.
    answers: bool = False

    def is_named_field(self, name: str) -> bool:
        return name in self.choices.fields.values() or any(f.is_called(name) for f in self.fields)


#: Where no project says what is wanted.
ANY_LABEL = Wanted()
