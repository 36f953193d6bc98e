"""What a panel's participant is shown: their progress, and the code for how they ended."""

from typing import Any, NamedTuple

from crowdplatform.projects.models import Hit, Participation, Worker
from crowdplatform.projects.panels import participations, prolific
from crowdplatform.work.assigning.reasons import Reason


class Quota(NamedTuple):
    done: int
    size: int


def quota_of(worker: Worker | None) -> Quota | None:
    """Return a participant's progress towards their quota. A worker without one costs no query."""
    if worker is None or worker.stops_at is None:
        return None
    participation = participations.current(worker)
    if participation is None or not (size := participation.invitation.quota):
        return None
    return Quota(min(participations.progress(participation), size), size)


def without_a_hit(worker: Worker, reason: Reason) -> dict[str, Any]:
    """Return the context for `no_hit.html`.

    A code would end the study, so a mere wait shows none.
    """
    if (participation := participations.current(worker)) is None:
        return {}
    if reason.is_temporary:
        return {"is_waiting": True, "quota": quota_of(worker)}
    return ended(participation)


def ended(participation: Participation) -> dict[str, Any]:
    return {
        "participation": participation,
        "return_url": _return_url(participation),
        "has_worked": _has_worked(participation),
    }


def _has_worked(participation: Participation) -> bool:
    """Whether they have sent a HIT, even if it came too late for any answer to be kept."""
    sent = participation.worker.hits.filter(state=Hit.State.SUBMITTED)
    return sent.filter(closed_at__gte=participation.started_at).exists()


def _return_url(participation: Participation) -> str:
    # The requester's own address may have the completion code in it, so it is only for finishing.
    if participation.is_finished and participation.invitation.completion_url:
        return participation.invitation.completion_url
    if participation.from_prolific and participation.code:
        return prolific.return_url(participation.code)
    return ""
