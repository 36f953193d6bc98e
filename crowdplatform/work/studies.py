"""A panel's study as it runs: holding a participant's reward, and recording how they ended.

The panel pays whoever brings the completion code. So a reward is held from the first HIT, and
the code is given only once a transaction has moved the reward from held to spent.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from crowdplatform import sql
from crowdplatform.projects import notices, selectors
from crowdplatform.projects.arms import books
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Hit, Participation, Project, Worker
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.projects.panels import participations
from crowdplatform.work.assigning.reasons import Reason

Outcome = Participation.Outcome

#: A reward stays held this long beyond the time limit of the participant's latest HIT.
GRACE = timedelta(hours=1)
_SENT_AWAY = (Reason.BLOCKED, Reason.TOO_MANY_SKIPS)


def needs_admission(project: Project, worker: Worker) -> bool:
    """Whether `admit` could have a reward to hold, or an outcome to take back."""
    return worker.participation_id is not None and (project.has_rewards or bool(worker.turned_away))


def admit(worker: Worker) -> bool:
    """Hold a participant's reward before a HIT. Return False if the budget has no room for it."""
    with locked(worker.project_id) as project:
        now = timezone.now()
        participation = participations.current(selectors.worker.get(worker.pk))
        if participation is None or participation.is_finished:
            return True
        if not _can_reward(project, participation, now, needs_work=True):
            return False
        _carry_on(project, participation, now, holds_reward=bool(participation.invitation.reward))
    return True


def conclude(project: Project, worker: Worker, reason: Reason, now: datetime) -> Reason:
    """Record, under the lock, what getting no HIT means for a participant, and return what to
    say.
    """
    if worker.participation_id is None:
        return reason
    worker = selectors.worker.get(worker.pk)
    participation = participations.current(worker)
    if participation is None or participation.is_finished:
        return reason
    if reason.is_temporary or reason == Reason.CONSENT_NEEDED:
        _carry_on(project, participation, now, holds_reward=participation.holds_reward(now))
        return reason
    if not worker.blocked and Hit.objects.holding(project, now).filter(worker=worker).exists():
        return Reason.HELD  # Their other tab has just been given a HIT.
    outcome = _outcome(participation, reason)
    if outcome == Outcome.FINISHED and not _can_reward(project, participation, now):
        outcome, reason = Outcome.UNFINISHED, Reason.STUDY_FULL
    if outcome != participation.outcome:
        participations.end(participation, outcome, now)
    if outcome == Outcome.FINISHED and participation.invitation.has_terms:
        worker.stops_at = worker.work_count
        sql.update(worker, "stops_at")
        _spend_reward(project, participation)
    return reason


def _carry_on(
    project: Project, participation: Participation, now: datetime, *, holds_reward: bool
) -> None:
    until = now + timedelta(seconds=project.hit_seconds) + GRACE
    participation.reward_held_until = until if holds_reward else None
    participation.outcome, participation.ended_at = "", None
    sql.update(participation, "reward_held_until", "outcome", "ended_at")


def _spend_reward(project: Project, participation: Participation) -> None:
    was_low = notices.is_budget_low(project)
    project.spent += participation.reward
    notices.post_if_budget_fell(project, was_low)
    ending.finish_if_done(project)
    sql.update(project, "spent", "state", "ending")


def _outcome(participation: Participation, reason: Reason) -> Outcome:
    link = participation.invitation
    if link.quota and participations.progress(participation) >= link.quota:
        return Outcome.FINISHED
    if reason == Reason.NO_CONSENT:
        return Outcome.NO_CONSENT
    if reason == Reason.QUIZ_FAILED:
        return Outcome.SCREENED_OUT
    # Prolific wants screening at the very start, so one who is sent away later gets no code.
    if reason == Reason.STUDY_FULL or reason in _SENT_AWAY:
        return Outcome.UNFINISHED
    return Outcome.FINISHED if _has_taken_part(participation) else Outcome.UNFINISHED


def _has_taken_part(participation: Participation) -> bool:
    """Whether they did any work before it ran out. Passing the quiz counts, but only once."""
    worker = participation.worker
    if participations.progress(participation):
        return True
    return bool(worker.passed_quiz) and not worker.participations.finished().exists()


def _can_reward(
    project: Project, participation: Participation, now: datetime, *, needs_work: bool = False
) -> bool:
    """Whether the reward can be held with enough left for r_min and, if it `needs_work`, an
    answer.
    """
    reward = participation.invitation.reward
    if not reward or participation.holds_reward(now):
        return True
    ledger = Ledger.read(project, now)
    if needs_work and ledger.free_money - reward < project.price:
        return False
    if project.compare:
        return books.spare_money(ledger, now) >= reward
    return ledger.spare_money(reward) == reward
