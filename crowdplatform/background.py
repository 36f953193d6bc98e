"""The bell that tells `serve` that background work may be due.

Requests only ring it, so they never wait for Redis. What is due is read from the database, and a
lost ring costs no more than the time to the next tick.
"""

import threading

from django.db import transaction

_bell = threading.Event()


def wake() -> None:
    """Ring once the caller's changes can be seen."""
    transaction.on_commit(ring)


def ring() -> None:
    _bell.set()


def wait(seconds: float) -> None:
    _bell.wait(seconds)
    _bell.clear()
