import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import InterfaceError, OperationalError, ProgrammingError

from crowdplatform.accounts import reset_mail
from crowdplatform.accounts.tasks import send_reset_mail
from crowdplatform.celery import QUICK, SLOW, app
from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.tasks import delete_unused_media, run_import
from crowdplatform.ops.metrics import backlogs
from crowdplatform.ops.models import Heartbeat
from crowdplatform.ops.server.job_queues import Job
from crowdplatform.projects.questions import unused_media
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting
from crowdplatform.results.tasks import encode, refit, settle, take_due_encodings
from crowdplatform.webhooks import sending
from crowdplatform.webhooks.tasks import send_webhook
from crowdplatform.work.assigning import rounds
from crowdplatform.work.tasks import advance_round

logger = logging.getLogger(__name__)

#: Each task, and what lists the ids that it is due for, with whether the job is large.
SOURCES = [
    (advance_round, rounds.take_due),
    (refit, refitting.take_due),
    (settle, settling.take_due),
    (encode, take_due_encodings),
    (run_import, imports.take_due),
    (delete_unused_media, unused_media.take_due),
    (send_webhook, sending.take_due),
    (send_reset_mail, reset_mail.take_due),
]


def start_due_jobs(start: Callable[[Job], object]) -> None:
    for task, due in SOURCES:
        for job_id, is_large in due():
            start(Job(task.name, job_id, is_large))
    if Heartbeat.record() and settings.METRICS_TOKEN:
        backlogs.note_encodings()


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
    start_due_jobs(
        lambda job: app.send_task(job.task, [job.id], queue=SLOW if job.is_large else QUICK)
    )
