"""Handing out a HIT: rank outside the lock; then lock, read the clock, recheck and insert."""

import random
from datetime import datetime, timedelta
from decimal import Decimal
from functools import partial

import numpy as np
from django.utils import timezone

from crowdplatform import background, sql
from crowdplatform.accounts.models import User
from crowdplatform.projects import selectors
from crowdplatform.projects.fields import sides
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Hit, Question, Worker
from crowdplatform.projects.money.ledger import Admission, Ledger
from crowdplatform.projects.people import linking
from crowdplatform.projects.questions import content
from crowdplatform.work import studies
from crowdplatform.work.assigning import boards, eligibility, gold, queue
from crowdplatform.work.assigning.arms import Mix
from crowdplatform.work.assigning.ranking import Choose, Ranker
from crowdplatform.work.assigning.reasons import Reason
from crowdplatform.work.page import suggestions

_ATTEMPTS = 3


def worker_for(user: User, project_id: int) -> Worker:
    """Return the user's worker with a fresh project, or raise `Worker.DoesNotExist`."""
    worker = selectors.worker_of.get(project_id, user.pk)
    worker.project = selectors.project.get(project_id)
    return worker


def hit_for(user: User, hit_id: int) -> Hit:
    """Return a HIT with its project and worker. Another user's raises `Hit.DoesNotExist`."""
    hit = selectors.hit.get(hit_id)
    if hit.worker_id:
        hit.worker = selectors.worker.get(hit.worker_id)
    if user.pk != (hit.worker.user_id if hit.worker else hit.auditor_id):
        raise Hit.DoesNotExist
    hit.project = selectors.project.get(hit.project_id)
    return hit


def next_hit(worker: Worker, *, even_if_emptied: bool = False) -> Hit | Reason:
    """Return the worker's open HIT, a new one, or why there is none.

    `worker.project` must be fresh. Afterwards `worker.project` is no older than the HIT, so it has
    every field that the HIT needs. With `even_if_emptied`, an open HIT whose questions were all
    removed is returned too, so that a page can claim the pay for those that were answered.
    """
    project, attempts = worker.project, _ATTEMPTS
    while attempts:
        now = timezone.now()
        # In this order, so that a HIT which their other tab takes meanwhile is never in their way.
        ledger, held = Ledger.read(project, now), _open_hit(worker)
        if held and held.is_held(now) and not worker.blocked:
            if held.asked or (even_if_emptied and held.removed):
                worker.project = selectors.project.get(project.pk)
                return held
            _end_empty_hit(held, now)
            ledger = Ledger.read(project, now)
        if reason := eligibility.refusal(project, worker):
            return _turn_away(worker, reason)
        if studies.needs_admission(project, worker):
            if not studies.admit(worker):
                return _turn_away(worker, Reason.STUDY_FULL)
            ledger = Ledger.read(project, now)

        ranker = Ranker(ledger, worker, eligibility.room(project, worker, project.hit_size))
        if quiz := gold.for_quiz(project, worker):
            return _reserve(ranker, partial(_quiz, quiz), Hit.Kind.QUIZ) or Reason.HELD
        # A board whose advice keeps failing the recheck is out of date.
        trusts_boards = attempts > 1
        mix = Mix(ranker, now, trusts_boards) if project.compare else None
        choose = mix.advice() if mix else _advice(ranker, now, trusts_boards)
        if isinstance(choose, Reason):
            return _turn_away(worker, choose)
        if hit := _reserve(ranker, choose):
            return hit
        attempts -= not (mix and mix.has_sold)
        worker.refresh_from_db(from_queryset=Worker.objects.select_related("project"))
        project = worker.project
    return _turn_away(worker, (mix or ranker).why_nothing())


def questions_of(hit: Hit) -> list[Question]:
    """Return the HIT's questions, in the order of `hit.keys`."""
    questions = selectors.questions(hit.project_id, hit.questions)
    return sorted(questions, key=lambda question: hit.questions.index(question.number))


def asked(hit: Hit) -> dict[str, Question]:
    """Return the questions as they are to be shown, by key."""
    by_number = {
        q.number: content.swapped(hit.project, q) if hit.is_swapped(q.number) else q
        for q in questions_of(hit)
    }
    return {key: by_number[number] for key, number in hit.asked.items()}


def _open_hit(worker: Worker) -> Hit | None:
    return next(iter(selectors.open_hit(worker.pk)), None)


def _advice(ranker: Ranker, now: datetime, trusts_board: bool) -> Choose | Reason:
    """Rank by the project's policy, and return the recheck of that, or why there is no HIT."""
    project, worker = ranker.project, ranker.worker
    with boards.current(project) as live:
        declined = live.declined
        ranked = ranker.by_policy(live.board, trusts_board)
    if project.decline_workers and eligibility.is_declined(worker, declined, now):
        return Reason.DECLINED
    if project.settle_at is not None:
        ranked = queue.interleaved(ranker, ranked)
    elif len(ranked) < ranker.size:
        ranked = list(dict.fromkeys(ranked + ranker.least_answered()))
    ranked = list(dict.fromkeys(ranker.sent_back() + ranked))
    if not ranked or ranker.ledger.free_money < project.price:
        return ranker.why_nothing()
    return partial(_recheck, ranker, gold.for_hit(project, worker, ranker.size), ranked)


