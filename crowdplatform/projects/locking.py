"""The one lock. Whatever checks a project's counters and then writes does so inside it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

from crowdplatform.projects.models import Project

# SQLite makes waiting writers sleep and poll, so one of them can starve. This queues our threads.
_sqlite_writer = threading.Lock()


@contextmanager
def locked(project_id: int) -> Iterator[Project]:
    """Open a transaction and yield the project as it is now. Read the clock after this."""
    # Inside a transaction, this thread already is SQLite's one writer and must not wait for others.
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _sqlite_writer if queues else nullcontext(), transaction.atomic():
        # `no_key` lets an import insert rows that refer to the project meanwhile.
        yield Project.objects.select_for_update(no_key=True).get(pk=project_id)
