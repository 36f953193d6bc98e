"""A histogram of waits for the lock. Each process adds its own to the database, from a thread."""

import threading
from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from math import inf
from typing import Any

from django.conf import settings
from django.db import Error, connection
from django.db.models import F

from crowdplatform.ops.models import LockWaitBucket

#: The longest wait in each bucket, in seconds. Stored buckets go by their place here.
BOUNDS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, inf)
SAVE_SECONDS = 5

_guard = threading.Lock()
_unsaved: list[float] = []
_timer: threading.Timer | None = None


def record(seconds: float, **_: Any) -> None:
    """Note one wait in memory. The caller holds a project's lock, so nothing is written here."""
    global _timer
    if not settings.METRICS_TOKEN:
        return
    with _guard:
        if not _unsaved:
            _timer = threading.Timer(SAVE_SECONDS, _save)
            _timer.daemon = True
            _timer.start()
        _unsaved.append(seconds)


def forget() -> None:
    """Drop the waits noted so far. Call this before a fork, which would copy them to each child."""
    if _timer:
        _timer.cancel()
        _timer.join()
    _unsaved.clear()


def _save() -> None:
    by_bucket = defaultdict(list)
    with _guard:
        for seconds in _unsaved:
            by_bucket[bisect_left(BOUNDS, seconds)].append(seconds)
        _unsaved.clear()
    with suppress(Error):  # An outage costs a few seconds of figures.
        for number, waits in by_bucket.items():
            LockWaitBucket.objects.get_or_create(number=number)
            LockWaitBucket.objects.filter(number=number).update(
                count=F("count") + len(waits), seconds=F("seconds") + sum(waits)
            )
    connection.close()
