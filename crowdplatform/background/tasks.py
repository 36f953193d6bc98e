"""The tick, which starts every job that is due. It runs in the scheduler or on a Celery worker."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, ProgrammingError
from django.dispatch import Signal

from crowdplatform.background import jobs, leases
from crowdplatform.background.models import Heartbeat
from crowdplatform.celery import QUICK, SLOW, app

logger = logging.getLogger(__name__)

#: This is sent with each heartbeat, about every ten seconds, by one process of the site.
beat = Signal()


def start_due_jobs(start: Callable[[jobs.Run], object]) -> None:
    for job in jobs.registered().values():
        for run in job.take_due():
            start(run)
    if Heartbeat.record():
        leases.forget_old()
        beat.send(None)


@contextmanager
def waiting_for_database() -> Iterator[None]:
    """An outage, or tables not yet migrated, get a line for each tick, not a traceback."""
    try:
        yield
    except (OperationalError, InterfaceError, ProgrammingError) as error:
        logger.error("Background work waits for the database: %s", str(error).partition("\n")[0])


@app.task
@waiting_for_database()
def tick() -> None:
    start_due_jobs(_send_to_celery)


def _send_to_celery(run: jobs.Run) -> None:
    queue = SLOW if run.is_large else QUICK
    app.send_task(jobs.registered()[run.job].task, [run.subject], queue=queue)
