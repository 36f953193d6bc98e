"""A caller's own names and values, as the numbers that the maths uses, for each kind of field."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assignment.errors import InputError, unknown_name
from assignment.field_task import FieldTask
from assignment.kinds.choice.task import ChoiceTask
from assignment.kinds.multi.model import MOST_TAGS, MultiTask
from assignment.kinds.preference.model import OUTCOMES, PreferenceTask
from assignment.kinds.rating.model import RatingTask
from assignment.metrics import METRIC_TYPES
from assignment.task import Task, score
from assignment.tree import Tree

Name = Hashable


class Options(NamedTuple):
    """As `Crowd` takes them."""

    labels: Iterable[Name] | Mapping[Any, Any] | None
    scale: tuple[float, float] | None
    metric: str
    target: Name
    settings: Mapping[str, float]


class Naming(ABC):
    #: What `score` measures.
    measure: str
    task: Any
    labels: list[Name]
    _numbers: dict[Name, int]

    @abstractmethod
    def __init__(self, values: Sequence[Any], options: Options) -> None: ...

    @abstractmethod
    def numeric(self, value: Any) -> Any: ...

    @abstractmethod
    def named(self, row: Any) -> Any:
        """The value in one row of a table."""

    def field(self, method: str = "auto") -> FieldTask:
        if method != "auto":
            raise InputError("This kind has one method, auto.")
        return self.task

    def table(self, values: Iterable[Any]) -> NDArray[Any]:
        return self.field().table(list(map(self.numeric, values)))

    def number(self, label: Name) -> int:
        if label not in self._numbers:
            names = [repr(name) for name in self.labels]
            raise unknown_name("label", label, [*names[:20], "…"] if len(names) > 20 else names)
        return self._numbers[label]

    def measures(self) -> list[str]:
        """Every metric that says something of its own here."""
        return [self.measure]

    def score(self, beliefs: Any, truth: Sequence[Any], metric: str | None) -> float | None:
        if metric not in (None, self.measure):
            raise unknown_name("metric", metric, [self.measure])
        return self.field().score(beliefs, self.table(truth)) if truth else None

    def distribution(self, beliefs: Any) -> dict[Name, float]:
        """Of the first question, likeliest first."""
        chances = zip(beliefs.label[0].tolist(), beliefs.probability[0].tolist(), strict=True)
        ranked = sorted(chances, key=lambda chance: (-round(chance[1], 11), chance[0]))
        return {self.labels[label]: probability for label, probability in ranked}

    def _tree(self, given: Iterable[Name], options: Options) -> Tree:
        labels = (
            sorted(set(given), key=_natural_order) if options.labels is None else options.labels
        )
        parents = labels if isinstance(labels, Mapping) else dict.fromkeys(labels)
        self._numbers, self.labels = numbered(parents), list(parents)
        parent = [-1 if above is None else self.number(above) for above in parents.values()]
        return Tree(parent, [str(name) for name in self.labels])


class OneLabel(Naming):
    def __init__(self, values: Sequence[Any], options: Options) -> None:
        tree = self._tree(values, options)
        target = None if options.target is None else self.number(options.target)
        self.task, self.measure = (
            Task(tree, options.metric, target, **options.settings),
            options.metric,
        )

    def field(self, method: str = "auto") -> ChoiceTask:
        return ChoiceTask(self.task, method)

    def numeric(self, value: Any) -> int:
        return self.number(value)

    def named(self, row: Any) -> Name:
        return self.labels[row]

    def measures(self) -> list[str]:
        """Those that need a target come last, which keeps them in their published order."""
        return [
            name
            for name, metric in sorted(METRIC_TYPES.items(), key=lambda item: item[1].needs_target)
            if not (metric.credits_ancestors and self.task.tree.is_flat)
            and not (metric.needs_target and self.task.target is None)
        ]

    def score(self, beliefs: Any, truth: Sequence[Any], metric: str | None) -> float | None:
        """A truth that is not among the labels counts as one that no result can match."""
        numbers = [self._numbers.get(name, len(self.labels)) for name in truth]
        return score(replace(self.task, metric=metric or self.measure), beliefs.result, numbers)


class Tags(Naming):
    """With a target, it scores that label's F-score. Without, the mean F-score of the sets."""

    measure = "fscore"

    def __init__(self, values: Sequence[Any], options: Options) -> None:
        self.task = MultiTask(self._tree((tag for each in values for tag in _tags(each)), options))
        self._target = None if options.target is None else self.number(options.target)
        self._f_alpha = options.settings.get("f_alpha", Task.f_alpha)

    def numeric(self, value: Any) -> list[int]:
        return sorted(set(map(self.number, _tags(value))))

    def named(self, row: Any) -> list[Name]:
        return [self.labels[number] for number in sorted(row[row >= 0])]

    def score(self, beliefs: Any, truth: Sequence[Any], metric: str | None) -> float | None:
        # A true label that nobody gave is not among the labels. It is a miss all the same.
        if self._target is None:
            found = ({*self.named(row)} for row in self.task.results(beliefs))
            return fmean(map(self._overlap, found, truth)) if truth else None
        truth = [[tag for tag in _tags(tags) if tag in self._numbers] for tags in truth]
        tables = self.task.results(beliefs), self.table(truth)
        found, real = (self.task.ticks(t)[:, [self._target]].toarray()[:, 0] for t in tables)
        return score(Task(Tree.flat(2), "fscore", 1, self._f_alpha), found, real)

    def _overlap(self, found: set[Name], truth: Any) -> float:
        """As `MultiTask.marks`, with labels outside the tree."""
        true = _tags(truth)
        listed = [tag for tag in true if tag in self._numbers]
        ours, theirs = self.task.ticks(self.table([found, listed])).toarray()
        size = ours.sum() + theirs.sum() + len(true) - len(listed)
        return 2 * (ours @ theirs) / size if size else 1.0


