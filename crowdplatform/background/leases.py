"""Leases let one run of a job go on at a time for each subject, with a rest after each.

If a run is lost or killed, its lease runs out and the job is due again.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta

from django.db import Error, connection
from django.db.models import QuerySet
from django.utils import timezone

from crowdplatform import transactions
from crowdplatform.background.models import Lease
from crowdplatform.background.waking import wake

_ROWS_A_SECOND = 10_000
_SHORTEST_LEASE = 10
# A job rests four times as long as it ran, so it takes at most a fifth of a core.
_REST, _SHORTEST_REST, _LONGEST_REST = 4, 0.1, 120
_FORGOTTEN_AFTER = timedelta(days=1)


class Lost(Exception):
    """The lease ran out, and another run has taken it."""


def take(job: str, subject: int, rows: int = 0, *, skip_rest: bool = False) -> Lease | None:
    """Return the lease if it was free. With `skip_rest`, it is free unless the job is running.

    A job over many `rows` gets a longer lease, since it may wait behind others as large.
    """
    with transactions.queued():
        never_run = dict.fromkeys(["taken_at", "not_before"], timezone.now())
        lease, _ = Lease.objects.select_for_update().get_or_create(
            never_run, job=job, subject=subject
        )
        now, is_running = timezone.now(), lease.attempts > 0
        if lease.not_before > now and (is_running or not skip_rest):
            return None
        # Each failure doubles the wait, in case the job is what kills its process.
        seconds = (_SHORTEST_LEASE + rows / _ROWS_A_SECOND) * 2 ** min(lease.attempts, 5)
        lease.taken_at, lease.not_before = now, now + timedelta(seconds=seconds)
        lease.attempts += 1
        lease.save()
        return lease


def unavailable(job: str) -> QuerySet[Lease]:
    """The leases of the subjects for which the job is running or resting."""
    return Lease.objects.filter(job=job, not_before__gt=timezone.now())


def in_use(job: str) -> QuerySet[Lease]:
    """The leases of the subjects for which the job is running."""
    return unavailable(job).filter(attempts__gt=0)


def keep(lease: Lease) -> None:
    """Extend the lease, or raise `Lost`.

    A job that is not safe to run twice at once calls this in each transaction, before it writes.
    """
    still_ours = Lease.objects.filter(pk=lease.pk, taken_at=lease.taken_at)
    if not still_ours.update(not_before=_in(_SHORTEST_LEASE)):
        raise Lost


@contextmanager
def running(job: str, subject: int, *, rests: bool = True) -> Iterator[None]:
    """Keep a lease for as long as the block runs, and hand it back if the block ends well."""
    lease, start = Lease.objects.filter(job=job, subject=subject), time.monotonic()
    ended = threading.Event()
    renewing = threading.Thread(target=_renew, args=[lease, ended], daemon=True)
    renewing.start()
    try:
        yield
    finally:
        ended.set()
        renewing.join()
    rest = min(max(rests * _REST * (time.monotonic() - start), _SHORTEST_REST), _LONGEST_REST)
    lease.update(not_before=_in(rest), attempts=0)
    wake()


def forget_old() -> None:
    """Delete the leases that have long been free, among them those whose subjects are gone."""
    old = Lease.objects.filter(not_before__lt=timezone.now() - _FORGOTTEN_AFTER)
    if old.exists():  # On SQLite, even deleting nothing would wait for the one write lock.
        old.delete()


def _renew(lease: QuerySet[Lease], ended: threading.Event) -> None:
    while not ended.wait(_SHORTEST_LEASE / 3):
        until = _in(_SHORTEST_LEASE)
        with suppress(Error):  # The job finds out by itself that the database is away.
            lease.filter(not_before__lt=until).update(not_before=until)
        connection.close()


def _in(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)
