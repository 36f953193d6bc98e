"""The registry of background jobs. An app adds one with a line in its `tasks.py`:

refit = register("refit", refitting.refit, refitting.due, rows=size.rows)
"""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, TypeVar

from celery import current_task, shared_task
from django.conf import settings
from django.db.models import QuerySet
from django.utils.module_loading import autodiscover_modules

from crowdplatform.background import leases

#: A run over this many rows is worth a process of its own.
LARGE = 5_000
#: Each of `side_by_side`'s threads takes memory for its part of the work.
_MOST_THREADS = 4
T = TypeVar("T")
_JOBS: dict[str, "Job"] = {}


class Run(NamedTuple):
    """A job that is due for one subject, and whose lease has been taken."""

    job: str
    subject: int
    is_large: bool

    def __str__(self) -> str:
        return f"{self.job}({self.subject})"


@dataclass(frozen=True)
class Job:
    name: str
    #: It does the work for the subject with this id. It may be killed, and then run again.
    work: Callable[[int], object]
    #: It lists the subjects that have work waiting, from the database alone. Each tick calls it.
    due: Callable[[], QuerySet[Any]]
    #: It says how many rows a subject's run will read, which lengthens the lease.
    rows: Callable[[Any], int] = lambda subject: 0
    #: It says whether a run is large for some other reason than its rows.
    is_large: Callable[[Any], bool] = lambda subject: False
    #: A job rests after each run, unless people are waiting for it.
    rests: bool = True

    @property
    def task(self) -> str:
        """The name by which Celery knows the job."""
        return f"crowdplatform.tasks.{self.name}"

    def take_due(self) -> list[Run]:
        """Take the lease of each subject that is due, where it is free."""
        runs = []
        for subject in self.due().exclude(pk__in=leases.unavailable(self.name).values("subject")):
            rows = self.rows(subject)
            if leases.take(self.name, subject.pk, rows):
                runs.append(Run(self.name, subject.pk, rows >= LARGE or self.is_large(subject)))
        return runs

    def __call__(self, subject: int) -> None:
        with leases.running(self.name, subject, rests=self.rests):
            self.work(subject)


def register(
    name: str, work: Callable[[int], object], due: Callable[[], QuerySet[Any]], **options: Any
) -> Job:
    """Have the scheduler run a job whenever it is due. `Job` explains the arguments."""
    job = _JOBS[name] = Job(name, work, due, **options)

    @shared_task(name=job.task)
    def task(subject: int) -> None:
        job(subject)

    return job


def side_by_side(work: Callable[..., T], *arguments: Sequence[Any]) -> Iterator[T]:
    """Do what `map` does, on several cores if this is a Celery worker.

    In `serve` the other cores are the web processes'. Threads share the job's arrays, and NumPy
    lets them run at once. `work` must make no query.
    """
    if not current_task or len(arguments[0]) < 2:
        yield from map(work, *arguments)
        return
    with ThreadPoolExecutor(min(max(settings.CORES, 2), _MOST_THREADS)) as threads:
        yield from threads.map(work, *arguments)


@cache
def registered() -> dict[str, Job]:
    """Every app's jobs, by name."""
    autodiscover_modules("tasks")
    return _JOBS
