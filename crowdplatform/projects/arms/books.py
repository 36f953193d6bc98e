"""Each arm's money: its share, what it holds and has bought, and what it needs for r_min.

The shares add up to the budget, and an answer that several arms bought was paid for once. So while
every arm keeps to its share and covers its r_min, the project does too.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Count, QuerySet
from django.utils import timezone

from crowdplatform import sql
from crowdplatform.prepared import Prepared
from crowdplatform.projects.arms import lineup
from crowdplatform.projects.arms.stock import Stock
from crowdplatform.projects.models import (
    Answer,
    Arm,
    Hit,
    Participation,
    Project,
    Purchase,
    Question,
    Worker,
)
from crowdplatform.projects.money.ledger import Ledger, Lot

_PLACES = 4


@dataclass(frozen=True)
class Book(Ledger):
    """One arm's ledger. Its `project` is the arm's view, and its lots are what the arm chose."""

    arm: Arm = field(kw_only=True)

    def _short_of_r_min(self, numbers: list[int]) -> Iterable[tuple[int, int]]:
        stock = Stock(self.project)
        stock.load(numbers)
        seen = (stock.question(self.arm.policy, number) for number in stock.questions)
        counts = ((each.number, each.counted_answers) for each in seen if each.is_undecided)
        return [(number, count) for number, count in counts if count < self.project.r_min]


def read(ledger: Ledger, now: datetime, arms: Sequence[Arm] = ()) -> list[Book]:
    """Return a book for each arm, from the whole project's ledger as it is `now`."""
    project, rewards = ledger.project, _rewards_earned(ledger.project) + ledger.held_rewards
    held: dict[str, dict[tuple[Decimal, bool], list[int]]] = defaultdict(lambda: defaultdict(list))
    for price, left_out, numbers, released, chosen_by in _holds(project.pk, now):
        for number, policies in zip(numbers, chosen_by, strict=True):
            for policy in () if number in released else policies:
                held[policy][price, not left_out].append(number)
    return [
        Book(
            lineup.view(project, arm, rewards),
            [Lot(*alike, np.array(numbers)) for alike, numbers in held[arm.policy].items()],
            arm=arm,
        )
        for arm in arms or lineup.arms(project.pk)
    ]


@Prepared
def _holds(project_id: int, now: datetime) -> QuerySet[Hit, tuple[Any, ...]]:
    held = Hit.objects.holding(project_id, now).filter(arms__isnull=False)
    return held.values_list("price", "worker__left_out", "questions", "released", "arms")


def _rewards_earned(project: Project) -> Decimal:
    if not project.has_rewards:
        return Decimal(0)
    return Participation.objects.filter(invitation__project=project).finished().rewards()


def spare_money(ledger: Ledger, now: datetime, arms: Sequence[Arm] = ()) -> Decimal:
    """Return how much of the budget every arm could do without. It is negative if one is short."""
    least = min(book.free_money - book.reserved_money for book in read(ledger, now, arms))
    return round(least * len(ledger.project.compare), _PLACES)


def check_budget(project: Project) -> None:
    """Each share covers what its arm has bought and holds, and r_min answers to every question."""
    now = timezone.now()
    if (lacking := -spare_money(Ledger.read(project, now), now, recounted(project))) > 0:
        reason = (
            f"A budget of {project.spending(project.budget)} is too small for "
            f"{len(project.compare)} arms. "
            "Each has an equal share, which must cover what it has bought and holds, and "
            f"r_min = {project.r_min} answers of its own to every question. Raise the budget to "
            f"{project.spending(project.budget + lacking)}, or "
            f"lower r_min{' or the price' * project.paid}."
        )
        raise ValidationError({"budget": reason})


class Sale(NamedTuple):
    """An arm buys a worker's answer to a question."""

    arm: str
    question: Question
    #: None for an answer that is paid for and discarded, since its question has changed.
    answer_id: int | None


