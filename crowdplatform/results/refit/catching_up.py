"""Bringing a small project up to date for a reader, so that results do not depend on timing."""

import time

from assignment.kinds.preference.leaderboard import Entry
from crowdplatform.background import leases
from crowdplatform.projects import size
from crowdplatform.projects.models import Field, Project
from crowdplatform.results import leaderboard, snapshots
from crowdplatform.results.arms import fitting as arms
from crowdplatform.results.refit import refitting, summary
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.field_evidence import FieldEvidence

#: The `size.rows` up to which a request may fit or rescore a whole project.
SMALL = 60_000
_LONGEST_WAIT_SECONDS, _PAUSE_SECONDS = 5, 0.05


def catch_up(project: Project) -> None:
    """Refit under the background job's lease, or wait for the refit that has the lease.

    After a long wait it gives up, and the reader folds in the later answers instead.
    """
    job = arms.JOB if project.arm else refitting.JOB
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while _is_behind(project) and (rows := size.rows(project)) <= SMALL:
        if leases.take(job, project.pk, rows, skip_rest=True):
            with leases.running(job, project.pk):
                # The lease may be free because a refit has ended since the check above.
                if _is_behind(project):
                    _refit(project)
            return
        if time.monotonic() > deadline:
            return
        time.sleep(_PAUSE_SECONDS)


def _refit(project: Project) -> None:
    if project.arm:
        arms.refit(project.pk, also=project.arm)
    else:
        refitting.refit(project.pk)


def current_leaderboard(project: Project, field: Field) -> list[Entry]:
    """Return the leaderboard: of every answer in a small project, and the snapshot's in a large
    one.
    """
    if size.rows(project) > SMALL:
        return summary.read(project, field).leaderboard
    return leaderboard.compute(project, FieldEvidence.of(Evidence.of_project(project), field))


def _is_behind(project: Project) -> bool:
    # Answers keep coming while it runs, so refitting for each would mean a refit for each poll.
    slack = refitting.NEW_SHARE if project.state == Project.State.RUNNING else 0
    recent = snapshots.in_force(project).filter(
        snapshots.MAY_STAND,
        revision__gte=project.revision,
        last_answer__gte=project.last_answer / (1 + slack),
    )
    return project.question_count > 0 and not recent.exists()
