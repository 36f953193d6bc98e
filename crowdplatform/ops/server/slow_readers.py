"""A download that is read slowly, or not at all, must not take a thread from everyone else.

Waitress buffers 16 MB of a reply, and then makes the thread that writes it wait, for ever.
"""

import threading
import time
from typing import Any

from waitress.channel import HTTPChannel

_resizing = threading.Lock()


class PatientChannel(HTTPChannel):
    """A thread that has to wait gets a stand-in. A reader who has stalled is hung up on."""

    _has_stand_in = False
    _waits_since: float | None = None

    def write_soon(self, data: Any) -> int:
        if self.total_outbufs_len > self.adj.outbuf_high_watermark and not self._has_stand_in:
            self._has_stand_in = True
            self._add_threads(1)
        return super().write_soon(data)

    def service(self) -> None:
        try:
            super().service()
        finally:
            if self._has_stand_in:
                self._has_stand_in = False
                self._add_threads(-1)

    def writable(self) -> bool:
        """Whether there is output to send. A client that has stopped reading is cut off.

        Waitress's loop calls this on each pass.
        """
        if not self.total_outbufs_len:
            self._waits_since = None
        elif self._waits_since is None:
            self._waits_since = time.time()
        elif time.time() > max(self._waits_since, self.last_activity) + self.adj.channel_timeout:
            self.handle_close()
            return False
        return super().writable()

    def _add_threads(self, count: int) -> None:
        pool = self.server.task_dispatcher
        with _resizing:
            with pool.lock:
                running = len(pool.threads) - pool.stop_count
            pool.set_thread_count(running + count)