def record(
    project: Project, stock: Stock, worker: Worker, price: Decimal, sales: Sequence[Sale]
) -> None:
    """Book sales in the locked project. `stock` has their questions, as they stood before."""
    arms, rows = {arm.policy: arm for arm in lineup.arms(project.pk)}, []
    for policy, question, answer_id in sales:
        arm = arms[policy]
        arm.bought += 1
        arm.spent += price
        rows.append((policy, arm.bought, answer_id))
        counts = answer_id and answer_id not in stock.partial and not worker.left_out
        if project.compare and counts and question.is_undecided:
            count = stock.count(policy, question.number)
            arm.shortfall -= count < project.r_min
            if arm.with_room is not None:
                arm.with_room -= count + 1 == project.r_max
    sql.insert_copies(Purchase(project=project, price=price), ("arm", "number", "answer"), rows)
    sql.update_all(list(arms.values()), "bought", "spent", "shortfall", "with_room")


def record_submit(project: Project, hit: Hit, buyers: dict[Question, list[str]]) -> None:
    """Book the answers that have just been stored for a HIT, each to the arms that buy it."""
    assert hit.worker
    if hit.kind == Hit.Kind.QUIZ and any(question.is_undecided for question in buyers):
        recount(project)  # Every arm has these answers, and they count.
    if not any(buyers.values()):
        return
    stock, ids = Stock(project), dict(_answer_ids(hit.pk))
    stock.add(list(buyers))
    sales = [Sale(arm, q, ids.get(q.pk)) for q, policies in buyers.items() for arm in policies]
    record(project, stock, hit.worker, hit.price, sales)


@Prepared
def _answer_ids(hit_id: int) -> QuerySet[Answer, tuple[int, int]]:
    return Answer.objects.filter(hit=hit_id).values_list("question", "pk")


def recount(project: Project) -> None:
    """Bring the arms' counters up to date, after a change other than a new answer."""
    if project.compare:
        sql.update_all(recounted(project), "shortfall", "with_room")


def recounted(project: Project) -> list[Arm]:
    """Return the arms, with their `shortfall` and `with_room` counted from the facts."""
    arms, r_max = lineup.arms(project.pk), project.r_max
    undecided = Question.objects.visible(project).undecided()
    counted = Answer.objects.to(project, undecided).filter(worker__left_out=False).complete(project)
    free, bought = Counter[int](), defaultdict[str, Counter[int]](Counter)
    if project.r_min or r_max:
        by_people = counted.free().exclude(worker__kind=Worker.Kind.MODEL)
        free.update(dict(by_people.values_list("question").annotate(n=Count("*"))))
        by_arm = counted.values_list("purchases__arm", "question").annotate(n=Count("*"))
        for policy, question, count in by_arm.iterator():
            bought[policy][question] = count
    size = undecided.count()
    for arm in arms:
        counts = np.array(list((free + bought[arm.policy]).values()), int)
        arm.shortfall = size * project.r_min - int(counts.clip(max=project.r_min).sum())
        arm.with_room = None if r_max is None else size - int((counts >= r_max).sum())
    return arms


def shortfall(project: Project) -> int:
    """Return how many answers r_min still needs, in the middle of an edit and in all the arms."""
    return (
        sum(arm.shortfall for arm in recounted(project)) if project.compare else project.shortfall
    )


def ending(project: Project) -> Project.Ending | None:
    """Return why no arm can buy any more, or None while one can."""
    # In the middle of an edit the counters may be behind, so the facts must confirm an ending.
    return _ending(project, lineup.arms(project.pk)) and _ending(project, recounted(project))


def _ending(project: Project, arms: list[Arm]) -> Project.Ending | None:
    share = (project.budget - _rewards_earned(project)) / len(arms)
    with_money = [arm for arm in arms if share - arm.spent >= project.price]
    if any(arm.with_room != 0 for arm in with_money):
        return None
    return Project.Ending.R_MAX if len(with_money) == len(arms) else Project.Ending.BUDGET
