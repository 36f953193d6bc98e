"""What stands between a project and its results, in the requester's words.

It is worked out from the facts. What a worker was last told may have stopped being true.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import chain

from django.db.models import Count, F, Q
from django.template.defaultfilters import pluralize
from django.utils import timezone

from assignment import POLICIES
from crowdplatform.projects.arms import books, lineup
from crowdplatform.projects.models import Hit, Project, Question, Worker
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.work.assigning import eligibility
from crowdplatform.work.assigning.reasons import Reason

_NO_ACCOUNT = "no_account"
_FIRST_LOOK = 100
_STOPPED = {
    Reason.NOTHING_LEFT: "answered all that they can",
    Reason.CAP_REACHED: "reached the cap on answers a worker",
    Reason.DECLINED: "been declined for adding too little",
    Reason.QUIZ_FAILED: "failed the quiz",
    Reason.TOO_MANY_SKIPS: "skipped too many questions",
    Reason.STUDY_DONE: "finished their panel's study",
    Reason.CONSENT_NEEDED: "yet to accept the consent text",
    Reason.NO_CONSENT: "declined the consent text",
    Reason.BLOCKED: "been blocked",
    _NO_ACCOUNT: "no account any more",
}


def waiting_for(project: Project, ledger: Ledger | None = None) -> list[str]:
    """Return what the project waits for. A caller that has just read the ledger can pass it."""
    if project.state == Project.State.DRAFT:
        return ["You, to start it."]
    if project.state == Project.State.PAUSED:
        return ["You, to start it again."]
    now = timezone.now()
    ledger = ledger or Ledger.read(project, now)
    if project.state == Project.State.FINISHED:
        return [*_money(ledger), *_short_of_answers(project), *_left_by_arms(ledger)]

    if project.settle_at is not None and not Question.objects.visible(project).undecided().exists():
        return ["More questions. There is nothing left to ask."]
    held = Hit.objects.holding(project, now).filter(worker__isnull=False)
    holders = set(held.values_list("worker", flat=True))
    lines = [*_money(ledger), *_workers(ledger, holders, now)]
    if hits := len(holders):
        lines.append(f"{hits:,} HIT{pluralize(hits)} in progress.")
    # Arms share answers, so at least as many are needed as by the arm that lacks most.
    runners = lineup.views(project) if project.compare else [project]
    if short := max(each.shortfall for each in runners):
        more = f"{short:,} more answer{pluralize(short)}"
        lines.append(f"{more}, so that every question has at least {project.r_min}.")
    if POLICIES[project.policy].uses_rounds and project.round_number:
        lines.append(f"Answers for round {project.round_number}.")
    return lines or [f"More answers, until {' or '.join(_ends(project))}."]


def _short_of_answers(project: Project) -> Iterator[str]:
    """Say how many of a finished project's questions have lost answers, as to a left-out worker."""
    undecided = Question.objects.visible(project).undecided()
    short = undecided.filter(counted_answers__lt=project.r_min)
    found = short.aggregate(all=Count("pk"), bare=Count("pk", filter=Q(counted_answers=0)))
    if count := found["all"]:
        line = f"Answers. {count:,} question{pluralize(count, ' has,s have')} fewer than r_min"
        if bare := found["bare"]:
            line += f", and {bare:,} {pluralize(bare, 'has,have')} no result from any worker"
        yield f"{line}."
    elif project.settles and (count := undecided.count()):
        yield f"Answers. {count:,} question{pluralize(count, ' has,s have')} not settled."


def _left_by_arms(ledger: Ledger) -> Iterator[str]:
    if ledger.project.compare and ledger.free_money >= ledger.project.price:
        left = ledger.project.spending(ledger.free_money)
        yield (
            "You, to end the comparison if one policy is to go on. An answer that several arms "
            f"bought was counted once, so the budget has {left} left."
        )


def _money(ledger: Ledger) -> Iterator[str]:
    """Say what budget r_min needs, where leaving out or reopening has made it too small."""
    lacking = ledger.reserved_money - ledger.free_money
    if ledger.project.compare:
        lacking = -books.spare_money(ledger, timezone.now())
    if lacking > 0:
        enough = ledger.project.spending(ledger.project.budget + lacking)
        more = "More money" if ledger.project.paid else "A larger budget"
        yield f"{more}. To bring every question to r_min, raise the budget to {enough}."


