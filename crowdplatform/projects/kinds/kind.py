"""What every kind of field provides.

A value has three forms. It is *public* in the API and in files, where labels go by name. It is
*stored* in the database, as JSON in which labels go by id. It is *numeric* in `assignment`, where
labels go by number and many values make a table.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from django import forms
from numpy.typing import NDArray

from assignment.field_task import FieldTask

if TYPE_CHECKING:
    from crowdplatform.projects.models import Field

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
    """One field's behaviour: see `Field.type`. Methods refuse with `ValidationError`."""

    title: ClassVar[str]
    summary: ClassVar[str]
    #: Whether the requester gives it a list or a taxonomy, which is then `Field.labels`.
    has_labels: ClassVar[bool] = False
    #: Whether a value is a list, which a file's cell may part with `;`.
    is_list: ClassVar[bool] = False
    #: Whether its metric and method can be chosen.
    has_metric: ClassVar[bool] = False
    #: False for a kind whose values are only collected.
    is_inferred: ClassVar[bool] = True
    #: Whether results are numbers, and so can be sorted.
    is_ordered: ClassVar[bool] = False
    #: Whether the model learns `habits`, in place of which labels a worker confuses.
    has_habits: ClassVar[bool] = False
    #: The kind's own settings, which the project form and the API offer and check with these.
    option_fields: ClassVar[Mapping[str, forms.Field]] = {}
    #: The options that say what a stored value means, and so cannot change once there is one.
    fixed_options: ClassVar[set[str]] = set()
    #: The options that workers are not told.
    private_options: ClassVar[set[str]] = set()

    def __init__(self, field: "Field") -> None:
        self.field = field

    def check(self) -> None:  # noqa: B027
        """Refuse options that do not go together."""

    def columns(self) -> Mapping[str, bool]:
        """The columns that questions must have, and whether workers are to see each."""
        return {}

    @abstractmethod
    def task(self) -> FieldTask: ...

    def label_names(self) -> Sequence[str]:
        """In public form, the labels that the task knows by number. A scale has none."""
        return ()

    # Single values

    @abstractmethod
    def clean(self, public: Any) -> Stored:
        """From a value in the API, or the text of a cell in a file."""

    def recheck(self, stored: Stored) -> None:  # noqa: B027
        """Refuse a value that a change to the field has made meaningless since it was cleaned."""

    def public(self, stored: Stored) -> Any:
        return stored

    def text(self, stored: Stored) -> str:
        """As people read it."""
        return str(self.public(stored))

    def typed(self, stored: Stored) -> str:
        """Text that `clean` reads back, for a query string."""
        return str(self.public(stored))

    def numeric(self, stored: Stored) -> Any:
        """None for a value that the maths cannot use."""
        return stored

    def label_ids(self, stored: Stored) -> Iterable[int]:
        return ()

    # Form controls: see `work.controls`

    def entries(self, stored: Stored) -> list[str]:
        """The strings that the control's inputs hold for this value."""
        return [str(self.public(stored))]

    def from_entries(self, entries: list[str]) -> Stored:
        """The inverse of `entries`, given at least one."""
        return self.clean(entries[-1])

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

    # Results

    @abstractmethod
    def result(self, row: Any) -> Stored:
        """From one row of a table."""

    def details(self, beliefs: Any, row: int) -> dict[str, Any]:
        """What is believed of one question beyond its result and confidence, in public form."""
        names = self.label_names()
        return {"distribution": likeliest(names, beliefs, row, LIKELIEST)} if names else {}

    @abstractmethod
    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        """For each row, whether it is or includes `wanted`. Filters and conditions use this."""

    def filters(self) -> list[tuple[Stored, str]]:
        """The values that a list offers to filter by, with titles. With none, one is typed."""
        return []

    def habits(self, model: Any, worker: int) -> list[Habit]:
        """From the field's fitted model, for a worker whose answers it has compared."""
        return []

    def counts(self, table: NDArray[Any]) -> list[tuple[Stored, int]]:
        """For a chart of the results: the commonest values, each with how many have it."""
        rows, counts = np.unique(table, axis=0, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:MOST_COUNTS]
        return [(self.result(rows[at]), int(counts[at])) for at in commonest]

    @property
    def rightness(self) -> str:
        """What a result's confidence is the chance of, as in "the share of results that are…"."""
        return "right"

    # Downloads

    def result_columns(self) -> Mapping[str, Callable[[Any, NDArray[Any]], list[Any]]]:
        """What goes beside a result and its confidence, each from the beliefs and the results."""
        return {}

    def distribution(self, beliefs: Any) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """For each question: some places in `label_names` (n, w), their probabilities
        (n, w), and the probability of each other label (n,).
        """
        others = max(len(self.label_names()) - beliefs.label.shape[1], 1)
        return beliefs.label, beliefs.probability, beliefs.unlisted / others


def likeliest(names: Sequence[str], beliefs: Any, row: int, most: int) -> list[dict[str, Any]]:
    chances = zip(beliefs.probability[row].tolist(), beliefs.label[row].tolist(), strict=True)
    ranked = sorted(chances, key=lambda chance: (-round(chance[0], 11), chance[1]))[:most]
    return [{"label": names[label], "probability": p} for p, label in ranked if p]
