"""The geometry of the charts, in percent of the plot, so that they fit any width as plain SVG."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import NamedTuple, Self

from assignment.kinds.preference.leaderboard import Entry
from crowdplatform.console.parts.figures import compact, percent

MOST_COLUMNS = 16
MOST_POINTS = 200


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float

    @classmethod
    def around(cls, low: float, high: float, finest: float) -> Self:
        """Return an axis with round ends, and about five steps of 1, 2 or 5 times a power of
        ten.
        """
        rough = max((high - low) / 5, finest)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * size for size in (1, 2, 5, 10) if power * size >= rough * (1 - 1e-9))
        last = max(math.ceil(high / step - 1e-9), 1)
        first = min(math.floor(low / step + 1e-9), last - 1)
        return cls(first * step, last * step, step)

    def across(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2)

    def down(self, value: float) -> float:
        return round(100 - self.across(value), 2)

    @property
    def ticks(self) -> list[float]:
        steps = round((self.high - self.low) / self.step)
        return [self.low + index * self.step for index in range(steps + 1)]


class Tick(NamedTuple):
    at: float
    text: str


def _ticks(
    axis: Axis, place: Callable[[float], float], write: Callable[[float], str]
) -> list[Tick]:
    return [Tick(place(value), write(value)) for value in axis.ticks]


class Bar(NamedTuple):
    label: str
    value: float
    text: str
    url: str = ""
    #: Stands for all that has no bar of its own.
    is_rest: bool = False


Bars = list[tuple[Bar, float]]


def bars(rows: Iterable[Bar], full: float | None = None) -> Bars:
    """Return each bar with its length. The longest fills the row, unless `full` says what would."""
    rows = list(rows)
    longest = full or max((bar.value for bar in rows), default=0) or 1
    return [(bar, round(100 * bar.value / longest, 2)) for bar in rows]


class Column(NamedTuple):
    label: str
    size: int
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Histogram:
    columns: list[Column]
    x_ticks: list[Tick]
    y_ticks: list[Tick]

    @classmethod
    def of(cls, counts: Sequence[int]) -> Self:
        """Return the histogram in which `counts[n]` things have the value n.

        A long tail shares a column.
        """
        labels = [str(value) for value in range(min(len(counts), MOST_COLUMNS))]
        if len(counts) > MOST_COLUMNS:
            counts = [*counts[: MOST_COLUMNS - 1], sum(counts[MOST_COLUMNS - 1 :])]
            labels[-1] += "+"
        return cls.labelled(labels, counts, every=3 if len(counts) > 12 else 1)

    @classmethod
    def labelled(cls, labels: Sequence[str], counts: Sequence[int], every: int = 1) -> Self:
        y = Axis.around(0, max(counts), finest=1)
        slot = 100 / len(counts)
        width = round(min(slot * 0.75, 12), 2)
        middles = [round(slot * (index + 0.5), 2) for index in range(len(counts))]
        columns = [
            Column(
                label, count, round(middle - width / 2, 2), y.down(count), width, y.across(count)
            )
            for label, count, middle in zip(labels, counts, middles, strict=True)
        ]
        x_ticks = list(map(Tick, middles, labels))
        return cls(columns, x_ticks[::every], _ticks(y, y.down, compact))


@dataclass(frozen=True)
class Curve:
    """A chart of quality against spend, with the audit's interval at the latest point."""

    #: The stretches over which only spending made a difference.
    lines: list[list[tuple[float, float]]]
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    #: The places of the interval's low end, its value and its high end.
    interval: list[float]

    @property
    def points(self) -> list[tuple[float, float]]:
        return list(chain(*self.lines))

    @property
    def steps(self) -> list[tuple[float, ...]]:
        """The ends of the gaps between the lines, as (x1, y1, x2, y2)."""
        return [(*before[-1], *after[0]) for before, after in pairwise(self.lines)]

    @classmethod
    def of(cls, *lines: Sequence[tuple[float, float]], interval: Sequence[float] = ()) -> Self:
        every = math.ceil(sum(map(len, lines)) / MOST_POINTS)
        thinned = [line[::-every][::-1] for line in lines]  # Keeps the latest.
        points = list(chain(*thinned))
        qualities = [quality for _, quality in points] + list(interval)
        x = Axis.around(0, max(spent for spent, _ in points), finest=0.0001)
        y = Axis.around(min(qualities), 1, finest=0.02)
        return cls(
            [[(x.across(spent), y.down(quality)) for spent, quality in line] for line in thinned],
            _ticks(x, x.across, compact),
            _ticks(y, y.down, _share),
            [y.down(value) for value in interval],
        )


@dataclass(frozen=True)
class Curves:
    """Quality against answers, with a line for each arm of a comparison."""

    lines: list[list[tuple[float, float]]]
    x_ticks: list[Tick]
    y_ticks: list[Tick]

    @classmethod
    def of(cls, curves: Sequence[Sequence[tuple[int, float]]]) -> Self:
        answers, qualities = zip(*(point for curve in curves for point in curve), strict=True)
        x = Axis.around(0, max(answers), finest=1)
        y = Axis.around(min(qualities), max(qualities), finest=0.01)
        lines = [[(x.across(n), y.down(quality)) for n, quality in curve] for curve in curves]
        return cls(lines, _ticks(x, x.across, compact), _ticks(y, y.down, _share))


@dataclass(frozen=True)
class Scale:
    """The audit's interval on a line, with its value and the model's own estimate."""

    start: float
    width: float
    value: float | None
    estimate: float | None
    ticks: list[Tick]

    @classmethod
    def of(cls, low: float, high: float, value: float | None, estimate: float | None) -> Self:
        x = Axis.around(max(min(low, low if estimate is None else estimate) - 0.02, 0), 1, 0.02)
        return cls(
            start=x.across(low),
            width=round(x.across(high) - x.across(low), 2),
            value=None if value is None else x.across(value),
            estimate=None if estimate is None else x.across(estimate),
            ticks=_ticks(x, x.across, _share),
        )


class Span(NamedTuple):
    """An interval and the value in it, as places on an axis."""

    start: float
    value: float
    end: float


class Place(NamedTuple):
    entry: Entry
    span: Span
    #: The best and the worst rank that the intervals leave open.
    best: int
    worst: int


@dataclass(frozen=True)
class Intervals:
    """A leaderboard's scores, on one axis."""

    places: list[Place]
    ticks: list[Tick]
    #: Where the average system is.
    zero: float

    @classmethod
    def of(cls, entries: Sequence[Entry], most: int | None = None) -> Self:
        """Return the chart of the first `most` entries, which are given best first."""
        drawn = entries[:most]
        lowest, highest = min(each.low for each in drawn), max(each.high for each in drawn)
        x = Axis.around(min(lowest, 0), highest, finest=0.01)
        places = [
            Place(
                entry,
                Span(*map(x.across, (entry.low, entry.score, entry.high))),
                best=1 + sum(other.low > entry.high for other in entries),
                worst=sum(other.high >= entry.low for other in entries),
            )
            for entry in drawn
        ]
        return cls(places, _ticks(x, x.across, _signed), x.across(0))


def _signed(value: float) -> str:
    return f"{round(value, 6):zg}".replace("-", "−")


def _share(value: float) -> str:
    return percent(round(value, 6))
