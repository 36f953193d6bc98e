"""The one lock. Whatever checks a project's counters and then writes does so inside it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.db import connection, transaction

from crowdplatform.projects import rows
from crowdplatform.projects.models import Project

# SQLite makes waiting writers sleep and poll, so one of them can starve. This queues our threads.
_sqlite_writer = threading.Lock()


@contextmanager
def locked(project_id: int) -> Iterator[Project]:
    """Open a transaction and yield the project as it is now. Read the clock after this."""
    is_sqlite = connection.vendor == "sqlite"
    # Inside a transaction, this thread already is SQLite's one writer and must not wait for others.
    queue = _sqlite_writer if is_sqlite and not connection.in_atomic_block else nullcontext()
    # There the transaction is the lock. NO KEY lets an import refer to the project meanwhile.
    lock = "" if is_sqlite else "FOR NO KEY UPDATE"
    with queue, transaction.atomic():
        yield rows.get(Project, f"id = %s {lock}", project_id)
