"""Choosing HITs where an answer has several fields: a question is worth the sum of their gains."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints, prefixed, unprefixed
from assignment.boards.board import Board
from assignment.boards.choosing import SHORTLIST, Choosing
from assignment.errors import InputError
from assignment.field_task import FieldTask
from assignment.fitting import Fit, fit
from assignment.kinds.choice.task import TALLY, tallied
from assignment.policies import POLICIES, check
from assignment.policies.policy import Visit


class FittedField(NamedTuple):
    fit: Fit
    answers: Answers  # those that have a value for this field
    weight: float = 1.0
    is_optional: bool = False  # whether a new answer may have no value for it


class _Part(NamedTuple):
    board: Board
    weight: float
    share: float  # of all answers, how many have a value for it; NaN if every new one will


def check_form(tasks: Sequence[FieldTask], policy: str, n_questions: int = 0) -> None:
    """Refuse a method that cannot serve its field, or a policy that cannot serve the form."""
    if not tasks and not (POLICIES[policy].weighs_fields or POLICIES[policy].is_blind):
        raise InputError(
            f"The policy {policy!r} cannot be used: it needs a first field of one label."
        )
    for place, task in enumerate(tasks):
        check(task, "auto" if place else policy, n_questions=n_questions)


class FormBoard(Choosing):
    """A board for each field that the policy looks at, all of the same questions."""

    def __init__(self, tally: Board, parts: dict[str, _Part], is_final: bool) -> None:
        self._tally, self._parts = tally, parts
        #: Whether it leaves out questions that follow from others. Then none may be added to it.
        self.is_final = is_final
        self.questions, self.count = tally.questions, tally.count
        self._weigh()

    @classmethod
    def prepare(
        cls,
        fields: Mapping[str, FittedField],
        answered: Answers,
        policy: str,
        *,
        open: Bools,
        count: Ints,
        r_min: int,
        size: int = SHORTLIST,
    ) -> Self:
        """Return a board as `Board.prepare` does. `answered` is every answer, of any value."""
        keys = [key for key, field in fields.items() if field.weight > 0]
        if not POLICIES[policy].weighs_fields:
            keys = [] if POLICIES[policy].is_blind else list(fields)[:1]

        def board(field: FittedField, policy: str, open: Bools, count: Ints, size: int) -> Board:
            return Board.prepare(
                field.fit, field.answers, policy, open=open, count=count, r_min=r_min, size=size
            )

        follows = np.zeros_like(open)
        if keys:
            follows = np.all(
                [POLICIES[policy].passes_over(fields[key].fit) for key in keys], axis=0
            )
            open = open & ~(follows & (count >= r_min))
        if keys and open.sum() > size:  # Each field picks an equal share of the shortlist.
            picked, places = np.zeros_like(open), max(size // len(keys), 1)
            for key in keys:
                picked[board(fields[key], policy, open & ~picked, count, places).questions] = True
            open = picked
        parts = {}
        for key in keys:
            _, answers, weight, is_optional = field = fields[key]
            share = (len(answers) + 1) / (len(answered) + 1) if is_optional else np.nan
            parts[key] = _Part(board(field, policy, open, answers.count, size), weight, share)

        plain = tallied(answered)
        blind = policy if POLICIES[policy].is_blind else "uniform"
        tally = board(FittedField(fit(TALLY, plain), plain), blind, open, count, size)
        return cls(tally, parts, bool(follows.any()))

    def add(
        self,
        question: ArrayLike,
        worker: ArrayLike,
        values: Mapping[str, Sequence[Any]],
        confidence: ArrayLike,
    ) -> None:
        """Fold in new answers. Each field has a value for each of them, or None."""
        columns = np.asarray(question), np.asarray(worker), np.asarray(confidence, float)
        self._tally.add(columns[0], columns[1], np.zeros(len(columns[0]), np.intp), columns[2])
        for key, part in self._parts.items():
            rows = [row for row, value in enumerate(values[key]) if value is not None]
            question, worker, confidence = (column[rows] for column in columns)
            table = part.board.fit.field.table([values[key][row] for row in rows])
            part.board.add(question, worker, table, confidence)
        self._weigh()

    def answered_by(self, worker: int) -> Bools:
        return self._tally.answered_by(worker)

    @property
    def candidates(self) -> int | None:
        limits = (part.board.candidates for part in self._parts.values())
        return min((limit for limit in limits if limit is not None), default=None)

    @property
    def comparisons(self) -> float:
        return max((part.board.comparisons for part in self._parts.values()), default=0)

    def scores(self, visit: Visit) -> Floats:
        if not self._parts:
            return self._tally.scores(visit)
        parts = self._parts.values()
        return np.sum([self._weight(p, visit.rows) * p.board.scores(visit) for p in parts], axis=0)

    def explored(self, rows: Ints, held: Ints, k: int, rng: np.random.Generator) -> Ints:
        """The first field alone decides what is explored."""
        first = next((part.board for part in self._parts.values()), self._tally)
        return first.explored(rows, held, k, rng)

    def to_arrays(self) -> Arrays:
        arrays = {"keys": np.array(list(self._parts), str), "is_final": np.array(self.is_final)}
        arrays |= prefixed("tally", self._tally.to_arrays())
        for number, part in enumerate(self._parts.values()):
            own = part.board.to_arrays() | {"weight": np.array([part.weight, part.share])}
            arrays |= prefixed(str(number), own)
        return arrays

    @classmethod
    def from_arrays(cls, tasks: Mapping[str, FieldTask], arrays: Arrays) -> Self:
        parts = {}
        for number, key in enumerate(arrays["keys"].tolist()):
            own = unprefixed(str(number), arrays)
            parts[key] = _Part(Board.from_arrays(tasks[key], own), *own["weight"].tolist())
        tally = Board.from_arrays(TALLY, unprefixed("tally", arrays))
        return cls(tally, parts, bool(arrays["is_final"]))

    def _weigh(self) -> None:
        parts = self._parts.values()
        weighted = [self._weight(part, slice(None)) * part.board.priority for part in parts]
        self.priority = np.sum(weighted, axis=0) if weighted else self._tally.priority

    def _weight(self, part: _Part, rows: Ints | slice) -> Floats:
        """Return the field's weight, times the chance that an answer has a value for it.

        Otherwise a question to which an optional field does not apply would never look done.
        """
        if np.isnan(part.share):
            return np.asarray(part.weight)
        count = self.count[rows]
        filled = np.minimum(part.board.count[rows] / np.maximum(count, 1), 1)
        return part.weight * np.where(count > 0, filled, part.share)
