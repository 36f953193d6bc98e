"""From a model's beliefs about one field to what the requester is told."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from assignment import Answers, Beliefs, Fit, tables
from assignment.arrays import Arrays, prefixed, unprefixed
from assignment.content.verdicts import NOBODY, REQUESTER
from assignment.kinds.kind import Stored
from assignment.quality.review import dissent
from crowdplatform.projects.models import Field

#: The arrays that are small enough to filter a whole project by.
COLUMNS = ("result", "confidence", "decider", "is_disputed", "dissent")


@dataclass(frozen=True, eq=False)
class Reported:
    """One field's results for some questions, with where each came from."""

    field: Field
    beliefs: Beliefs
    result: NDArray  # a table of the field's values, with a blank row where there is none
    confidence: NDArray  # (n,)
    decider: NDArray  # (n,) a place in `assignment.content.DECIDERS`
    is_disputed: NDArray  # (n,) content disagrees with the crowd
    dissent: NDArray  # (n,) the share of people's answers that contradict the result

    def __len__(self) -> int:
        return len(self.decider)

    @property
    def has_result(self) -> NDArray:
        return self.decider != NOBODY

    def meets(self, wanted: Stored) -> NDArray:
        """Whether each result meets a later field's condition."""
        return self.has_result & self.field.type.matches(self.result, wanted)

    def stored(self, row: int) -> Stored | None:
        return None if self.decider[row] == NOBODY else self.field.type.result(self.result[row])

    def public(self, row: int) -> Any:
        """Return one result as the API and the files give it, or None if there is none."""
        return None if (stored := self.stored(row)) is None else self.field.type.public(stored)

    def details(self, row: int) -> dict[str, Any]:
        return {} if self.decider[row] == NOBODY else self.field.type.details(self.beliefs, row)

    def select(self, rows: NDArray | slice) -> Self:
        columns = (getattr(self, name)[rows] for name in COLUMNS)
        return type(self)(self.field, self.beliefs.select(rows), *columns)

    def overwrite(self, rows: NDArray, newer: Self) -> None:
        self.beliefs.overwrite(rows, newer.beliefs)
        for name in COLUMNS:
            getattr(self, name)[rows] = getattr(newer, name)

    def to_arrays(self) -> tuple[Arrays, Arrays]:
        """Return the `COLUMNS` and the beliefs, as two sets of arrays to store."""
        columns = {name: getattr(self, name) for name in COLUMNS}
        return tables.flattened(columns), prefixed("beliefs", self.beliefs.to_arrays())

    @classmethod
    def from_arrays(cls, field: Field, arrays: Arrays) -> Self:
        beliefs = field.task.beliefs.from_arrays(unprefixed("beliefs", arrays))
        columns = tables.unflattened({k: v for k, v in arrays.items() if "." not in k})
        return cls(field, beliefs, *(columns[name] for name in COLUMNS))


def reported(
    field: Field,
    fit: Fit,
    beliefs: Beliefs,
    answers: Answers,
    uses_content: bool,
) -> Reported:
    """Return what the requester is told of these beliefs.

    A prior from predictions alone decides nothing.
    """
    task, answers = field.task, answers if uses_content else answers.replace(prior=None)
    decider = task.decided_by(beliefs, answers).astype(np.int8)
    confidence = np.where(decider == REQUESTER, 1.0, beliefs.confidence)
    results = beliefs.result
    against = dissent(task, results, answers).astype(np.float32)
    is_disputed = fit.disputed(answers)
    whole = Reported(field, beliefs, results, confidence, decider, is_disputed, against)
    return without(whole, decider == NOBODY)


def where_asked(own: Reported, earlier: Mapping[str, Reported]) -> Reported:
    """Return a conditional field's results, kept only where the earlier field's meets its
    condition.
    """
    if not (condition := own.field.shown_if):
        return own
    is_met = earlier[condition["field"]].meets(condition["value"])
    return without(own, ~is_met)


def without(whole: Reported, dropped: NDArray) -> Reported:
    """Return the same results, but none for the rows that `dropped` marks."""
    result = whole.result.copy()
    tables.clear(result, dropped)
    confidence, decider = whole.confidence * ~dropped, np.where(dropped, NOBODY, whole.decider)
    return replace(whole, result=result, confidence=confidence, decider=decider)
