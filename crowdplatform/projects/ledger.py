"""What is held, and what may still be bought. Exact under the lock, and a hint outside it."""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from functools import cached_property
from typing import Self

from crowdplatform.projects import rows
from crowdplatform.projects.models import Project, Question


@dataclass(frozen=True)
class Ledger:
    project: Project
    #: Answers in flight, by question number.
    holds: Counter[int]
    held_money: Decimal
    #: The id of each worker's HIT, by worker id.
    holders: dict[int, int]

    @classmethod
    def read(cls, project: Project, now: datetime) -> Self:
        hits = rows.run(
            "SELECT id, worker_id, price, questions FROM projects_hit"
            " WHERE project_id = %s AND state = 'open' AND expires_at > %s"
            " AND kind != 'audit'",
            project.pk,
            now,
        )
        numbers: list[int] = []
        held_money, holders = Decimal(0), {}
        for hit_id, worker_id, price, listed in hits:
            questions = json.loads(listed)
            numbers += questions
            held_money += Decimal(str(price)) * len(questions)
            holders[worker_id] = hit_id
        return cls(project, Counter(numbers), held_money, holders)

    @property
    def free_money(self) -> Decimal:
        return self.project.budget - self.project.spent - self.held_money

    @cached_property
    def reserved_money(self) -> Decimal:
        """What the questions under r_min need beyond their answers in flight."""
        project = self.project
        short = Question.objects.filter(
            project=project,
            number__in=list(self.holds) if project.shortfall else [],
            role=Question.Role.OPEN,
            answer_count__lt=project.r_min,
        )
        on_the_way = sum(
            min(self.holds[number], project.r_min - count)
            for number, count in short.values_list("number", "answer_count")
        )
        return (project.shortfall - on_the_way) * project.price

    def spare(self, wanted: int, price: Decimal | None = None) -> int:
        """How many of `wanted` answers beyond r_min the budget allows."""
        price = price or self.project.price
        # Usually there is enough even if no answer in flight counted, which saves a query.
        if self.free_money - self.project.shortfall * self.project.price >= wanted * price:
            return wanted
        return max(0, min(wanted, int((self.free_money - self.reserved_money) // price)))


class Allowance:
    """Admits up to `wanted` new answers, one by one, as far as r_max, r_min and money allow."""

    def __init__(self, ledger: Ledger, wanted: int, price: Decimal) -> None:
        self._ledger = ledger
        self._affordable = min(wanted, int(ledger.free_money // price))
        self._spare = ledger.spare(wanted, price)

    @property
    def is_used_up(self) -> bool:
        return self._affordable <= 0

    def admit(self, question: Question) -> bool:
        project = self._ledger.project
        taken = question.answer_count + self._ledger.holds[question.number]
        is_open = question.role == Question.Role.OPEN
        has_room = is_open and (project.r_max is None or taken < project.r_max)
        if self.is_used_up or not (has_room or question.role == Question.Role.GOLD):
            return False
        if not (is_open and taken < project.r_min):
            if self._spare == 0:
                return False
            self._spare -= 1
        self._affordable -= 1
        return True
