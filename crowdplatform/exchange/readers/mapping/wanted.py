"""What a file is read for: the project's side of a mapping, with no database in it."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.tables import cells

#: In `Choices.fields`: no column is to go into this field.
NO_COLUMN = "-"
_SIDE = re.compile(
    r"(?:winner)?(?:model|response|answer|option|system)?"
    r"(?:(?P<A>a|left|first)|(?P<B>b|right|second)|(?P<tie>tie\w*|draw|equal|same|both\w*))"
    r"(?:(?:is)?better|wins)?"
)
_NUMBER_IN_WORDS = re.compile(r"(-?\d{1,3}(?:[.,]\d)?)[\s.:=()–—-]+\D+|\D+\((-?\d{1,3})\)")


class Marked(NamedTuple):
    """What a field of spans or boxes tells the readers of their formats."""

    kind: str
    #: The questions' column that holds the text or the picture.
    column: str
    labels: Sequence[str] = ()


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
    marked: Marked | None = None

    def __str__(self) -> str:
        return self.title or self.key

    @property
    def column(self) -> str:
        """The name of the column that holds this field's cells, once answers have been read."""
        return f"values.{self.key}"

    def has(self, text: str) -> bool:
        return bool(self.knows and self.knows(text))

    def items(self, cell: str, marks: str = ";|") -> list[str]:
        """Return the values in a cell. A label's own name may hold a bracket or a separator."""
        if self.has(cell):
            return [cell]
        if (items := cells.listed(cell)) is not None:
            return items
        if not self.is_list:
            return [self._respelt(cell)]
        if cell[:1] + cell[-1:] in ("[]", "{}"):
            cell, marks = cell[1:-1], f"{marks},"
        for each in (f"{marks}#,\n", marks):  # Other marks part tags only between known labels.
            parts = [p for part in re.split(f"[{each}]", cell) if (p := part.strip().strip("'\""))]
            if all(map(self.has, parts)):
                break
        return parts

    def value(self, cell: str, marks: str = ";|") -> str:
        """Return the cell as staging takes it: blank for no value, and JSON for a list."""
        is_gap = cell.lower() in cells.MISSING and (self.knows or self.is_list)
        if not cell or (is_gap and not self.has(cell)):
            return ""
        if self.is_list:
            return json.dumps(self.items(cell, marks), ensure_ascii=False)
        if not (self.has_names or self.knows):
            return cell
        if len(items := self.items(cell)) > 1:
            raise ValueError(f"{cells.quoted(cell)} is several labels, and a question takes one.")
        return items[0] if items else ""

    def accepts(self, cell: str) -> bool:
        if self.knows is None:
            parts = self.items(cell, ";|#,") if self.is_list else [cell]
            return not (self.has_names and any(map(cells.is_content, parts)))
        return all(map(self.knows, self.items(cell)))

    def is_called(self, name: str, *affixes: str) -> bool:
        """Whether a column goes by its key or title, apart from words such as `gold`."""
        own = {columns.spelling(self.key), columns.spelling(self.title)} - {""}
        stem = "".join(word for word in columns.words(name) if word not in affixes)
        return bool(own & {columns.spelling(name), stem})

    def _respelt(self, cell: str) -> str:
        """Return the value that another tool's spelling stands for.

        `left` and `model_a` are A in a comparison, and `5 - Very clear` is 5 in a rating.
        """
        if side := _SIDE.fullmatch(columns.spelling(cell[:99])):
            return side.lastgroup if side.lastgroup and self.has("A") and self.has("B") else cell
        found = _NUMBER_IN_WORDS.fullmatch(cell[:99])
        return number if found and self.has(number := found[1] or found[2]) else cell


@dataclass(frozen=True)
class Choices:
    """The columns and the layout that the requester has named. The others are guessed."""

    #: Commas part several columns that name a question together.
    question: str = ""
    worker: str = ""
    #: By field key.
    fields: Mapping[str, str] = field(default_factory=dict)
    layout: str = ""

    @property
    def columns(self) -> list[str]:
        return [name for name in (self.question, self.worker, *self.fields.values()) if name]

    def completed_by(self, earlier: "Choices") -> "Choices":
        """Return these choices, with their blanks filled in from earlier ones.

        A column that has been given a new role does not keep its earlier one.
        """
        taken = set(self.columns) - {NO_COLUMN}
        return Choices(
            self.question or earlier.question * (earlier.question not in taken),
            self.worker or earlier.worker * (earlier.worker not in taken),
            {key: name for key, name in earlier.fields.items() if name not in taken}
            | {**self.fields},
            self.layout or earlier.layout,
        )


@dataclass(frozen=True)
class Wanted:
    #: The main field comes first.
    fields: Sequence[WantedField] = (WantedField(),)
    #: The project's columns, by which a table without ids can name its questions.
    content: Sequence[str] = ()
    #: Whether all these ids are those of questions that exist.
    has_questions: Callable[[set[str]], bool] = lambda ids: False
    choices: Choices = Choices()
    #: What the file holds: questions, answers, gold or predictions.
    kind: str = "questions"
    #: The upright size of the picture that a cell names, if the upload or the project has it.
    picture_size: Callable[[str], tuple[int, int] | None] = lambda cell: None

    def marked(self, kind: str) -> Marked | None:
        """Return the first field of `spans`, or of `boxes`, if there is one."""
        return next((f.marked for f in self.fields if f.marked and f.marked.kind == kind), None)

    def is_named_field(self, name: str) -> bool:
        return name in self.choices.fields.values() or any(f.is_called(name) for f in self.fields)


#: Where no project says what is wanted.
ANY_LABEL = Wanted()
