"""Every figure of agreement for one field."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from assignment.agreement import kappa
from assignment.agreement.alpha import Alpha, Squares, pairable
from assignment.agreement.confused import Confused, confused
from assignment.agreement.levels import Level
from assignment.answers import Answers
from assignment.arrays import places_in_groups

MOST_LABELS, MOST_CONFUSED = 200, 10

#: From some answers: the level that suits the field, and then any others that are in use.
Levels = Callable[[Answers], list[Level]]


class OfLabel(NamedTuple):
    label: int
    answers: int
    #: On whether this label is given or not.
    alpha: float | None


@dataclass(frozen=True)
class Agreement:
    level: str
    overall: Alpha
    #: Of the questions that have two or more answers by people.
    questions: int
    answers: int
    #: Adaptive asking gives disputed questions more answers, and so more weight in `overall`.
    #: This is over each question's first `answers_each`, or None where none has more than that.
    balanced: Alpha | None
    answers_each: int
    other_levels: dict[str, float | None]
    pairs: list[kappa.Pair]
    labels: list[OfLabel] = field(default_factory=list)
    confused: list[Confused] = field(default_factory=list)


def measure(answers: Answers, levels: Levels) -> Agreement:
    """Return every figure of agreement. `answers` are in the order in which they were given."""
    paired = pairable(answers)
    level, *others = levels(paired)
    squares = Squares(paired.question, level.points)
    fewest = int(squares.size.min()) if len(paired) else 0
    first = paired.take(places_in_groups(paired.question) < fewest)
    balanced = Squares(first.question, levels(first)[0].points)
    has_labels = level.has_labels and len(paired) > 0
    return Agreement(
        level=level.name,
        overall=squares.with_interval(),
        questions=len(squares.size),
        answers=len(paired),
        balanced=balanced.with_interval() if len(first) < len(paired) else None,
        answers_each=fewest,
        other_levels={other.name: Squares(paired.question, other.points).alpha for other in others},
        pairs=kappa.pairs(paired, level.points),
        labels=_by_label(squares) if has_labels else [],
        confused=confused(paired.question, level.points, MOST_CONFUSED) if has_labels else [],
    )


def _by_label(squares: Squares) -> list[OfLabel]:
    """Return each label's own alpha, with the most given label first."""
    given, alphas = squares.sums.sum(axis=0), squares.by_dimension()
    return [
        OfLabel(label, int(given[label]), None if np.isnan(alphas[label]) else float(alphas[label]))
        for label in np.argsort(-given, kind="stable")[:MOST_LABELS].tolist()
        if given[label]
    ]
