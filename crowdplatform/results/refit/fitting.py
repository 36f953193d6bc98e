"""Fitting each field to every answer, and working out all that is told of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from uuid import UUID

from numpy.typing import NDArray

from assignment import POLICIES, Fit, fitting
from assignment.field_task import FieldTask
from assignment.matching import Outcome
from crowdplatform.background.jobs import side_by_side
from crowdplatform.learning import vectors
from crowdplatform.projects.models import Field, Project
from crowdplatform.projects.review import blind_labels
from crowdplatform.results import leaderboard
from crowdplatform.results.delivered import holding
from crowdplatform.results.feed import frozen
from crowdplatform.results.quality import breakdown, measuring
from crowdplatform.results.refit import checked, matching, reporting, value_tables
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.field_evidence import FieldEvidence
from crowdplatform.results.refit.predictions import distributions
from crowdplatform.results.refit.reporting import Reported
from crowdplatform.results.refit.summary import Summary
from crowdplatform.results.refit.warm_start import WarmStart


@dataclass(frozen=True)
class Fitted:
    field: Field
    evidence: FieldEvidence
    fit: Fit
    reported: Reported
    summary: Summary
    declined: dict[int, str]
    unaided: measuring.Unaided | None
    #: Where the questions are pairs of records.
    outcome: Outcome | None
    #: The key of the vectors that it learnt from.
    encoding: UUID | None = None


def fit_fields(project: Project, start: WarmStart | None = None) -> dict[str, Fitted]:
    """Fit a project, or an arm's view of one, as it stood when it was read."""
    whole, fields = Evidence.of_project(project, start and start.loaded), project.fitted_fields
    copies = len(whole.decisions)  # At most: see `FieldEvidence.training`.
    encoding = vectors.key_in_force(project) if project.learn else None
    matrix = vectors.load(project, stop=project.question_count + copies) if project.learn else None
    values = value_tables.by_field(whole.all_values, fields)
    parts = [
        FieldEvidence.of(whole, each, distributions(project, each, whole.ids), values.pop(each.key))
        for each in fields
    ]
    tasks = [matching.task_to_fit(project, field, whole) for field in fields]
    starts = [start and start.fits[field.key] for field in fields]
    fitted: dict[str, Fitted] = {}
    learnt = side_by_side(partial(_learn, project, matrix), parts, tasks, starts)
    for part, (fit, declined) in zip(parts, learnt, strict=True):
        own = _told(project, part, fit, declined, fitted)
        fitted[part.field.key] = replace(own, encoding=encoding)
    return fitted


def _learn(
    project: Project,
    matrix: NDArray | None,
    evidence: FieldEvidence,
    task: FieldTask,
    start: Fit | None,
) -> tuple[Fit, dict[int, str]]:
    """Return one field's fit, and whom it declines. This needs no other field, and makes no query.

    The `matrix` of vectors has rows of zeros after the real questions.
    """
    training = evidence.training
    # The copies get no vector, or a question's prior would see its own answers through them.
    matrix = None if matrix is None else matrix[: training.n_questions]
    fit = fitting.fit(task, training, vectors=matrix, start=start)
    may_decline = project.decline_workers and evidence.field.weight > 0
    may_decline &= bool(project.arm or not project.compare)  # Each arm declines for itself.
    declined = POLICIES[project.policy].declined(fit, training) if may_decline else {}
    return _without_copies(fit, len(evidence.whole.numbers)), declined


def _told(
    project: Project,
    evidence: FieldEvidence,
    fit: Fit,
    declined: dict[int, str],
    earlier: Mapping[str, Fitted],
) -> Fitted:
    """Work out all that is told of one field, which may depend on the `earlier` ones."""
    field, whole = evidence.field, evidence.whole
    answers = evidence.answers.replace(prior=fit.prior)
    uses_content = fit.content is not None and fit.content.is_used

    def report(fit: Fit) -> Reported:
        return reporting.reported(field, fit, fit.beliefs, answers, uses_content)

    own, crowds = report(fit), {key: each.unaided for key, each in earlier.items()}
    unaided = measuring.unaided(project, fit, evidence, own, uses_content, crowds)
    audit, fit = measuring.audited(project, fit, evidence, unaided) if unaided else (None, fit)
    if audit:
        own = report(fit)
    own, outdated = holding.compared(project, own, whole)
    reported = reporting.where_asked(own, {key: each.reported for key, each in earlier.items()})
    reported = frozen.applied(reported, whole)
    reported = checked.applied(project, reported, fit, whole, blind_labels.by_number(project))
    has_leaderboard = field in leaderboard.fields_with_one(project)
    ranking = leaderboard.compute(project, evidence) if has_leaderboard else []
    summary = Summary.of(fit, evidence, reported, audit, ranking)
    summary = replace(summary, withdrawn=summary.withdrawn - project.deleted_count)
    if unaided:
        summary = replace(summary, audit_results=measuring.sampled_results(project, unaided))
    sample = breakdown.Sample.of(project, field, unaided) if unaided else None
    outcome = matching.reported_outcome(project, fit, evidence)
    summary = replace(
        summary,
        matching=matching.figures(fit, outcome, sample),
        outdated=outcome.outdated if outcome else outdated,
        shares=breakdown.label_shares(evidence, reported, sample),
        sources=breakdown.source_scores(fit, evidence, sample) if sample else [],
    )
    return Fitted(field, evidence, fit, reported, summary, declined, unaided, outcome)


def _without_copies(fit: Fit, n_questions: int) -> Fit:
    """Drop the copies that `FieldEvidence.training` numbers after the real questions."""
    real: Any = slice(n_questions)
    content = fit.content
    if content and content.exploration:
        content = replace(content, exploration=content.exploration.select(real))
    return replace(
        fit,
        beliefs=fit.beliefs.select(real),
        posterior=fit.posterior.select(real),
        prior=fit.prior and fit.prior.select(real),
        content=content,
    )
