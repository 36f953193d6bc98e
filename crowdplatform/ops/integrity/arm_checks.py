"""The invariants as they go by arm, and the arms' counters. Each check yields what is broken."""

from collections.abc import Iterator

from django.db.models import Count, Max
from django.utils import timezone

from crowdplatform.ops.integrity import invariants
from crowdplatform.projects.arms import books
from crowdplatform.projects.models import Answer, Hit, Project, Question
from crowdplatform.projects.models.money import format_money
from crowdplatform.projects.money.ledger import Ledger


def arms_are_those_named(project: Project) -> Iterator[str]:
    arms = list(project.arms.values_list("policy", flat=True))
    if project.compare and arms != project.compare:
        yield f"The project compares {project.compare}, but its arms are {arms}."


def purchases_add_up(project: Project) -> Iterator[str]:
    for arm in project.arms.all():
        purchases = project.purchases.filter(arm=arm.policy)
        found = purchases.aggregate(count=Count("*"), last=Max("number", default=0))
        if not found["count"] == found["last"] == arm.bought:
            yield f"Arm {arm} bought {arm.bought} answers, and {found['count']} are recorded."
        if (spent := invariants.cost(purchases)) != arm.spent:
            yield f"Arm {arm} has spent {arm.spent}, but the facts give {spent}."


def paid_answers_have_buyers(project: Project) -> Iterator[str]:
    if project.compare:
        paid = Answer.objects.filter(project=project, hit__kind=Hit.Kind.WORK)
        for number in paid.filter(purchases=None).values_list("number", flat=True):
            yield f"Answer {number} was paid for, and no arm bought it."


def needs_are_counted(project: Project) -> Iterator[str]:
    if not project.compare:
        return
    for stored, fact in zip(project.arms.all(), books.recounted(project), strict=True):
        for counter in ("shortfall", "with_room"):
            if (was := getattr(stored, counter)) != (found := getattr(fact, counter)):
                yield f"Arm {stored} has {counter} {was}, but the facts give {found}."


def shares_hold(project: Project) -> Iterator[str]:
    """Check that each arm's share of the budget is enough.

    It must cover what the arm has bought and holds, and what it still needs for r_min.
    """
    now = timezone.now()
    for book in books.read(Ledger.read(project, now), now) if project.compare else ():
        if book.free_money < 0:
            amounts = map(format_money, (book.arm.spent, book.held_money, book.project.budget))
            yield "Arm {} has spent {} and holds {}, of a share of {}.".format(book.arm, *amounts)
        elif book.reserved_money > book.free_money and not invariants.may_lack_money(project):
            amounts = map(format_money, (book.reserved_money, book.free_money))
            yield "Arm {} needs {} to reach r_min, and has {} left.".format(book.arm, *amounts)


def r_max_holds_by_arm(project: Project) -> Iterator[str]:
    """Check that no arm bought more than r_max answers to a question.

    The exceptions are those of `invariants.r_max_holds`.
    """
    if not project.compare or project.r_max is None:
        return
    bought = project.purchases.filter(
        answer__question__role=Question.Role.OPEN, answer__worker__left_out=False
    )
    if keys := project.needed_keys:
        bought = bought.filter(answer__values__has_keys=keys)
    counts = bought.values_list("arm", "answer__question__name").annotate(
        count=Count("*"), latest=Max("answer__hit__created_at")
    )
    since = invariants.limits_changed_at(project)
    for arm, name, count, _ in counts.filter(count__gt=project.r_max, latest__gt=since):
        yield f"Arm {arm} has {count} answers to question “{name}”, and r_max is {project.r_max}."


CHECKS = [
    arms_are_those_named,
    purchases_add_up,
    paid_answers_have_buyers,
    needs_are_counted,
    shares_hold,
    r_max_holds_by_arm,
]
