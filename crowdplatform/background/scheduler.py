"""The process of `serve` that keeps background work going. No request ever waits for it."""

import logging
import multiprocessing
import threading
import time

from django.conf import settings
from django.db import close_old_connections
from kombu.exceptions import KombuError
from redis import RedisError

from crowdplatform.background import tasks, waking
from crowdplatform.background.models import Heartbeat
from crowdplatform.background.queues import JobQueues
from crowdplatform.celery import TICK_EXPIRY_SECONDS, TICK_SECONDS

logger = logging.getLogger(__name__)

#: Every answer wakes the scheduler, so ticks are spaced out.
PAUSE_SECONDS = 0.1
#: Ticks may take at most this share of one core.
CORE_SHARE = 0.04
#: What a tick costs on Celery cannot be measured here. This pause keeps it near the same share.
CELERY_PAUSE_SECONDS = 0.4
REDIS_RETRY_SECONDS = 5


class Scheduler:
    """It sends each tick to Celery, or runs it here if there is no Redis or it does not answer."""

    def __init__(self) -> None:
        self._queues = JobQueues()
        self._redis_failed_at: float | None = None
        self._looked_for_workers_at = time.monotonic()
        self._has_no_workers = False

    def run(self, stopping: threading.Event) -> None:
        """Tick until `stopping` is set. A job that is cut short is still due at the next start."""
        threading.Thread(target=self._keep_ticking, daemon=True).start()
        while not stopping.is_set():
            time.sleep(PAUSE_SECONDS)
        for child in multiprocessing.active_children():
            child.kill()

    def _keep_ticking(self) -> None:
        while True:
            start = time.thread_time()
            try:
                with tasks.waiting_for_database():
                    self.tick()
            except Exception:
                logger.exception("The tick failed.")
            least = CELERY_PAUSE_SECONDS if settings.REDIS_URL else PAUSE_SECONDS
            pause = min(max(least, (time.thread_time() - start) / CORE_SHARE), 1)
            # Ticks that nobody takes would pile up in Redis.
            time.sleep(TICK_EXPIRY_SECONDS if self._has_no_workers else pause)
            waking.wait(TICK_SECONDS)

    def tick(self) -> None:
        close_old_connections()
        if settings.REDIS_URL and self._send():
            self._look_for_workers()
        else:
            self._has_no_workers = False
            tasks.start_due_jobs(self._queues.start)

    def _send(self) -> bool:
        failed_at = self._redis_failed_at
        if failed_at and time.monotonic() < failed_at + REDIS_RETRY_SECONDS:
            return False
        try:
            tasks.tick.apply_async(expires=TICK_EXPIRY_SECONDS)
        except (KombuError, RedisError) as error:
            if not failed_at:
                logger.warning("Redis is away, so tasks run here until it is back: %s", error)
            self._redis_failed_at = time.monotonic()
            return False
        if failed_at:
            logger.info("Redis is back, and tasks go to Celery again.")
        self._redis_failed_at = None
        return True

    def _look_for_workers(self) -> None:
        if time.monotonic() < self._looked_for_workers_at + TICK_EXPIRY_SECONDS:
            return
        self._looked_for_workers_at = time.monotonic()
        self._has_no_workers = Heartbeat.is_stalled()
        if self._has_no_workers:
            logger.warning(
                "No Celery worker takes tasks. Start `celery -A crowdplatform worker` with this "
                "environment, or unset REDIS_URL."
            )
