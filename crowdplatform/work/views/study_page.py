"""What a panel's participant is shown: their progress, and the code for how they ended."""

from typing import Any, NamedTuple
from urllib.parse import urlencode

from crowdplatform.projects.models import Participation, Worker
from crowdplatform.projects.panels import participations
from crowdplatform.work.assigning.reasons import Reason

PROLIFIC_COMPLETION = "https://app.prolific.com/submissions/complete"


class Quota(NamedTuple):
    done: int
    size: int


def quota_of(worker: Worker | None) -> Quota | None:
    """Costs no query for a worker who has none."""
    if worker is None or worker.stops_at is None:
        return None
    participation = participations.current(worker)
    if participation is None or not (size := participation.invitation.quota):
        return None
    return Quota(min(participations.progress(participation), size), size)


def without_a_hit(worker: Worker, reason: Reason) -> dict[str, Any]:
    """For `no_hit.html`. A code would end the study on the panel, so a wait shows none."""
    if (participation := participations.current(worker)) is None:
        return {}
    if reason.is_temporary:
        return {"is_waiting": True, "quota": quota_of(worker)}
    return ended(participation)


def ended(participation: Participation) -> dict[str, Any]:
    return {"participation": participation, "return_url": _return_url(participation)}


def _return_url(participation: Participation) -> str:
    # The requester's own address may have the completion code in it, so it is only for finishing.
    if participation.is_finished and participation.invitation.completion_url:
        return participation.invitation.completion_url
    if participation.from_prolific and participation.code:
        return f"{PROLIFIC_COMPLETION}?{urlencode({'cc': participation.code})}"
    return ""
