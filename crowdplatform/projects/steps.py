"""Long writes, cut into transactions so short that a worker hardly notices waiting for one."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from django.db.models import QuerySet

from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project

#: How long a step should hold the lock: about as long as it takes to serve a HIT.
STEP_SECONDS = 0.015
#: Rows. Without a floor, a disk that is slow to commit would get one row a step.
SMALLEST_STEP = 100
_LARGEST_STEP = 2000
_IDS_READ_AT_ONCE = 20_000
T = TypeVar("T")


class Steps:
    """A long write, done in steps that are each sized by how long the last one took.

    `check` is called inside the lock before each step, and raises to stop.
    """

    def __init__(
        self, project_id: int, check: Callable[[Project], None] = lambda _: None, smallest: int = 0
    ) -> None:
        self._project_id, self._check = project_id, check
        self._size = self._smallest = smallest or SMALLEST_STEP

    def write(self, rows: Sequence[T], write: Callable[[Project, Sequence[T]], object]) -> None:
        """Call `write` with the locked project and each run of the rows."""
        done = 0
        while step := rows[done : done + self._size]:
            with locked(self._project_id) as project:
                self._check(project)
                start = time.perf_counter()
                write(project, step)
            done += len(step)
            if len(step) == self._size:
                self._resize(time.perf_counter() - start)

    def delete(self, rows: QuerySet) -> None:
        self._size, every = self._smallest, rows.model._base_manager
        while ids := list(rows.values_list("pk", flat=True)[:_IDS_READ_AT_ONCE]):
            self.write(ids, lambda _, step: every.filter(pk__in=step).only("pk").delete())

    def _resize(self, seconds: float) -> None:
        """Adjust the size of a step, but gradually, since one commit may be slow by chance."""
        factor = min(max(STEP_SECONDS / seconds, 0.7), 2)
        self._size = min(max(round(self._size * factor), self._smallest), _LARGEST_STEP)


def delete_pages(project_id: int, pages: QuerySet) -> None:
    """Delete rows that hold packed arrays, a few at a time, since each can be megabytes."""
    Steps(project_id, smallest=1).delete(pages)
