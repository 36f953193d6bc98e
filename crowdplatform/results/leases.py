"""One run of a background job at a time for each project, with a rest after each.

If a task is lost or killed, its lease runs out and the job is due again.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import Error, connection
from django.db.models import QuerySet, Sum
from django.utils import timezone

from crowdplatform import background
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project
from crowdplatform.results.models import Lease

#: The `size` from which a job is worth a process of its own.
LARGE = 5_000
_ROWS_A_SECOND = 10_000
#: Fitting this many tags takes about as long as fitting one field with a single value.
_TAGS_A_FIELD = 10
_SHORTEST_LEASE = 10
# A job rests four times as long as it ran, so it takes at most a fifth of a core.
_REST, _SHORTEST_REST, _LONGEST_REST = 4, 0.1, 120


class Lost(Exception):
    """The lease ran out, and another run has taken it."""


def answer_count(project: Project) -> int:
    """Of every kind: imported ones and predictions too."""
    given: int = project.workers.aggregate(total=Sum("answer_count", default=0))["total"]
    return given - project.discarded_count


def size(project: Project) -> int:
    """Return how much there is to fit: questions plus answers, once for each field.

    Every tag has a model of its own, so a field of tags counts several times.
    """
    fields = project.fitted_fields
    tags = sum(len(each.labels) for each in fields if each.type.is_list and each.type.has_labels)
    return (project.question_count + answer_count(project)) * (len(fields) + tags // _TAGS_A_FIELD)


def take(job: str, projects: QuerySet[Project]) -> list[tuple[int, bool]]:
    """Take the leases that are free. Returns each project's id and whether it is large."""
    waiting = Lease.objects.filter(job=job, not_before__gt=timezone.now()).values("project")
    sizes = ((project, size(project)) for project in projects.exclude(pk__in=waiting))
    return [(project.pk, rows >= LARGE) for project, rows in sizes if take_one(job, project, rows)]


def take_one(job: str, project: Project, rows: int, *, skip_rest: bool = False) -> Lease | None:
    """The lease, if it was free. With `skip_rest`, it is free unless the job is running."""
    with locked(project.pk):
        now = timezone.now()
        lease, _ = Lease.objects.get_or_create(
            project=project, job=job, defaults={"taken_at": now, "not_before": now}
        )
        is_running = lease.attempts > 0
        if lease.not_before > now and (is_running or not skip_rest):
            return None
        # Each failure doubles the wait, in case the job is what kills its process.
        seconds = (_SHORTEST_LEASE + rows / _ROWS_A_SECOND) * 2 ** min(lease.attempts, 5)
        lease.taken_at, lease.not_before = now, now + timedelta(seconds=seconds)
        lease.attempts += 1
        lease.save()
        return lease


def in_use(job: str) -> QuerySet[Lease]:
    return Lease.objects.filter(job=job, attempts__gt=0, not_before__gt=timezone.now())


def keep(lease: Lease) -> None:
    """A job that is not safe to run twice at once calls this under the lock, before each write."""
    until = timezone.now() + timedelta(seconds=_SHORTEST_LEASE)
    if not Lease.objects.filter(pk=lease.pk, taken_at=lease.taken_at).update(not_before=until):
        raise Lost


@contextmanager
def running(job: str, project_id: int, *, rests: bool = True) -> Iterator[None]:
    """Hand the lease back if the job ends well."""
    start = time.monotonic()
    yield
    rest = min(max(rests * _REST * (time.monotonic() - start), _SHORTEST_REST), _LONGEST_REST)
    Lease.objects.filter(project_id=project_id, job=job).update(
        not_before=timezone.now() + timedelta(seconds=rest), attempts=0
    )
    background.wake()


@contextmanager
def renewing(job: str, project_id: int) -> Iterator[None]:
    """Keep the lease from a thread, for a job whose length cannot be told from its size."""
    ended = threading.Event()

    def renew() -> None:
        while not ended.wait(_SHORTEST_LEASE / 3):
            until = timezone.now() + timedelta(seconds=_SHORTEST_LEASE)
            lease = Lease.objects.filter(project_id=project_id, job=job, not_before__lt=until)
            with suppress(Error):  # The job finds out by itself that the database is away.
                lease.update(not_before=until)
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
