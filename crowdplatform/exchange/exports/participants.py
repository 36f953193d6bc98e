"""A row for each go at a panel's study, to hold against the panel's own list of submissions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime

from crowdplatform.exchange.exports.options import Options, Table
from crowdplatform.projects.models import Participation, Project
from crowdplatform.projects.panels import participations

ID_COLUMNS = ("study_id", "session_id")
_COLUMNS = ("worker", *ID_COLUMNS, "outcome", "code", "answers", "quota", "reward")


def table(project: Project, options: Options) -> Table:
    def rows() -> Iterator[Sequence[object]]:
        for goes in _by_worker(project).values():
            ends = [go.answers_before for go in goes[1:]] + [goes[0].worker.work_count]
            for go, end in zip(goes, ends, strict=True):
                yield (
                    *(go.worker.name, go.study_id, go.session_id, go.outcome or "working", go.code),
                    *(end - go.answers_before, go.invitation.quota, options.money(go.reward)),
                    *(at and at.isoformat("T", "seconds") for at in (go.started_at, go.ended_at)),
                )

    return Table((*_COLUMNS, "started", "ended"), rows())


class PanelIds:
    """The columns of study and session ids that are added to another download.

    A project that has no such ids gets no columns.
    """

    def __init__(self, project: Project) -> None:
        self.columns = ID_COLUMNS if participations.have_ids(project) else ()
        self._goes = _by_worker(project) if self.columns else {}

    def of(self, worker_id: int, at: datetime | None = None) -> tuple[str | None, ...]:
        """Return the ids of the participation that the worker was in at `at`, or their latest."""
        for go in reversed(self._goes.get(worker_id, ())):
            if at is None or go.started_at <= at:
                return go.study_id, go.session_id
        return (None,) * len(self.columns)


def _by_worker(project: Project) -> dict[int, list[Participation]]:
    goes = defaultdict(list)
    for participation in participations.of_project(project):
        goes[participation.worker_id].append(participation)
    return goes