def _workers(ledger: Ledger, holders: set[int], now: datetime) -> Iterator[str]:
    """The workers who were seen last can nearly always go on, and then the rest are not read."""
    joined = ledger.project.workers.filter(kind__in=[Worker.Kind.PERSON, Worker.Kind.SIMULATED])
    latest = list(joined.order_by(F("last_seen_at").desc(nulls_last=True), "pk")[:_FIRST_LOOK])
    lines = list(_lack_among(latest, ledger, holders, now))
    yield from (
        _lack_among(joined, ledger, holders, now) if lines and len(latest) == _FIRST_LOOK else lines
    )


def _lack_among(
    joined: Iterable[Worker], ledger: Ledger, holders: set[int], now: datetime
) -> Iterator[str]:
    project = ledger.project
    refusals = {worker: _refusal(project, worker, now) for worker in joined}
    if not refusals:
        yield "Workers. Nobody has joined yet, so send an invitation link."
        return
    welcome = [worker for worker, refusal in refusals.items() if refusal is None]
    if welcome and (reachable := _reachable(project, welcome)) < project.r_min:
        yield (
            f"More workers. r_min is {project.r_min}, but only {reachable} can answer. "
            "Invite more, or lower r_min."
        )
        return
    welcome.sort(key=lambda worker: worker.last_seen_at or project.created_at, reverse=True)
    if (able := _first_with_work(ledger, holders, welcome)) is None:
        counts = Counter(refusal or Reason.NOTHING_LEFT for refusal in refusals.values())
        why = [
            f"{counts[reason]} {pluralize(counts[reason], 'has,have')} {words}"
            for reason, words in _STOPPED.items()
            if counts[reason]
        ]
        yield f"More workers. Of those who have joined, {', and '.join(why)}."
    elif not (able.last_seen_at and able.last_seen_at > now - eligibility.PATIENCE):
        yield "Workers to come by. None who can go on has asked for a HIT in the last day."


def _refusal(project: Project, worker: Worker, now: datetime) -> str | None:
    if worker.user_id is None:
        return _NO_ACCOUNT
    was_declined = project.decline_workers and worker.turned_away == Reason.DECLINED
    if was_declined and eligibility.is_declined(worker, frozenset([worker.number]), now):
        return eligibility.refusal(project, worker) or Reason.DECLINED
    return eligibility.refusal(project, worker)


def _reachable(project: Project, workers: list[Worker]) -> int:
    """Return how many answers the least answered question can get, with those that it has."""
    questions = Question.objects.visible(project).undecided()
    if (question := questions.order_by("counted_answers", "number").first()) is None:
        return project.r_min
    answered = set(chain(*question.answers.values_list("worker", "worker__linked_to")))
    skipped = set(question.skips.values_list("worker", flat=True))
    return question.counted_answers + len({worker.pk for worker in workers} - answered - skipped)


def _first_with_work(ledger: Ledger, holders: set[int], workers: list[Worker]) -> Worker | None:
    project = ledger.project
    # Money that others hold may come back.
    can_go_beyond_r_min = ledger.held_money or ledger.spare(1)
    below = project.r_max if can_go_beyond_r_min else project.r_min
    if project.compare:  # The limits go by arm, so a question may have any number in all.
        below = None
    # The first mostly has work, which saves looking through everyone else's answers.
    for group in (workers[:1], workers[1:]):
        able = eligibility.with_unmet(project, group, below)
        for worker in group:
            if worker.pk in able or worker.pk in holders:
                return worker
    return None


def _ends(project: Project) -> Iterator[str]:
    yield "the budget is spent"
    if project.settle_at is not None:
        yield "every question is settled"
    elif project.r_max is not None:
        yield "every question has r_max"
    if project.target_quality is not None:
        yield "the target quality is reached"
    if project.stop_when_no_gain:
        yield "they no longer help"
