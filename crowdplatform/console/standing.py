"""Where each worker stands in a project, in the requester's words."""

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from django.utils import timezone

from crowdplatform.projects.models import Project, Worker
from crowdplatform.results import workers
from crowdplatform.results.workers import WorkerQuality
from crowdplatform.work import eligibility
from crowdplatform.work.reasons import Reason

#: A worker who was seen within this long counts as working.
LATELY = timedelta(minutes=15)


class Status(NamedTuple):
    title: str
    tone: str = ""
    about: str = ""
    #: Whether "always give HITs" would lift it.
    can_be_overridden: bool = False


_LEFT_OUT = Status("Left out", "bad", "They get no HITs, and their answers shape no result.")
_REFUSED = {
    Reason.BLOCKED: Status("Blocked", "bad", "They get no HITs. Their answers still count."),
    Reason.CAP_REACHED: Status("At the cap", "", "They have given as many answers as one may."),
    Reason.QUIZ_FAILED: Status("Failed the quiz", "warn", "They get no HITs.", True),
    Reason.TOO_MANY_SKIPS: Status(
        "Skips too much", "warn", "They skip far more than they answer, and get no HITs.", True
    ),
}


@dataclass(frozen=True)
class Standing:
    worker: Worker
    quality: WorkerQuality
    status: Status

    @property
    def seconds_an_answer(self) -> float | None:
        worker = self.worker
        is_timed = worker.seconds_worked and worker.answer_count
        return worker.seconds_worked / worker.answer_count if is_timed else None


def standings(project: Project, crowd: Iterable[Worker]) -> list[Standing]:
    quality, now = workers.read(project), timezone.now()
    # A pause turns everyone away, and would hide what is particular to each.
    running = copy(project)
    running.state = Project.State.RUNNING
    return [
        Standing(
            worker, quality[worker.number], _status(running, worker, quality[worker.number], now)
        )
        for worker in crowd
    ]


def _status(project: Project, worker: Worker, quality: WorkerQuality, now: datetime) -> Status:
    if worker.left_out:
        return _LEFT_OUT
    if worker.user_id is None:
        return Status("Account deleted" if worker.kind == Worker.Kind.PERSON else "No account")
    if reason := eligibility.refusal(project, worker):
        return _REFUSED[reason]
    if quality.declined and project.decline_workers and not worker.always_serve:
        if worker.turned_away == Reason.DECLINED:
            return Status("Declined", "warn", f"{quality.declined} All their work is paid.", True)
        why = f"{quality.declined} They will get no more HITs while others can do the work."
        return Status("To be declined", "warn", why, True)
    if worker.turned_away == Reason.NOTHING_LEFT:
        return Status("Done", "accent", "When they last asked, no question was left for them.")
    if worker.last_seen_at is None:
        return Status("Not started")
    return Status("Working", "good") if worker.last_seen_at > now - LATELY else Status("Away")
