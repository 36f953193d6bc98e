"""Transactions that write, and that take their turn fairly on SQLite."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.core.files import locks
from django.db import connection, transaction

_threads = threading.Lock()


@contextmanager
def queued() -> Iterator[None]:
    """Open a transaction. On SQLite, which has one writer at a time, first wait in line."""
    # Inside a transaction, this thread already is SQLite's one writer and must not wait for others.
    must_queue = connection.vendor == "sqlite" and not connection.in_atomic_block
    with _sqlite_queue() if must_queue else nullcontext(), transaction.atomic():
        yield


@contextmanager
def _sqlite_queue() -> Iterator[None]:
    """Wait in a queue for the turn to write. SQLite's own writers poll, so one can starve.

    Only the holder of `-queue` waits for `-writer`. So a process that writes in many short steps,
    as an import does, has to let the waiting one in between them.
    """
    path = connection.settings_dict["NAME"]
    with _threads:
        queue = _lock(f"{path}-queue")
        try:
            writer = _lock(f"{path}-writer")
        finally:
            os.close(queue)
        try:
            yield
        finally:
            os.close(writer)


def _lock(path: str) -> int:
    """Wait for a file's lock, and return the descriptor that holds it until it is closed.

    A file object would make three times as many system calls, in every HIT.
    """
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o666)
    try:
        locks.lock(descriptor, locks.LOCK_EX)
    except BaseException:
        os.close(descriptor)
        raise
    return descriptor
