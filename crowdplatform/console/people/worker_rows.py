"""Where each worker stands in a project, in the requester's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import F
from django.utils import timezone

from crowdplatform.projects.models import Field, Project, Worker
from crowdplatform.projects.people.status import Status, status_of
from crowdplatform.results.quality import workers
from crowdplatform.results.quality.workers import WorkerQuality
from crowdplatform.work.assigning.reasons import Reason

#: A worker who was seen within this long counts as working.
LATELY = timedelta(minutes=15)


class Badge(NamedTuple):
    title: str
    tone: str = ""
    about: str = ""
    #: Whether "always give HITs" would lift it.
    can_be_overridden: bool = False


_EXPLAINED = {
    Status.LEFT_OUT: ("bad", "They get no HITs, and their answers shape no result."),
    Status.BLOCKED: ("bad", "They get no HITs. Their answers still count."),
    Status.AT_CAP: ("", "They have given as many answers as one may."),
    Status.FAILED_QUIZ: ("warn", "They get no HITs."),
    Status.SKIPS_TOO_MUCH: ("warn", "They skip far more than they answer, and get no HITs."),
    Status.NO_CONSENT: ("warn", "They declined the consent text, or withdrew, and get no HITs."),
    Status.CONSENT_NEEDED: ("", "They get no HITs until they accept the current consent text."),
    Status.STUDY_DONE: ("accent", "They have done what their panel link asks."),
    Status.DECLINED: (
        "warn",
        "{verdict} They get no more HITs while others can do the work. All their work is paid.",
    ),
}
_OUTLINE = (
    *("pk", "number", "name", "kind", "user_id", "blocked", "left_out", "always_serve"),
    *("passed_quiz", "consent_version", "consented", "stops_at", "turned_away", "last_seen_at"),
    *("answer_count", "work_count", "skip_count", "seconds_worked"),
)
_OVERRIDABLE = (Status.FAILED_QUIZ, Status.SKIPS_TOO_MUCH, Status.DECLINED)


@dataclass(frozen=True)
class WorkerRow:
    worker: Worker
    quality: WorkerQuality
    status: Badge

    @property
    def seconds_an_answer(self) -> float | None:
        worker = self.worker
        is_timed = worker.seconds_worked and worker.answer_count
        return worker.seconds_worked / worker.answer_count if is_timed else None


def outlines(project: Project) -> list[Worker]:
    """Return every worker as a named tuple of just what their status and the list's order need.

    Making a model for each of thousands would take most of the page's time.
    """
    crowd: Any = project.workers.order_by("number")
    crowd = crowd.annotate(work_count=F("answer_count") - F("quiz_count"))
    return list(crowd.values_list(*_OUTLINE, named=True))


def worker_rows(project: Project, field: Field, crowd: Sequence[Worker]) -> list[WorkerRow]:
    quality, now = workers.read(project, field, [each.number for each in crowd]), timezone.now()
    return [
        WorkerRow(worker, own := quality[worker.number], _badge(project, worker, own.declined, now))
        for worker in crowd
    ]


def _badge(project: Project, worker: Worker, verdict: str, now: datetime) -> Badge:
    if (status := status_of(project, worker, verdict)) == Status.ACTIVE:
        return _activity(worker, now)
    tone, about = _EXPLAINED[status]
    return Badge(status.label, tone, about.format(verdict=verdict), status in _OVERRIDABLE)


def _activity(worker: Worker, now: datetime) -> Badge:
    """Return the badge of a worker whom nothing bars, which says what they are doing."""
    if worker.user_id is None:
        return Badge("Account deleted" if worker.kind == Worker.Kind.PERSON else "No account")
    if worker.turned_away in (Reason.NOTHING_LEFT, Reason.NO_QUESTIONS):
        return Badge("Done", "accent", "When they last asked, no question was left for them.")
    if worker.last_seen_at is None:
        return Badge("Not started")
    return Badge("Working", "good") if worker.last_seen_at > now - LATELY else Badge("Away")
