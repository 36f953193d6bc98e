"""A process's requests take turns, since threads that share Python's lock slow each other down.

Each call to SQLite lets go of that lock. Busy threads then swap many times in one request, also
while one of them keeps every other writer of the database waiting.
"""

import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

#: No request waits longer than this for its turn, however slow the ones before it are.
LONGEST_WAIT_SECONDS = 0.05


class InTurns:
    """Each request waits for the one before it to make its reply. Sending that takes no turn."""

    def __init__(
        self, application: WSGIApplication, patience: float = LONGEST_WAIT_SECONDS
    ) -> None:
        self._application, self._patience = application, patience
        self._joining = threading.Lock()
        self._last_done = threading.Event()
        self._last_done.set()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        done = threading.Event()
        with self._joining:
            ahead, self._last_done = self._last_done, done
        try:
            ahead.wait(self._patience)
            return self._application(environ, start_response)
        finally:
            done.set()
