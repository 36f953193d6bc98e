"""What is held, and what may still be bought. Exact under the lock, and a hint outside it."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from crowdplatform.projects import selectors
from crowdplatform.projects.models import Hit, Participation, Project, Question

_PUNCTUATION = str.maketrans("[,]", "   ")


class Lot(NamedTuple):
    """The answers in flight of one price and kind, from HITs that are open and within their
    time.
    """

    price: Decimal
    #: Whether they will count towards r_min and r_max.
    is_counted: bool
    #: A question's number for each answer.
    numbers: NDArray

    @classmethod
    def parse(cls, price: Decimal, kind: str, left_out: bool, released: str, asked: str) -> Self:
        numbers = np.fromstring(asked.translate(_PUNCTUATION).strip(), int, sep=" ")
        if freed := json.loads(released):
            numbers = numbers[~np.isin(numbers, freed)]
        return cls(price, kind == Hit.Kind.WORK and not left_out, numbers)


@dataclass(frozen=True)
class Ledger:
    project: Project
    lots: list[Lot]
    #: Set aside for a panel's participants who have yet to finish.
    held_rewards: Decimal = Decimal(0)

    @classmethod
    def read(cls, project: Project, now: datetime, without: Hit | None = None) -> Self:
        rows = selectors.holds(project.pk, now, without.pk if without else 0)
        lots = [Lot.parse(*row) for row in rows]
        if not project.has_rewards:
            return cls(project, lots)
        at_work = Participation.objects.filter(invitation__project=project).holding(now)
        return cls(project, lots, at_work.rewards())

    def plus(self, lot: Lot) -> Self:
        return replace(self, lots=[*self.lots, lot])

    def held(self, numbers: ArrayLike) -> NDArray:
        """Return, for each of these questions, how many answers that will count are in flight."""
        counted = self.held_numbers
        return counted.searchsorted(numbers, "right") - counted.searchsorted(numbers, "left")

    def held_among(self, ascending: NDArray) -> NDArray:
        """Return what `held` does, faster where the questions are many, distinct and in order."""
        held = self.held_numbers
        first, after = ascending.searchsorted(held, "left"), ascending.searchsorted(held, "right")
        return np.bincount(first[first < after], minlength=len(ascending))

    @property
    def held_answers(self) -> int:
        """The number of answers in flight that will count towards r_min and r_max."""
        return len(self.held_numbers)

    @cached_property
    def held_numbers(self) -> NDArray:
        """The number of each such answer's question, in ascending order."""
        numbers = [lot.numbers for lot in self.lots if lot.is_counted]
        return np.sort(np.concatenate([np.empty(0, int), *numbers]))

    @cached_property
    def held_by_hits(self) -> Decimal:
        return sum((lot.price * len(lot.numbers) for lot in self.lots), Decimal(0))

    @property
    def held_money(self) -> Decimal:
        return self.held_by_hits + self.held_rewards

    @property
    def free_money(self) -> Decimal:
        return self.project.budget - self.project.spent - self.held_money

    @cached_property
    def reserved_money(self) -> Decimal:
        """The money that reaching r_min needs beyond what is held, whichever holds come to nothing.

        A hold from before a rise in price covers only its own price, since the answer may have to
        be bought again at today's.
        """
        project = self.project
        if not project.shortfall:
            return Decimal(0)
        covered = defaultdict(list)
        for lot in self.lots:
            for number in lot.numbers.tolist() if lot.is_counted else ():
                covered[number].append(min(lot.price, project.price))
        return project.shortfall * project.price - sum(
            sum(sorted(covered[number], reverse=True)[: project.r_min - count])
            for number, count in self._short_of_r_min(list(covered))
        )

    def _short_of_r_min(self, numbers: list[int]) -> Iterable[tuple[int, int]]:
        """Return those of these questions that are, each with its count of answers."""
        short = Question.objects.undecided().filter(
            project=self.project, number__in=numbers, counted_answers__lt=self.project.r_min
        )
        return short.values_list("number", "counted_answers")

    def spare_money(self, wanted: Decimal) -> Decimal:
        """Return how much of the money `wanted` is neither held nor needed for r_min."""
        # Usually there is enough even if no answer in flight counted, which saves a query.
        if self.free_money - self.project.shortfall * self.project.price >= wanted:
            return wanted
        return max(Decimal(0), min(wanted, self.free_money - self.reserved_money))

    def spare(self, wanted: int) -> int:
        """Return how many of `wanted` answers beyond r_min the budget allows."""
        return int(self.spare_money(wanted * self.project.price) // self.project.price)


class Admission:
    """A gate that lets in up to `wanted` new answers, as far as r_max, r_min and money allow."""

    def __init__(self, ledger: Ledger, wanted: int, price: Decimal) -> None:
        self._ledger, self._price = ledger, price
        self._affordable = min(wanted, int(ledger.free_money // price))
        self._spare_money = ledger.spare_money(wanted * price)

    @property
    def is_used_up(self) -> bool:
        return self._affordable <= 0

    def admit(self, question: Question) -> bool:
        r_max = self._ledger.project.r_max
        has_room = question.is_undecided and (r_max is None or self._taken(question) < r_max)
        return (has_room or question.role == Question.Role.GOLD) and self.afford(question)

    def afford(self, question: Question) -> bool:
        """Admit an answer that already has its place under r_max, if there is money for it."""
        project = self._ledger.project
        is_short = question.is_undecided and self._taken(question) < project.r_min
        # Today's price is reserved for an answer under r_min. A late HIT may have a higher one.
        unreserved = max(Decimal(0), self._price - project.price) if is_short else self._price
        if self.is_used_up or unreserved > self._spare_money:
            return False
        self._spare_money -= unreserved
        self._affordable -= 1
        return True

    def _taken(self, question: Question) -> int:
        return question.counted_answers + int(self._ledger.held(question.number))
