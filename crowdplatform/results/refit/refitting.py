"""Fitting every field, and publishing the outcome as a snapshot."""

from collections import ChainMap
from dataclasses import asdict
from datetime import timedelta

from django.db.models import Exists, F, FloatField, OuterRef, Q, QuerySet
from django.db.models.functions import Greatest
from django.utils import timezone

from assignment import POLICIES
from assignment.arrays import prefixed
from assignment.boards.choosing import SHORTLIST
from assignment.boards.form_board import FittedField, FormBoard
from assignment.quality.finishing import exhausted, reached
from crowdplatform.background import leases
from crowdplatform.background.jobs import LARGE
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project
from crowdplatform.projects.packing import pack
from crowdplatform.projects.questions.round_targets import RoundTargets
from crowdplatform.results import model_workers, predictors, snapshots
from crowdplatform.results.delivered import holding
from crowdplatform.results.models import Snapshot
from crowdplatform.results.quality import curve, workers
from crowdplatform.results.refit import matching, warm_start
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.fitting import Fitted, fit_fields

JOB = "refit"
#: While a project runs, new answers up to this share of its snapshot's can just be folded in.
NEW_SHARE = 0.1
#: How long a large project does that. Publishing a snapshot makes its workers wait.
LONGEST_FOLDING = timedelta(seconds=15)


def due() -> QuerySet[Project]:
    """Return the projects whose snapshot is behind."""
    can_wait = Q(
        project__state=Project.State.RUNNING,
        question_count__gte=LARGE - F("answer_count"),
        created_at__gt=timezone.now() - LONGEST_FOLDING,
        # The board must not run out meanwhile.
        last_answer__gt=Greatest(
            OuterRef("last_answer") / (1 + NEW_SHARE),
            OuterRef("last_answer") - SHORTLIST / 4,
            output_field=FloatField(),
        ),
    )
    good_enough = snapshots.readable().filter(
        Q(last_answer=OuterRef("last_answer")) | can_wait,
        snapshots.MAY_STAND,
        project=OuterRef("pk"),
        revision=OuterRef("revision"),
        round_number=OuterRef("round_number"),
    )
    behind = Project.objects.filter(~Exists(good_enough), question_count__gt=0)
    return behind.exclude(pk__in=leases.in_use("pair").values("subject"))  # More are on their way.


def refit(project_id: int) -> None:
    """Fit the project and publish a snapshot.

    Running twice is safe: only a newer one is published.
    """
    project = Project.objects.filter(pk=project_id, question_count__gt=0).first()
    if project is None:
        return
    holding.review_provisional(project)
    start, aids = warm_start.WarmStart.of(project), curve.aids(project)
    fitted = fit_fields(project, start)
    if publish(project, fitted, is_warm=start is not None):
        main = fitted[project.main_field.key]
        curve.record(project, main.summary.estimate, aids)
        if early_ending := _early_ending(project, list(fitted.values()), main.evidence.whole):
            _stop(project, early_ending)


def publish(
    project: Project, fitted: dict[str, Fitted], scores: object = None, *, is_warm: bool = False
) -> bool:
    """Store the fits as a snapshot, and return whether it is the newest."""
    evidence = fitted[project.main_field.key].evidence.whole
    declined = dict(ChainMap(*(each.declined for each in fitted.values())))
    fits = {key: each.fit for key, each in fitted.items()}
    models = predictors.to_arrays(fits, fitted[project.main_field.key].encoding)
    quality = workers.verdicts(declined)
    for key, each in fitted.items():
        models |= prefixed(key, each.fit.to_arrays())
        quality |= prefixed(key, workers.measure(each.fit, each.evidence, each.reported.result))
    board = _board(project, fitted, evidence).to_arrays() | {"declined": quality["declined"]}
    snapshot = Snapshot(
        format=Snapshot.FORMAT,
        project=project,
        arm=project.arm,
        revision=project.revision,
        question_count=project.question_count,
        last_answer=project.last_answer,
        round_number=project.round_number,
        last_settlement=project.last_settlement,
        last_batch=project.last_batch,
        rewrites=project.rewrites,
        is_warm=is_warm,
        answer_count=len(evidence.everything),
        basis=snapshots.basis(project),
        model=pack(models),
        workers=pack(quality | model_workers.queues(project, fitted)),
        summary={key: asdict(each.summary) for key, each in fitted.items()},
        scores=scores,
    )
    fields = [(each.reported, each.fit.prior) for each in fitted.values()]
    parts = {snapshots.BOARD: board} | warm_start.to_keep(project, evidence)
    if outcome := fitted[project.main_field.key].outcome:
        parts[snapshots.TO_HOLD] = matching.to_hold(fits[project.main_field.key], outcome)
    return snapshots.publish(snapshot, fields, outcome.clusters if outcome else None, parts)


def _board(project: Project, fitted: dict[str, Fitted], evidence: Evidence) -> FormBoard:
    wanted = evidence.with_room(project.r_max)
    policy = "uniform" if project.compare and not project.arm else project.policy  # Arms choose.
    # A board that holds every question serves any round. A shortlist must be of this round's.
    if POLICIES[policy].uses_rounds and wanted.sum() > SHORTLIST:
        wanted = wanted & (
            evidence.count < RoundTargets.of(project).caps(evidence.numbers, project.r_min)
        )
    fields = {
        key: FittedField(
            each.fit,
            each.evidence.answers,
            each.field.weight,
            is_optional=not each.field.required or bool(each.field.shown_if),
        )
        for key, each in fitted.items()
        if each.field.type.is_inferred
    }
    return FormBoard.prepare(
        fields,
        evidence.counted,
        policy,
        open=wanted,
        count=evidence.count,
        r_min=project.r_min,
    )


def _early_ending(
    project: Project, fitted: list[Fitted], evidence: Evidence
) -> Project.Ending | None:
    """Return a reason to finish early, if every field that has any weight calls for it."""
    fitted = [each for each in fitted if each.field.type.is_inferred and each.field.weight > 0]
    if project.state != Project.State.RUNNING or project.shortfall or not fitted:
        return None
    if (target := project.target_quality) is not None and all(
        reached(target, each.summary.estimate, each.summary.audit) for each in fitted
    ):
        return Project.Ending.TARGET
    with_room = evidence.with_room(project.r_max)
    if project.settle_at is not None and not with_room.any():
        return None  # It waits for more questions.
    if project.stop_when_no_gain and all(
        exhausted(each.fit, each.evidence.answers, with_room) for each in fitted
    ):
        return Project.Ending.NO_GAIN
    return None


def _stop(fitted: Project, reason: Project.Ending) -> None:
    with locked(fitted.pk) as project:
        if project.state == Project.State.RUNNING and project.revision == fitted.revision:
            ending.finish(project, reason)
            project.save(update_fields=["state", "ending"])
