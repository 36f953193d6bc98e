"""BTSK's rounds on a live site, where a round cannot wait for workers who may never come."""

from datetime import datetime, timedelta

import numpy as np
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from assignment import POLICIES
from crowdplatform import background
from crowdplatform.background.models import Lease
from crowdplatform.projects.arms import books
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Arm, Hit, Project, Round, Skip, Worker
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.projects.people import linking
from crowdplatform.projects.questions.round_targets import RoundTargets
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.field_evidence import FieldEvidence
from crowdplatform.work.assigning.reasons import Reason

JOB = "advance_round"
#: A round waits this long for a worker who has gone quiet, or for a HIT in progress.
PATIENCE = timedelta(seconds=60)


def due() -> QuerySet[Project]:
    """Return the projects where a worker has come by since their round was last looked at."""
    looked = Lease.objects.filter(
        subject=OuterRef("project"), job=JOB, attempts=0, taken_at__gte=OuterRef("last_seen_at")
    )
    callers = Worker.objects.filter(~Exists(looked), last_seen_at__gt=timezone.now() - PATIENCE)
    with_rounds = Q(policy__in=[name for name, policy in POLICIES.items() if policy.uses_rounds])
    return Project.objects.filter(
        Exists(callers.filter(project=OuterRef("pk"))),
        with_rounds | Exists(Arm.objects.filter(with_rounds, project=OuterRef("pk"))),
        state=Project.State.RUNNING,
    )


def advance(project_id: int) -> None:
    """Open the next round if no active worker can add to this one. Safe to run twice."""
    now = timezone.now()
    project = Project.objects.filter(pk=project_id, state=Project.State.RUNNING).first()
    if project is None or not (active := list(_active_workers(project, now))):
        return
    whole = Ledger.read(project, now)
    for ledger in books.read(whole, now) if project.compare else [whole]:
        if POLICIES[ledger.project.policy].uses_rounds:
            _advance(ledger, active, now)


def _advance(ledger: Ledger, active: list[Worker], now: datetime) -> None:
    """The ledger is a project's or an arm's, and each arm has rounds of its own."""
    project = ledger.project
    evidence = Evidence.of_project(project)
    held, held_long = _holds(project, now)
    missing = RoundTargets.of(project).caps(evidence.numbers, project.r_min) - evidence.count
    unfilled = evidence.with_room(project.r_max) & (missing > 0)
    answerable = _answerable(project, evidence, active)
    if (unfilled & answerable & (missing > held_long)).any():
        return

    eligible = evidence.with_room(project.r_max) & answerable & (held == 0)
    affordable = ledger.spare(project.question_count)
    if affordable and eligible.any():
        field = project.main_field
        answers = FieldEvidence.of(evidence, field).answers
        chosen = POLICIES[project.policy].next_round(
            field.task.label_task, answers, eligible, project.round_alpha, affordable
        )
        _open(project, RoundTargets.one_more_each(chosen, evidence.count), int(unfilled.sum()))


def _active_workers(project: Project, now: datetime) -> QuerySet[Worker]:
    willing = ["", Reason.HELD, Reason.NEXT_ROUND]
    return project.workers.filter(
        blocked=False, last_seen_at__gt=now - PATIENCE, turned_away__in=willing
    )


def _holds(project: Project, now: datetime) -> tuple[NDArray, NDArray]:
    """Count each question's answers in flight: all of them, and those that have been held for
    long.
    """
    held, held_long = np.zeros((2, project.question_count), int)
    hits = Hit.objects.holding(project, now).filter(kind=Hit.Kind.WORK)
    for hit in hits.only("questions", "arms", "created_at"):
        numbers = [n for n in hit.questions if not project.arm or project.arm in hit.arms_of(n)]
        numbers = [number for number in numbers if number < project.question_count]
        held[numbers] += 1
        held_long[numbers] += hit.created_at < now - PATIENCE
    return held, held_long


def _answerable(project: Project, evidence: Evidence, active: list[Worker]) -> NDArray:
    """Mark the questions that some active worker has not skipped or answered, here or elsewhere."""
    answers, size = evidence.everything, project.question_count
    theirs = np.isin(answers.worker, [worker.number for worker in active])
    skips = Skip.objects.filter(worker__in=active).values_list("worker__number", "question__number")
    elsewhere = linking.answers_elsewhere(active)
    more = [*skips, *elsewhere.values_list("worker__linked_to__number", "question__number")]
    worker, question = np.array(more, int).reshape(-1, 2).T
    worker = np.concatenate([answers.worker[theirs], worker])
    question = np.concatenate([answers.question[theirs], question])
    # A linked worker may have met a question in both places, and counts once.
    met = np.unique((worker * size + question)[question < size]) % size
    return np.bincount(met, minlength=size) < len(active)


def _open(planned: Project, targets: RoundTargets, unfilled: int) -> None:
    with locked(planned.pk) as project:
        runner = project.arms.get(policy=planned.arm) if planned.arm else project
        if (runner.round_number, project.revision) != (planned.round_number, planned.revision):
            return
        now, open_round = timezone.now(), project.rounds.filter(arm=planned.arm, closed_at=None)
        open_round.update(closed_at=now, unfilled=unfilled)
        runner.round_number += 1
        runner.save(update_fields=["round_number"])
        Round.objects.create(
            project=project,
            arm=planned.arm,
            number=runner.round_number,
            size=len(targets.questions),
            targets=targets.packed(),
            opened_at=now,
        )
        background.wake()
