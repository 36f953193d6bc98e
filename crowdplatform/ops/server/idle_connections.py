"""A worker's browser keeps its connection open while they think. That must cost nobody else time.

Waitress's loop visits every connection on every pass, and makes several passes for one request.
"""

import selectors
import time
from typing import Any

from waitress import wasyncore
from waitress.channel import HTTPChannel

_IDLE_SECONDS = 1


def is_in_flight(channel: HTTPChannel) -> bool:
    """Whether a request is being received, worked on or answered."""
    return bool(channel.request or channel.requests or channel.total_outbufs_len)


class IdleConnections(wasyncore.dispatcher):
    """This takes the place of all idle connections in the loop. The kernel says which to wake."""

    connected = True

    def __init__(self, sockets: dict[int, Any]) -> None:
        super().__init__(map=sockets)
        self._sockets, self._swept_at = sockets, 0.0
        self._selector: Any = selectors.DefaultSelector()
        self._parked: set[int] = set()

    def awake(self) -> dict[int, Any]:
        """Return what the loop's next pass is to watch, by descriptor."""
        if time.time() > self._swept_at + _IDLE_SECONDS:
            self._sweep()
        watched = {number: self._sockets[number] for number in self._sockets.keys() - self._parked}
        return watched | {self._selector.fileno(): self}

    def writable(self) -> bool:
        return False

    def handle_read(self) -> None:
        for key, _ in self._selector.select(0):
            self._wake(key.fd)

    def close(self) -> None:
        self._selector.close()

    def _sweep(self) -> None:
        self._swept_at = time.time()
        for number, channel in list(self._sockets.items()):
            if not isinstance(channel, HTTPChannel):
                continue
            # Waitress marks one that has timed out as writable, and the loop then closes it.
            is_idle = not (is_in_flight(channel) or channel.writable())
            if number in self._parked:
                if not is_idle:
                    self._wake(number)
            elif is_idle and channel.last_activity < self._swept_at - _IDLE_SECONDS:
                self._selector.register(number, selectors.EVENT_READ)
                self._parked.add(number)

    def _wake(self, number: int) -> None:
        self._selector.unregister(number)
        self._parked.remove(number)
