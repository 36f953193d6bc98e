"""Temporary folders that do not outlive a killed process for long.

Each holds a lock file, which the system frees however its process ends.
"""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.core.files import locks

_PREFIX, _LOCK = "crowdplatform-scratch-", "in-use"


@contextmanager
def folder(parent: Path) -> Iterator[Path]:
    sweep(parent)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent) as name,
        Path(name, "new").open("wb") as file,
    ):
        # It gets its name once it is locked, so that no sweep can come in between.
        locks.lock(file, locks.LOCK_EX)
        Path(name, "new").rename(Path(name, _LOCK))
        yield Path(name)


def sweep(parent: Path) -> None:
    """Delete the folders whose process has ended."""
    for lock in list(parent.glob(f"{_PREFIX}*/{_LOCK}")):
        with suppress(OSError):  # It has just been deleted, or is another user's.
            with lock.open("r+b") as file:
                is_abandoned = locks.lock(file, locks.LOCK_EX | locks.LOCK_NB)
            if is_abandoned:
                shutil.rmtree(lock.parent)
