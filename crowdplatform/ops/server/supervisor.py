"""The parent process of `serve`. It forks the others, replaces any that dies, and stops them."""

import gc
import logging
import multiprocessing
import signal
import threading
import time
from collections.abc import Callable, Mapping
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess

from crowdplatform.background.children import end_with_parent

logger = logging.getLogger(__name__)

#: How long a process has to end by itself, once it is asked to.
GRACE_SECONDS = 25
_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT}
#: What a process does. It is to return soon after the event is set.
Work = Callable[[threading.Event], None]


class Supervisor:
    """This forks the server's processes and watches over them.

    Its own process must have no other thread and no database connection, which a fork would copy.
    """

    def __init__(self, work: Mapping[str, Work]) -> None:
        self._work = work
        self._processes: dict[str, BaseProcess] = {}
        self._stopping = threading.Event()

    def start(self) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: self._stopping.set())
        # The children share what is loaded by now, as long as the collector does not write to it.
        gc.freeze()
        for name in self._work:
            self._fork(name)

    def watch(self) -> None:
        """Replace any process that ends, until SIGTERM or Ctrl-C."""
        while not self._stopping.is_set():
            if not wait([process.sentinel for process in self._processes.values()], timeout=0.2):
                continue
            time.sleep(0.5)  # So that one which dies at once is not forked in a tight loop.
            for name, process in self._processes.items():
                if not process.is_alive() and not self._stopping.is_set():
                    logger.error("The %s ended (%s), and is started again.", name, process.exitcode)
                    self._fork(name)

    def stop(self) -> None:
        deadline = time.monotonic() + GRACE_SECONDS
        for process in self._processes.values():
            process.terminate()
        for process in self._processes.values():
            process.join(max(deadline - time.monotonic(), 0))
            process.kill()

    def _fork(self, name: str) -> None:
        process = multiprocessing.get_context("fork").Process(target=self._run, args=[name])
        process.start()
        self._processes[name] = process

    def _run(self, name: str) -> None:
        """This runs in the child, which has its own copies of the event and the handlers."""
        end_with_parent()
        self._work[name](self._stopping)
