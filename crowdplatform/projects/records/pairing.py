"""The background job that proposes pairs of records, and makes them into questions.

Proposing is slow, and happens outside the lock. Its outcome is stored first, and the questions then
follow in short steps. So a run that is killed leaves a whole project, and the next run goes on.
"""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from assignment import InputError
from assignment.matching import Pairs, Records, propose
from crowdplatform import background
from crowdplatform.background import leases
from crowdplatform.projects import history
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, ProposalPart, Record
from crowdplatform.projects.money import counters
from crowdplatform.projects.records import columns, pair_questions, proposals
from crowdplatform.projects.steps import Steps, delete_pages

JOB = "pair"
#: Up to this many records, a request that needs their pairs proposes them itself.
SMALL = 10_000
#: A draft's records often come in batches. Waiting for the last one saves proposing for each.
_QUIET = timedelta(seconds=3)
_LONGEST_WAIT_SECONDS, _PAUSE_SECONDS = 60, 0.05
#: Pairs. Taking the lock, saving the project and committing cost as much as adding this many.
_SMALLEST_STEP = 400


class _Overtaken(Exception):
    """An import has begun, another run has gone ahead, or the project is being deleted."""


def request(project: Project) -> None:
    """Have pairs proposed again for the locked project. The caller saves it."""
    is_draft = project.state == Project.State.DRAFT
    project.pairing_due_at = timezone.now() + is_draft * _QUIET
    background.wake()


def due() -> QuerySet[Project]:
    waiting = Project.objects.filter(pairing_due_at__lte=timezone.now())
    return waiting.exclude(imports__state__in=["queued", "running"])


def rows(project: Project) -> int:
    return project.record_count


def catch_up(project: Project) -> Project:
    """Return the project as it is once its records are paired, unless it has too many to wait for.

    It raises `ValidationError` if the records have nothing to compare.
    """
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while project.pairing_due_at and project.record_count <= SMALL and time.monotonic() < deadline:
        if leases.take(JOB, project.pk, project.record_count, skip_rest=True):
            with leases.running(JOB, project.pk):
                fault = run(project.pk)
            if fault:
                raise ValidationError(fault)
            return Project.objects.get(pk=project.pk)
        time.sleep(_PAUSE_SECONDS)
        project = Project.objects.get(pk=project.pk)
    return project


def run(project_id: int) -> str:
    """Pair the project's records. If they cannot be compared, it logs and returns the reason."""
    with suppress(_Overtaken, Project.DoesNotExist):
        project = Project.objects.get(pk=project_id, pairing_due_at__isnull=False)
        _check(project, project.proposal)
        try:
            pairs = _propose(project)
        except InputError as error:
            if not project.question_count:  # An earlier proposal would lack the newer records.
                Project.objects.filter(pk=project.pk).update(proposal=None)
            _conclude(project, f"No pairs were proposed. {error}")
            return str(error)
        proposal = _put_in_force(project, pairs)
        _add_questions(project, pairs, proposal)
        added = len(pairs) - project.question_count
        _conclude(project, f"Proposed {added:,} pair{'s' * (added != 1)} of records." * (added > 0))
    return ""


def _propose(project: Project) -> Pairs:
    """Return all of the project's pairs: those that it has, and then the new ones."""
    cells, is_right = _compared_cells(project)
    is_between = project.match == Project.Match.BETWEEN
    records = Records(cells, is_right if is_between else None, project.one_each)
    return propose(records, proposals.load_pairs(project))


def _compared_cells(project: Project) -> tuple[list[dict[str, str]], list[bool]]:
    """Return each record's shown cells, and whether it is on the right.

    A column of the right table goes by the name of the left one that it stands beside.
    """
    left = {name: name for name in columns.shown(project, columns.LEFT)}
    right = {b: a or (f"right.{b}" if b in left else b) for a, b in columns.rows(project) if b}
    cells, is_right = [], []
    stored = Record.objects.numbered(project).order_by("number").values_list("side", "data")
    for side, data in stored.iterator(5000):
        is_right.append(side == columns.RIGHT)
        names = right if is_right[-1] else left
        cells.append({name: data[own] for own, name in names.items() if own in data})
    return cells, is_right


def _put_in_force(before: Project, pairs: Pairs) -> UUID:
    proposal = proposals.stage(before, pairs)
    with locked(before.pk) as project:
        _check(project, before.proposal)
        project.proposal = proposal
        # Two tables' columns that the model compares with each other are shown side by side too.
        project.columns = columns.with_links(project, pairs.aligned.tolist())
        counters.save_revised(project)
    delete_pages(before.pk, ProposalPart.objects.filter(project=before).exclude(proposal=proposal))
    return proposal


def _add_questions(before: Project, pairs: Pairs, proposal: UUID) -> None:
    def add(project: Project, numbers: Sequence[int]) -> None:
        if numbers[0] != project.question_count:
            raise _Overtaken
        step = slice(numbers[0], numbers[-1] + 1)
        pair_questions.append(project, pairs.one[step].tolist(), pairs.other[step].tolist())
        project.revision += 1
        project.save(update_fields=["question_count", "deleted_count", "shortfall", "revision"])

    steps = Steps(before.pk, lambda project: _check(project, proposal), _SMALLEST_STEP)
    steps.write(range(before.question_count, len(pairs)), add)


def _check(project: Project, proposal: UUID | None) -> None:
    is_importing = project.imports.filter(state="running").exists()
    if is_importing or project.proposal != proposal or not project.pairing_due_at:
        raise _Overtaken


def _conclude(before: Project, message: str) -> None:
    with locked(before.pk) as project:
        if project.pairing_due_at == before.pairing_due_at:  # Or else more has changed since.
            project.pairing_due_at = None
        if message:
            history.log(project, None, message)
        if project.question_count > before.question_count:
            ending.reconsider(project)
        ending.finish_if_done(project)
        counters.save_revised(project)
