"""Keeping an unpaid worker's HIT theirs for as long as they are at it.

Where people are paid, a HIT has one time limit and a countdown. Where they are not, the limit is
there only to free the questions of someone who has left, so it starts again while they work.
"""

from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.utils import timezone

from crowdplatform import sql
from crowdplatform.projects import selectors
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Hit, Project, Worker
from crowdplatform.projects.money.ledger import Admission, Ledger
from crowdplatform.work.assigning import eligibility


def renew(hit: Hit) -> Hit:
    """Start the HIT's time again, and return the HIT.

    One whose time has run out is held again if all of its questions are still wanted. Otherwise it
    stays as it is, and can be submitted late.
    """
    with locked(hit.project_id) as project:
        if project.paid or hit.worker_id is None:
            raise ValidationError("Only an unpaid worker's HIT can be given more time.")
        now, hit = timezone.now(), selectors.hit.get(hit.pk)
        worker = Worker.objects.get(hits=hit)
        may_go_on = hit.state == Hit.State.OPEN and not worker.blocked
        if may_go_on and (hit.is_held(now) or _is_still_wanted(project, worker, hit, now)):
            hit.expires_at = now + timedelta(seconds=project.hit_seconds)
            sql.update(hit, "expires_at")
    return hit


def _is_still_wanted(project: Project, worker: Worker, hit: Hit, now: datetime) -> bool:
    if hit.kind == Hit.Kind.QUIZ:  # It holds neither a place nor any of the budget.
        return True
    if project.compare or hit.outdated or eligibility.refusal(project, worker):
        return False
    numbers = list(hit.asked.values())
    room = eligibility.room(project, worker, len(numbers))
    admission = Admission(Ledger.read(project, now), room, hit.price)
    questions = eligibility.unmet_among(worker, numbers)
    return len(questions) == len(numbers) and all(map(admission.admit, questions))
