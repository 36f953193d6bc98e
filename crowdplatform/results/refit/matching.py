"""What the refit of a matching project adds: its pairs go in, and clusters come out."""

from dataclasses import replace
from typing import Any

import numpy as np

from assignment import Fit, fitting
from assignment.arrays import Arrays, prefixed
from assignment.field_task import FieldTask
from assignment.matching import MatchTask, Outcome, outcome_of
from assignment.matching.audit import precision_and_recall
from crowdplatform.projects.models import Field, Project
from crowdplatform.projects.records.proposals import load_pairs
from crowdplatform.projects.review import blind_labels
from crowdplatform.results.delivered import clusters as delivered
from crowdplatform.results.delivered.clusters import REPORTED, UNAIDED
from crowdplatform.results.quality import measuring
from crowdplatform.results.quality.breakdown import Sample
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.field_evidence import FieldEvidence


def task_to_fit(project: Project, field: Field, whole: Evidence) -> FieldTask:
    """Return the field's task, with the pairs if its questions are pairs."""
    if not isinstance(field.task, MatchTask) or (pairs := load_pairs(project)) is None:
        return field.task
    pairs = pairs.select(slice(len(whole.numbers)))
    withdrawn, held = np.flatnonzero(whole.is_withdrawn), delivered.held(project, UNAIDED)
    return replace(field.task, pairs=pairs, withdrawn=withdrawn, held=held)


def reported_outcome(project: Project, fit: Fit, evidence: FieldEvidence) -> Outcome | None:
    """Return the clusters to report, or None for an ordinary field.

    The labels of an audit or a guarantee hold in them. Those take a fit of their own, since the
    results that they measure must not learn from them.
    """
    if not isinstance(fit.field, MatchTask) or fit.field.pairs is None:
        return None
    field, known = evidence.field, evidence.answers.known.copy()
    for number, values in blind_labels.by_number(project).items():
        if number < len(known) and known[number] < 0 and field.key in values:
            known[number] = field.type.numeric(values[field.key])
    if (known != evidence.answers.known).any():
        task = replace(fit.field, held=delivered.held(project, REPORTED))
        fit = fitting.fit(task, evidence.answers.replace(known=known))
    return outcome_of(fit)


def to_hold(fit: Fit, reported: Outcome) -> Arrays:
    """Return what a delivery of these results would store."""
    unaided = prefixed(UNAIDED, outcome_of(fit).to_hold.to_arrays())
    return unaided | prefixed(REPORTED, reported.to_hold.to_arrays())


def figures(fit: Fit, reported: Outcome | None, sample: Sample | None) -> dict[str, Any] | None:
    """Return the number of clusters of several records, the estimate of the matches that were
    never proposed, and the audit's precision and recall, each with `value`, `low` and `high`.
    """
    if reported is None:
        return None
    missed = outcome_of(fit).never_proposed
    found: dict[str, Any] = {
        "clusters": int((np.bincount(reported.clusters.cluster) > 1).sum()),
        "missed": missed.value,
        "missed_high": missed.high,
        "precision": None,
        "recall": None,
    }
    if sample is not None:
        told, strata = sample.crowd.told, sample.crowd.strata
        beliefs = measuring.as_labels(fit.field, told.result, told.confidence, told.has_result)
        both = precision_and_recall(
            fit.task, beliefs, sample.labelled, sample.truth, strata, missed
        )
        found |= {"precision": both[0]._asdict(), "recall": both[1]._asdict()}
    return found
