"""What every kind of field provides. One class serves the site, the commands and the library.

A value has three forms. It is *public* in the API, in files and in the library, where labels go
by name. It is *stored* in the database, as JSON in which labels go by id. It is *numeric* in the
maths, where labels go by number and many values make a table.

The site draws a kind with the templates in its package. `widget.html` holds the inputs that a
worker fills in. `result.html` and `chart.html` are optional, and show one question's result and
all of a field's. Files in the package's `static` folder are served under `kinds/NAME/`.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assignment.errors import InputError, unknown_name
from assignment.field_task import FieldTask
from assignment.kinds.field import Cell, Field, Name, Option
from assignment.kinds.schemas import Schema

Stored = Any
MOST_COUNTS = 30
#: How many labels a result's distribution lists at most.
LIKELIEST = 10


class Habit(NamedTuple):
    """One way in which a worker's answers lean."""

    title: str
    sentence: str
    #: A word or two for a list of workers, where the leaning is strong enough to mention.
    badge: str = ""


class Kind(ABC):
    """How one field's values are read, stored, scored and shown.

    A bad value is refused by raising `refusal(message)`, and a message that workers may see goes
    through `gettext`. The site passes Django's `ValidationError` and translation for these.
    """

    title: ClassVar[str]
    summary: ClassVar[str]
    #: Whether the requester gives it a list or a taxonomy, which is then `Field.labels`.
    has_labels: ClassVar[bool] = False
    #: Whether a value is a name, or a list of names, by which a file's column can be recognised.
    is_named: ClassVar[bool] = False
    #: Whether a value is a list of names, which a file's cell may part with `;`.
    is_list: ClassVar[bool] = False
    #: Whether its metric and method can be chosen.
    has_metric: ClassVar[bool] = False
    #: False for a kind whose values are only collected.
    is_inferred: ClassVar[bool] = True
    #: Whether results are numbers, and so can be sorted.
    is_ordered: ClassVar[bool] = False
    #: Whether the model learns `habits`, in place of which labels a worker confuses.
    has_habits: ClassVar[bool] = False
    #: Whether `check_against` needs to see the question.
    reads_question: ClassVar[bool] = False
    #: The kind's own settings, whose values are in `field.options`.
    options: ClassVar[Mapping[str, Option]] = {}

    def __init__(
        self,
        field: Field,
        refusal: Callable[[str], Exception] = InputError,
        gettext: Callable[[str], str] = str,
    ) -> None:
        self.field, self.refusal, self.gettext = field, refusal, gettext

    @classmethod
    def options_for(cls, values: Sequence[Any], given: Mapping[str, Any]) -> dict[str, Any]:
        """Return every option of a field that is known only by some public values.

        The library and the commands have no requester to ask. `given` is what the caller did set.
        """
        return {name: option.initial for name, option in cls.options.items()} | {**given}

    def option_faults(self) -> dict[str, str]:
        """Return what is wrong with options that do not go together, by the option's name."""
        return {}

    def columns(self) -> Mapping[str, bool]:
        """The columns that questions must have, and whether workers are to see each."""
        return {}

    @abstractmethod
    def task(self) -> FieldTask:
        """Return the field's maths."""

    def label_names(self) -> Sequence[Any]:
        """Return the names of the labels that the task knows by number. A scale has none."""
        return self.field.labels.public if self.has_labels else ()

    # Single values

    @classmethod
    def parse(cls, cell: str) -> Any:
        """Return the public value that a file's cell holds, or raise `InputError`."""
        return cell

    @classmethod
    def relabel(cls, public: Any, rename: Callable[[Any], Any]) -> Any:
        """Return a public value with each label's name passed through `rename`.

        Files use this to forgive a label's spelling.
        """
        return public

    @classmethod
    def labels_in(cls, values: Iterable[Any]) -> list[Name]:
        """Return the names of the labels that some public values use, in the order met."""
        found: dict[Name, None] = {}
        for public in values:
            cls.relabel(public, found.setdefault)
        return list(found)

    @abstractmethod
    def clean(self, public: Any) -> Stored:
        """Return the stored form of a public value, or refuse it."""

    def check_against(self, stored: Stored, question: Mapping[str, Cell]) -> None:  # noqa: B027
        """Refuse a value that this question cannot have, such as a mark outside its text."""

    def anchored(self, stored: Stored, question: Mapping[str, Cell]) -> Stored:
        """Return a checked value with anything that the model should know of what it points at."""
        return stored

    def read(self, text: str) -> Stored:
        """Return the stored form of a value that was typed, or refuse it."""
        try:
            public = self.parse(text)
        except InputError:
            public = text  # `clean` knows the field, and so can say more of what is wrong.
        return self.clean(public)

    def recheck(self, stored: Stored) -> None:  # noqa: B027
        """Refuse a value that a change to the field has made meaningless since it was cleaned."""

    def public(self, stored: Stored) -> Any:
        return stored

    def text(self, stored: Stored) -> str:
        """Return the value as people read it."""
        return str(self.public(stored))

    def typed(self, stored: Stored) -> str:
        """Return text that `parse` and `clean` read back, for a query string."""
        public = self.public(stored)
        return json.dumps(public) if isinstance(public, list | dict) else str(public)

    def numeric(self, stored: Stored) -> Any:
        """Return the value as `task().table` takes it, or None if the maths cannot use it."""
        return stored

    def label_ids(self, stored: Stored) -> Iterable[int]:
        """Return the labels that a value uses, which then cannot be deleted."""
        return ()

    def find_label(self, name: Any) -> int:
        """Return the id of the field's label of this name, or refuse the name."""
        try:
            return self.field.labels.find_id(name)
        except InputError as error:
            raise self.refusal(error.worded(self.gettext)) from None

    def check_labels(self, ids: Iterable[int]) -> None:
        if not all(pk in self.field.labels.number for pk in ids):
            raise self.refusal(self.gettext("That is not one of this project's labels."))

    # The widget, whose inputs hold a value as strings, called entries

    def entries(self, stored: Stored) -> list[str]:
        """Return the strings that the widget's inputs hold for this value."""
        return [self.typed(stored)]

    def from_entries(self, entries: list[str]) -> Stored:
        """Return the value that the inputs hold. There is at least one entry."""
        return self.read(entries[-1])

    def condition(self, wanted: Stored) -> dict[str, Any]:
        """`matches`, for the browser: the entries include `one_of_each` of some lists, or are a
        number that is `from` one bound and `below` another.
        """
        return {"one_of_each": [self.entries(wanted)]}

    # Sides, for a kind that shows two columns in either order

    def sides(self) -> tuple[str, str] | None:
        """The two columns whose content changes places in half of all showings."""
        return None

    def unswapped(self, stored: Stored) -> Stored:
        """What a value means, given that its worker saw the sides swapped."""
        return stored

    # Language models, which write a value as JSON

    def schema(self) -> Schema | None:
        """Return the JSON schema of a value in a model's reply, or None if no model can give one.

        By default a model writes the text that a worker would type.
        """
        return {"type": "string"}

    def wanted(self) -> str:
        """Return what a prompt says of how to write a value."""
        return self.summary

    def from_reply(self, given: Any, question: Mapping[str, Cell]) -> Stored:
        """Return the stored form of what a model wrote, or refuse it."""
        return self.read(given) if isinstance(given, str) else self.clean(given)

    def reconciled(self, first: Stored, second: Stored) -> Stored:
        """Return one value for two different ones, which a model gave in a comparison's two
        orders. The second has been turned back.
        """
        return first

    # Results

    @abstractmethod
    def result(self, row: Any) -> Stored:
        """Return the stored form of one row of a table."""

    def details(self, beliefs: Any, row: int) -> dict[str, Any]:
        """What is believed of one question beyond its result and confidence, in public form."""
        names = self.label_names()
        return {"distribution": likeliest(names, beliefs, row, LIKELIEST)} if names else {}

    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        """Return whether each row is or includes `wanted`. Filters and conditions use this."""
        task = self.task()
        return task.marks(table, task.table([self.numeric(wanted)] * len(table))) == 1

    def read_filter(self, text: str) -> Stored:
        """Return what `matches` is to look for, from what was typed into a filter."""
        return self.read(text)

    def filters(self) -> list[tuple[Stored, str]]:
        """Return the values that a list offers to filter by, with titles. Without, one is typed."""
        return []

    def habits(self, model: Any, worker: int) -> list[Habit]:
        """Return how a worker leans, by a fitted model that has compared their answers."""
        return []

    def counts(self, table: NDArray[Any]) -> list[tuple[Stored, int]]:
        """Return the commonest values, each with the number of rows that have it, for a chart."""
        if table.dtype == object:  # NumPy cannot sort the rows of a ragged table.
            codes = np.array([hash(row.tobytes()) for row in table], np.int64)
            _, first, counts = np.unique(codes, return_index=True, return_counts=True)
            rows = table[first]
        else:
            rows, counts = np.unique(table, axis=0, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:MOST_COUNTS]
        return [(self.result(rows[at]), int(counts[at])) for at in commonest]

    @property
    def audited_metric(self) -> str:
        """The name of the metric that the estimate and the audit are figures of."""
        return str(self.field.metric)

    @property
    def rightness(self) -> str:
        """What a result's confidence is the chance of, as in "the share of results that are…"."""
        return "right"

    # Scoring against a known truth, for the library and the commands

    @property
    def measure(self) -> str:
        """The name of the figure that `score` gives by default."""
        return "accuracy"

    def measures(self) -> list[str]:
        """Return the name of every figure that says something of its own here."""
        return [self.measure]

    def score(self, beliefs: Any, truth: Sequence[Any], measure: str) -> float | None:
        """Return how good the results are, given each question's true value in public form."""
        if measure != self.measure:
            raise unknown_name("metric", measure, [self.measure])
        task = self.task()
        return task.score(beliefs, task.table([self.numeric(self.clean(each)) for each in truth]))

    # Downloads

    def result_columns(self) -> Mapping[str, Callable[[Any, NDArray[Any]], list[Any]]]:
        """Return the columns that go beside a result, as functions of the beliefs and results."""
        return {}

    def distribution(self, beliefs: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Return, for each question, some places in `label_names` (n, w), their probabilities
        (n, w), and the probability of each other label (n,).
        """
        others = max(len(self.label_names()) - beliefs.label.shape[1], 1)
        return beliefs.label, beliefs.probability, beliefs.unlisted / others


def likeliest(names: Sequence[Name], beliefs: Any, row: int, most: int) -> list[dict[str, Any]]:
    chances = zip(beliefs.probability[row].tolist(), beliefs.label[row].tolist(), strict=True)
    ranked = sorted(chances, key=lambda chance: (-round(chance[0], 11), chance[1]))[:most]
    return [{"label": names[label], "probability": p} for p, label in ranked if p]