class Ratings(Naming):
    measure = "rmse"

    def __init__(self, values: Sequence[Any], options: Options) -> None:
        numbers = [_number(value) for value in values]
        low, high = options.scale or (min(numbers, default=0), max(numbers, default=1))
        is_whole = high - low >= 2 and all(number.is_integer() for number in numbers)
        # Ratings that are all the same say nothing of the scale.
        high += 0 if options.scale or high > low else 1
        self.task, self.labels, self._numbers = RatingTask(low, high, float(is_whole)), [], {}

    def numeric(self, value: Any) -> float:
        if not self.task.low <= (number := _number(value)) <= self.task.high:
            raise InputError(f"{number:g} is not from {self.task.low:g} to {self.task.high:g}.")
        return number

    def named(self, row: Any) -> float:
        return float(row)

    def score(self, beliefs: Any, truth: Sequence[Any], metric: str | None) -> float | None:
        """The truth may lie beyond the ratings that were given."""
        return self.task.score(beliefs, np.array(list(map(_number, truth)))) if truth else None

    def distribution(self, beliefs: Any) -> dict[Name, float]:
        raise InputError("A rating has no distribution over labels. See `standard_error`.")


class Preferences(Naming):
    measure = "accuracy"

    def __init__(self, values: Sequence[Any], options: Options) -> None:
        self.task, self.labels, self._numbers = PreferenceTask(), list(OUTCOMES), numbered(OUTCOMES)

    def numeric(self, value: Any) -> tuple[int, bool]:
        return self.number(value), False

    def named(self, row: Any) -> str:
        return OUTCOMES[row[0]]

    def distribution(self, beliefs: Any) -> dict[Name, float]:
        chances = zip(OUTCOMES, beliefs.probability[0].tolist(), strict=True)
        return dict(sorted(chances, key=lambda chance: -chance[1]))


NAMINGS: dict[str, type[Naming]] = {
    "choice": OneLabel,
    "multi": Tags,
    "rating": Ratings,
    "preference": Preferences,
}


def _tags(value: Any) -> list[Name]:
    tags = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    if len(tags) > MOST_TAGS:
        raise InputError(f"An answer has at most {MOST_TAGS} labels.")
    return tags


def _number(value: Any) -> float:
    try:
        if math.isfinite(number := float(value)):
            return number
    except (TypeError, ValueError):
        pass
    raise InputError(f"A rating is a number, not {value!r}.")


def numbered(names: Iterable[Name]) -> dict[Name, int]:
    return {name: number for number, name in enumerate(dict.fromkeys(names))}


def _natural_order(label: Name) -> tuple[str, str]:
    """Sorts 2 before 10. Ties then fall the same way however the rows are ordered."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(label).casefold()), repr(label)
