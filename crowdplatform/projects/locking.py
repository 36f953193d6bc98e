"""The one lock. Whatever checks a project's counters and then writes does so inside it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.dispatch import Signal

from crowdplatform import transactions
from crowdplatform.projects import selectors
from crowdplatform.projects.models import Project

#: Sent with `seconds`, the wait, as soon as the lock is held.
acquired = Signal()


@contextmanager
def locked(project_id: int) -> Iterator[Project]:
    """Open a transaction and yield the project as it is now. Read the clock after this.

    On PostgreSQL the lock is the project's row. On SQLite it is the write transaction itself.
    """
    start = time.monotonic()
    with transactions.queued():
        project = selectors.project_for_update.get(project_id)
        acquired.send(None, seconds=time.monotonic() - start)
        yield project