def _quiz(drawn: list[int], ledger: Ledger, worker: Worker, now: datetime) -> dict[int, list[str]]:
    return {number: [] for number in drawn if worker.passed_quiz is None}


def _reserve(ranker: Ranker, choose: Choose, kind: str = Hit.Kind.WORK) -> Hit | None:
    """Make a HIT of the best questions that can still be held."""
    with locked(ranker.project.pk) as project:
        ranker.worker.project = project
        now = timezone.now()
        worker = selectors.worker.get(ranker.worker.pk)
        earlier = _open_hit(worker)
        if earlier and earlier.is_held(now):  # Their other tab came first.
            return earlier
        if eligibility.refusal(project, worker) or project.numbering != ranker.project.numbering:
            return None
        if project.compare != ranker.project.compare:
            return None
        ledger = Ledger.read(project, now)
        if not (chosen := choose(ledger, worker, now)):
            return None
        numbers, is_work = list(chosen), kind == Hit.Kind.WORK
        random.shuffle(numbers)  # So that neither gold nor an arm has a place of its own.
        _note_visit(worker, now, "")
        if earlier:
            _set_aside(worker, earlier)
        expires_at = now + timedelta(seconds=project.hit_seconds)
        if kind == Hit.Kind.QUIZ and (begun := _resume_quiz(worker, expires_at)):
            return begun
        hit = Hit(
            project=project,
            worker=worker,
            kind=kind,
            questions=numbers,
            policy=project.policy if is_work and not project.compare else "",
            arms=[chosen[number] for number in numbers] if is_work and project.compare else None,
            shuffled=sides.are_shuffled(project),
            suggestions=suggestions.choose(ledger, numbers) if is_work else None,
            price=project.price if is_work else Decimal(0),
            created_at=now,
            expires_at=expires_at,
        )
        return sql.create(hit)


def _end_empty_hit(hit: Hit, now: datetime) -> None:
    """End a HIT whose questions are all outdated.

    A quiz that ends so does not use up the one try.
    """
    with locked(hit.project_id):
        still_open = Hit.objects.filter(pk=hit.pk, state=Hit.State.OPEN)
        still_open.update(state=Hit.State.LAPSED, closed_at=now)


def _set_aside(worker: Worker, overdue: Hit) -> None:
    """Mark an overdue HIT as expired.

    It can still be submitted, and any earlier one no longer can.
    """
    worker.hits.filter(state=Hit.State.EXPIRED).update(state=Hit.State.LAPSED)
    overdue.state = Hit.State.EXPIRED
    sql.update(overdue, "state")


def _resume_quiz(worker: Worker, expires_at: datetime) -> Hit | None:
    """Reopen a quiz that ran out of time, so that waiting does not draw an easier one."""
    if quiz := worker.hits.filter(kind=Hit.Kind.QUIZ, state=Hit.State.EXPIRED).last():
        quiz.state, quiz.expires_at = Hit.State.OPEN, expires_at
        quiz.save(update_fields=["state", "expires_at"])
    return quiz


def _recheck(
    ranker: Ranker,
    checks: list[int],
    ranked: list[int],
    ledger: Ledger,
    worker: Worker,
    now: datetime,
) -> dict[int, list[str]]:
    """Return the best of the ranked questions that may be held now, after the gold `checks`."""
    project = ledger.project
    size = eligibility.room(project, worker, project.hit_size)
    admission = Admission(ledger, size, project.price)
    ranked = linking.without_answered(worker, list(dict.fromkeys(checks + ranked)))
    # The ranking knew nothing of holds taken since, so those questions go to the back.
    is_newly_held = ledger.held(ranked) > ranker.ledger.held(ranked)
    ranked = [ranked[row] for row in np.argsort(is_newly_held, kind="stable")]
    admitted: dict[int, list[str]] = {}
    for numbers in (ranked[:size], ranked[size:]):
        if admission.is_used_up or not numbers:
            break
        caps = dict(zip(numbers, ranker.caps(np.array(numbers)).tolist(), strict=True))
        for question in eligibility.unmet_among(worker, numbers):
            taken = question.counted_answers + ledger.held(question.number)
            # Gold that is asked for the sake of its other fields keeps to the limits.
            is_check = question.role == Question.Role.GOLD and question.number in checks
            cap = min(caps[question.number], queue.cap(project, question))
            cap = max(cap, question.wanted_answers or 0)  # A round does not hold a reviewer back.
            if (is_check or (question.is_undecided and taken < cap)) and admission.admit(question):
                admitted[question.number] = []
    return admitted


def _turn_away(worker: Worker, reason: Reason) -> Reason:
    with locked(worker.project_id) as project:
        now = timezone.now()
        reason = studies.conclude(project, worker, reason, now)
        _note_visit(worker, now, reason)
    background.wake()
    return reason


def _note_visit(worker: Worker, now: datetime, turned_away: str) -> None:
    worker.last_seen_at, worker.turned_away = now, turned_away
    sql.update(worker, "last_seen_at", "turned_away")
