"""The Celery app, for `celery -A crowdplatform worker` and `celery -A crowdplatform beat`.

Messages are hints. Whatever is lost with a message, a worker or Redis itself is still due in the
database, where a later tick finds it. So nothing is redelivered and no result is kept.
"""

import multiprocessing
import os
import tempfile
from typing import Any

from celery import Celery
from celery.signals import worker_init
from django.conf import settings
from kombu.entity import Queue

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "crowdplatform.settings")

TICK_SECONDS = 1
#: Unsent after this long, a tick is dropped: there are newer ones behind it.
TICK_EXPIRY_SECONDS = 30
QUICK, SLOW = "quick", "slow"

app = Celery("crowdplatform")
app.conf.update(
    broker_url=settings.REDIS_URL or "memory://",
    broker_connection_timeout=1,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    # With the defaults, sending to a frozen Redis hangs for most of a minute.
    broker_transport_options={"socket_timeout": 1, "socket_connect_timeout": 1, "max_retries": 0},
    task_publish_retry=False,
    task_ignore_result=True,
    task_queues=[Queue(name, routing_key=name) for name in (QUICK, SLOW)],
    task_default_queue=QUICK,
    worker_enable_remote_control=False,
    # A child takes a task only when it is free, so that nothing queues behind a long one.
    worker_disable_prefetch=True,
    worker_prefetch_multiplier=1,
    worker_max_memory_per_child=1_000_000,
    worker_hijack_root_logger=False,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "tick": {
            "task": "crowdplatform.background.tasks.tick",
            "schedule": TICK_SECONDS,
            "options": {"expires": TICK_EXPIRY_SECONDS},
        }
    },
)
app.autodiscover_tasks()


@worker_init.connect
def _use_no_folder_of_its_own(**_: Any) -> None:
    """Keep the worker's pool from making a temporary folder.

    The pool would make a temporary folder for nameless files, and leave it if it were killed.
    """
    process: Any = multiprocessing.current_process()
    process._config["tempdir"] = tempfile.gettempdir()
