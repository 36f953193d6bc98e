"""Waking the scheduler of `serve` when background work may be due.

A request only writes a byte to a pipe, so it never waits for Redis. What is due is read from the
database, so a wake-up that is missed costs no more than the time to the next tick.
"""

import os
import select
from contextlib import suppress

from django.db import transaction

# The processes that `serve` forks share it. Elsewhere nobody reads it, and it just fills up.
_reader, _writer = os.pipe()
os.set_blocking(_writer, False)
_PIPE_BYTES = 2**16


def wake() -> None:
    """Wake the scheduler once the caller's transaction has committed."""
    transaction.on_commit(wake_now)


def wake_now() -> None:
    with suppress(BlockingIOError):
        os.write(_writer, b"!")


def wait(seconds: float) -> None:
    if select.select([_reader], [], [], seconds)[0]:
        os.read(_reader, _PIPE_BYTES)
