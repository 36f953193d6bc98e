"""The five invariants, checked against the facts. Each check yields what it finds broken."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from decimal import Decimal

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from crowdplatform.projects.models import Answer, DiscardedAnswer, Hit, Project, Purchase, Question
from crowdplatform.projects.models.money import format_money
from crowdplatform.projects.money.answer_counts import NOW_COMPLETE
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.projects.panels import participations

# The log is the only record of when other rules were in force.
_R_MAX_CHANGED = Q(message__startswith="Changed r_max") | Q(message__startswith="Changed compare")
_QUESTION_REOPENED = Q(message__endswith="back to the crowd.")
_ANSWERS_DISCARDED = Q(message__contains="Discarded the answers to “")
_LEFT_OUT = Q(
    message__in=["Answers left out of the results.", "Withdrew their consent, and their answers."]
)
_COUNTED_AGAIN = Q(message__in=["Answers count again.", "Consented again.", NOW_COMPLETE])


def nobody_answers_twice(project: Project) -> Iterator[str]:
    pairs = Answer.objects.of(project).values_list("question", "worker").annotate(n=Count("*"))
    for question, worker, count in pairs.filter(n__gt=1):
        yield f"Worker {worker} has {count} answers to question {question}."


def r_max_holds(project: Project) -> Iterator[str]:
    """Check that no question has more than r_max paid answers.

    Answers may go beyond it if they were imported, are left out or incomplete, or were handed
    out under earlier limits or as gold.
    """
    if project.r_max is None or project.compare:  # See `arm_checks` for the latter.
        return
    since = limits_changed_at(project)
    bought = (
        Answer.objects.all()
        .complete(project)
        .filter(project=project, batch=0, question__role=Question.Role.OPEN, worker__left_out=False)
    )
    counts = bought.values_list("question__name").annotate(
        count=Count("*"), latest=Max("hit__created_at")
    )
    for name, count, _ in counts.filter(count__gt=project.r_max, latest__gt=since):
        yield f"Question “{name}” has {count} paid answers, and r_max is {project.r_max}."


def limits_changed_at(project: Project) -> datetime:
    changes = project.events.filter(_R_MAX_CHANGED | _QUESTION_REOPENED | _COUNTED_AGAIN)
    return changes.aggregate(at=Max("created_at", default=project.created_at))["at"]


def budget_holds(project: Project) -> Iterator[str]:
    spent = spending(project)
    held = Ledger.read(project, timezone.now()).held_money
    if spent + held > project.budget:
        amounts = map(format_money, (spent, held, project.budget))
        yield "{} is spent and {} held, of a budget of {}.".format(*amounts)


def acknowledged_answers_are_kept(project: Project) -> Iterator[str]:
    """Check that every answer which the site accepted is still stored.

    One that a requester discarded still counts, since its number and its price are kept.
    """
    count, last, stored = 0, 0, Counter[int]()
    for given in (Answer.objects.filter(project=project, batch=0), project.discarded.all()):
        found = given.aggregate(count=Count("number"), last=Max("number", default=0))
        count, last = count + found["count"], max(last, found["last"])
        stored.update(dict(given.values_list("hit").annotate(n=Count("*")).iterator()))
    # Numbers are unique, so these two agree only if there is no gap.
    if not count == last == project.last_answer:
        yield f"{project.last_answer} answers were given, and {count} are stored."
    hits = Hit.objects.filter(project=project, kind=Hit.Kind.WORK)
    for hit, outcomes in hits.values_list("pk", "outcomes").iterator():
        if (kept := outcomes.count(Hit.Outcome.KEPT)) != stored[hit]:
            yield f"HIT {hit} acknowledged {kept} answers, and {stored[hit]} are stored."


def corrections_have_their_answers(project: Project) -> Iterator[str]:
    """Check that what an answer said before is kept only beside an answer that was given here."""
    own = Answer.objects.filter(question=OuterRef("question"), worker=OuterRef("worker"), batch=0)
    for earlier in project.earlier_answers.filter(~Exists(own)):
        yield f"{earlier.worker} corrected an answer to “{earlier.question}” that is not stored."


def may_lack_money(project: Project) -> bool:
    """Whether the project has a good reason for being unable to afford r_min.

    Asking again, or leaving out a worker, may need money that was rightly spent before.
    """
    excuses = project.events.filter(_QUESTION_REOPENED | _ANSWERS_DISCARDED | _LEFT_OUT)
    return project.state == Project.State.DRAFT or excuses.exists()


def r_min_is_affordable(project: Project) -> Iterator[str]:
    if may_lack_money(project):
        return
    ledger = Ledger.read(project, timezone.now())
    if ledger.reserved_money and ledger.reserved_money > ledger.free_money:
        amounts = map(format_money, (ledger.reserved_money, ledger.free_money))
        yield "Reaching r_min needs {}, and {} is left.".format(*amounts)


def spending(project: Project) -> Decimal:
    answers = cost(Answer.objects.of(project)) + cost(project.discarded.all())
    return answers + participations.rewards_earned(project)


def cost(answers: QuerySet[Answer] | QuerySet[DiscardedAnswer] | QuerySet[Purchase]) -> Decimal:
    """Return the total price. Python adds it up, because SQLite would use floating point."""
    by_price = answers.values_list("price").annotate(n=Count("*"))
    return sum((price * count for price, count in by_price), Decimal(0))


CHECKS = [
    nobody_answers_twice,
    r_max_holds,
    budget_holds,
    acknowledged_answers_are_kept,
    corrections_have_their_answers,
    r_min_is_affordable,
]
