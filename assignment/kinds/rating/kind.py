"""A number on a scale."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignment.errors import InputError
from assignment.kinds.field import Option
from assignment.kinds.kind import Habit, Kind, Stored
from assignment.kinds.rating.model import RatingTask
from assignment.kinds.schemas import Schema

_LARGEST = 1e12
_MOST_BUTTONS = 11
#: What gets a badge: an offset, as a share of the scale, and a worker's own scale this far from 1.
_MARKED_OFFSET, _MARKED_SCALE = 0.08, 0.25


class Rating(Kind):
    """A value is stored as a number."""

    title = "Rating"
    summary = "The worker gives a number on a scale."
    is_ordered = has_habits = True
    measure = "rmse"
    options = {
        "min": Option("Lowest", "number", 1, least=-_LARGEST, most=_LARGEST, is_fixed=True),
        "max": Option("Highest", "number", 5, least=-_LARGEST, most=_LARGEST, is_fixed=True),
        "step": Option(
            "Step",
            "number",
            is_required=False,
            help="Between the choices that workers get.",
            least=1e-9,
        ),
        "min_text": Option("The lowest means", "text", is_required=False, most=60),
        "max_text": Option("The highest means", "text", is_required=False, most=60),
    }

    @classmethod
    def options_for(cls, values: Sequence[Any], given: Mapping[str, Any]) -> dict[str, Any]:
        """By default the scale is that of the values, and has steps if they are all whole."""
        numbers = list(map(cls.parse, values))
        low = given.get("min", min(numbers, default=0))
        high = given.get("max", max(numbers, default=1))
        is_whole = high - low >= 2 and all(number.is_integer() for number in numbers)
        if "max" not in given and high == low:  # Equal ratings say nothing of the scale.
            high += 1
        found = {"min": low, "max": high, "step": 1 if is_whole else (high - low) / 100}
        return super().options_for(values, found | {**given})

    @property
    def low(self) -> float:
        return self.field.options["min"]

    @property
    def high(self) -> float:
        return self.field.options["max"]

    @property
    def step(self) -> float:
        """By default 1 on a scale of three or more whole numbers, and else a hundredth of it."""
        span = self.high - self.low
        is_whole = span >= 2 and self.low % 1 == self.high % 1 == 0
        return self.field.options["step"] or (1 if is_whole else span / 100)

    @property
    def ends(self) -> list[str]:
        return self.entries(self.low) + self.entries(self.high)

    @property
    def points(self) -> list[str]:
        """The entry of each choice on a scale that is short enough for buttons; else none."""
        steps = math.ceil((self.high - self.low) / self.step - 1e-9)
        if steps >= _MOST_BUTTONS:
            return []
        between = (round(self.low + n * self.step, 10) + 0.0 for n in range(1, steps))
        return [self.entries(point)[0] for point in (self.low, *between, self.high)]

    @property
    def rightness(self) -> str:
        return f"within {self.task().tolerance:g} of the true rating"

    def option_faults(self) -> dict[str, str]:
        if self.low >= self.high:
            return {"max": "The highest rating must be above the lowest."}
        if self.step > self.high - self.low:
            return {"step": "The step cannot be longer than the scale."}
        return {}

    def task(self) -> RatingTask:
        return RatingTask(self.low, self.high, self.step)

    @classmethod
    def parse(cls, cell: Any) -> float:
        with suppress(TypeError, ValueError, OverflowError):
            if not isinstance(cell, bool) and math.isfinite(number := float(cell)):
                return number
        raise InputError(f"A rating is a number, not “{str(cell)[:80]}”.")

    def clean(self, public: Any) -> float:
        try:
            number = self.parse(public)
        except InputError:
            raise self._refusal() from None
        self.recheck(number)
        return int(number) if number.is_integer() else number

    def recheck(self, stored: Stored) -> None:
        if not self.low <= stored <= self.high:
            raise self._refusal()

    def text(self, stored: Stored) -> str:
        """To a hundredth of the step, since a result can lie between two choices."""
        digits = max(2 - int(np.floor(np.log10(self.step))), 0)
        return np.format_float_positional(stored, digits, trim="-")

    def entries(self, stored: Stored) -> list[str]:
        return [np.format_float_positional(float(stored), trim="-")]

    def condition(self, wanted: Stored) -> dict[str, Any]:
        return {"from": wanted - self.step / 2, "below": wanted + self.step / 2}

    def schema(self) -> Schema:
        if self.points:
            return {"type": "number", "enum": list(map(self.clean, self.points))}
        return {"type": "number", "minimum": self.low, "maximum": self.high}

    def wanted(self) -> str:
        meanings = self.field.options["min_text"], self.field.options["max_text"]
        low, high = (
            f"{end} ({meaning})" if meaning else end
            for end, meaning in zip(self.ends, meanings, strict=True)
        )
        return f"A number from {low} to {high}, in steps of {self.step:g}."

    def reconciled(self, first: Stored, second: Stored) -> float:
        return self.clean((first + second) / 2)

    def result(self, row: Any) -> float:
        return float(row)

    def details(self, beliefs: Any, row: int) -> dict[str, Any]:
        return {"standard_error": float(beliefs.error[row])}

    def matches(self, table: NDArray[Any], wanted: Stored) -> NDArray[Any]:
        """The results that round to it."""
        return (wanted - self.step / 2 <= table) & (table < wanted + self.step / 2)

    def filters(self) -> list[tuple[Stored, str]]:
        return [(self.clean(point), f"About {point}") for point in self.points]

    def habits(self, model: Any, worker: int) -> list[Habit]:
        offset, scale, span = model.offset[worker], model.scale[worker], self.high - self.low
        side, level = ("above", "Rates high") if offset > 0 else ("below", "Rates low")
        spread = "Exaggerates differences" if scale > 1 else "Flattens differences"
        noise = self.text(span * np.sqrt(model.noise[worker]))
        return [
            Habit(
                "Offset",
                f"They rate an average question {self.text(span * abs(offset))} {side} its result.",
                level if abs(offset) >= _MARKED_OFFSET else "",
            ),
            Habit(
                "Scale",
                f"Where two results differ by 1, their ratings differ by {scale:z.1f}.",
                spread if abs(scale - 1) >= _MARKED_SCALE else "",
            ),
            Habit("Noise", f"Beyond that, a rating of theirs is typically off by {noise}."),
        ]

    def counts(self, table: NDArray[Any]) -> list[tuple[Stored, int]]:
        """By the nearest of at most eleven points on the scale, lowest first."""
        points = np.linspace(
            self.low, self.high, min(round((self.high - self.low) / self.step), 10) + 1
        )
        nearest = np.searchsorted((points[1:] + points[:-1]) / 2, table, side="right")
        return list(
            zip(points.tolist(), np.bincount(nearest, minlength=len(points)).tolist(), strict=True)
        )

    def score(self, beliefs: Any, truth: Sequence[Any], measure: str) -> float | None:
        """The truth may lie beyond the ratings that were given."""
        return self.task().score(beliefs, np.array(list(map(self.parse, truth))))

    def result_columns(self) -> Mapping[str, Callable[[Any, NDArray[Any]], list[Any]]]:
        return {
            "standard_error": lambda beliefs, _results: (
                beliefs.error.astype(float).round(6).tolist()
            )
        }

    def _refusal(self) -> Exception:
        ends = {"low": self.text(self.low), "high": self.text(self.high)}
        return self.refusal(self.gettext("Give a number from %(low)s to %(high)s.") % ends)
