"""A panel's participants: which go at the study each is on, and how far they have come."""

from datetime import datetime
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Invitation, Participation, Project, Worker


def of_project(project: Project) -> QuerySet[Participation]:
    rows = Participation.objects.filter(invitation__project=project)
    return rows.select_related("worker", "invitation").order_by("pk")


def rewards_earned(project: Project) -> Decimal:
    """Return the money spent on participants' rewards, which bought no answer."""
    return Participation.objects.filter(invitation__project=project).finished().rewards()


def have_ids(project: Project) -> bool:
    """Whether a panel has named a study or a session. Only then do downloads get those columns."""
    return of_project(project).exclude(study_id="", session_id="").exists()


def current(worker: Worker) -> Participation | None:
    """Return the worker's current participation. A worker from no panel costs no query."""
    if worker.participation_id is None:
        return None
    with_link = Participation.objects.select_related("invitation")
    participation = with_link.get(pk=worker.participation_id)
    participation.worker = worker
    return participation


def progress(participation: Participation) -> int:
    """Count the answers that go towards the quota in a worker's current participation."""
    return participation.worker.work_count - participation.answers_before


def begin(
    invitation: Invitation,
    worker: Worker,
    *,
    study_id: str = "",
    session_id: str = "",
    from_prolific: bool = False,
) -> Participation:
    """Resume the participation that the link names, or start one.

    Another link or another session id is another submission on the panel, which is paid for
    separately and so has a quota of its own. One that is finished is returned as it stands.
    """
    with locked(invitation.project_id) as project:
        worker = project.workers.get(pk=worker.pk)
        theirs = worker.participations.filter(invitation=invitation).order_by("pk")
        known = (theirs.filter(session_id__in=[session_id, ""]) if session_id else theirs).last()
        if known and (known.pk == worker.participation_id or known.is_finished):
            known.study_id = known.study_id or study_id
            known.session_id = known.session_id or session_id
            known.from_prolific |= from_prolific
            known.save(update_fields=["study_id", "session_id", "from_prolific"])
            return known
        if not invitation.is_valid:
            raise ValidationError(_("This study takes no new participants."))
        now, answers_before = timezone.now(), worker.work_count
        if (earlier := current(worker)) and not earlier.is_finished:
            if earlier.invitation_id == invitation.pk:  # The same study again keeps its progress.
                answers_before = earlier.answers_before
            if not earlier.outcome:
                end(earlier, Participation.Outcome.UNFINISHED, now)
        worker.participation = participation = worker.participations.create(
            invitation=invitation,
            study_id=study_id,
            session_id=session_id,
            from_prolific=from_prolific,
            started_at=now,
            answers_before=answers_before,
        )
        worker.stops_at = answers_before + invitation.quota if invitation.quota else None
        worker.save(update_fields=["participation", "stops_at"])
        return participation


def end(participation: Participation, outcome: Participation.Outcome, now: datetime) -> None:
    """End a participation, under the lock.

    This frees the reward, which the caller may then spend.
    """
    participation.outcome, participation.ended_at = outcome, now
    participation.reward_held_until = None
    participation.save(update_fields=["outcome", "ended_at", "reward_held_until"])
