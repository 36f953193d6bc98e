"""Fitting one field to every answer, and working out all that is told of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from numpy.typing import NDArray

from assignment import POLICIES, Fit, fitting
from assignment.matching import Clusters
from crowdplatform.projects.models import Field, Project
from crowdplatform.projects.review import blind_labels
from crowdplatform.results import leaderboard
from crowdplatform.results.feed import frozen
from crowdplatform.results.quality import breakdown, measuring
from crowdplatform.results.refit import checked, matching, reporting
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.field_evidence import FieldEvidence
from crowdplatform.results.refit.predictions import distributions
from crowdplatform.results.refit.reporting import Reported
from crowdplatform.results.refit.summary import Summary


@dataclass(frozen=True)
class Fitted:
    field: Field
    evidence: FieldEvidence
    fit: Fit
    reported: Reported
    summary: Summary
    declined: dict[int, str]
    unaided: measuring.Unaided | None
    clusters: Clusters | None
    #: The key of the vectors that it learnt from.
    encoding: UUID | None = None


def fit_field(
    project: Project,
    field: Field,
    whole: Evidence,
    vectors: NDArray | None,
    earlier: Mapping[str, Fitted],
) -> Fitted:
    """Fit one field.

    `vectors` has rows of zeros after the real questions, for `FieldEvidence.training`.
    """
    evidence = FieldEvidence.of(whole, field, distributions(project, field, whole.ids))
    training = evidence.training
    # The copies get no vector, or a question's prior would see its own answers through them.
    vectors = None if vectors is None else vectors[: training.n_questions]
    fit = fitting.fit(matching.task_to_fit(project, field, whole), training, vectors=vectors)
    may_decline = project.decline_workers and field.weight > 0
    may_decline &= bool(project.arm or not project.compare)  # Each arm declines for itself.
    declined = POLICIES[project.policy].declined(fit, training) if may_decline else {}
    fit = _without_copies(fit, len(whole.numbers))

    answers = evidence.answers.replace(prior=fit.prior)
    uses_content = fit.content is not None and fit.content.is_used

    def report(fit: Fit) -> Reported:
        return reporting.reported(field, fit, fit.beliefs, answers, uses_content)

    own, crowds = report(fit), {key: each.unaided for key, each in earlier.items()}
    unaided = measuring.unaided(project, fit, evidence, own, uses_content, crowds)
    audit, fit = measuring.audited(project, fit, evidence, unaided) if unaided else (None, fit)
    if audit:
        own = report(fit)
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
    clusters = matching.clusters_of(project, fit, evidence)
    summary = replace(
        summary,
        matching=matching.figures(fit, clusters, sample),
        shares=breakdown.label_shares(evidence, reported, sample),
        sources=breakdown.source_scores(fit, evidence, sample) if sample else [],
    )
    return Fitted(field, evidence, fit, reported, summary, declined, unaided, clusters)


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
