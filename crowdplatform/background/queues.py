"""Running jobs inside `serve`, where there is no Celery worker to send them to."""

import logging
import multiprocessing
import threading
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from queue import SimpleQueue

from django.db import close_old_connections

from crowdplatform.background import jobs, waking
from crowdplatform.background.children import prepare_for_jobs
from crowdplatform.background.jobs import Run

logger = logging.getLogger(__name__)

NOTABLE_SECONDS = 10


#: It carries out a run. A large run's process must be able to import it.
Perform = Callable[[Run], None]


def _perform(run: Run) -> None:
    close_old_connections()
    jobs.registered()[run.job](run.subject)


class JobQueues:
    """Each kind of job has a queue of its own, so that none waits behind a longer kind."""

    def __init__(self, perform: Perform = _perform) -> None:
        self._perform = perform
        self._queues: dict[tuple[str, bool], _JobQueue] = {}

    def start(self, run: Run) -> None:
        """Queue the run, and return at once. Call this from one thread only."""
        kind = run.job, run.is_large
        if kind not in self._queues:
            self._queues[kind] = _JobQueue(self._perform)
        self._queues[kind].add(run)


class _JobQueue:
    THREADS = 2

    def __init__(self, perform: Perform) -> None:
        self._perform = perform
        self._queue: SimpleQueue[Run] = SimpleQueue()
        #: For each run that is queued or going on, whether it was asked for again since it began.
        self._wanted: dict[Run, bool] = {}
        self._lock = threading.Lock()
        self._threads = 0

    def add(self, run: Run) -> None:
        with self._lock:
            if run not in self._wanted:
                self._queue.put(run)
            self._wanted[run] = True
            if self._threads < min(len(self._wanted), self.THREADS):
                self._threads += 1
                threading.Thread(target=self._work, daemon=True).start()

    def _work(self) -> None:
        child = _Child()
        while True:
            run = self._queue.get()
            with self._lock:
                self._wanted[run] = False
            _carry_out(run, self._perform, child)
            with self._lock:
                if self._wanted[run]:
                    self._queue.put(run)
                else:
                    del self._wanted[run]


def _carry_out(run: Run, perform: Perform, child: "_Child") -> None:
    start = time.monotonic()
    try:
        if run.is_large:
            child.carry_out(run, perform)
            # The child cannot wake this process's scheduler by itself.
            waking.wake_now()
        else:
            perform(run)
    except BrokenProcessPool:
        logger.error("The process of %s was killed, perhaps for lack of memory.", run)
    except Exception:
        logger.exception("%s failed.", run)
    else:
        seconds = time.monotonic() - start
        level = logging.INFO if seconds > NOTABLE_SECONDS else logging.DEBUG
        logger.log(level, "%s took %.1f s.", run, seconds)


class _Child:
    """A process for large jobs, which in a thread would keep the GIL from the small ones."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None

    def carry_out(self, run: Run, perform: Perform) -> None:
        # A forked copy would inherit other threads' locks and database connections.
        self._pool = self._pool or ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn"), initializer=prepare_for_jobs
        )
        try:
            self._pool.submit(perform, run).result()
        except BrokenProcessPool:
            self._pool = None
            raise
