"""What the audit's labels say about one field's results."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from assignment import Beliefs, Task
from assignment.content.verdicts import NOBODY
from assignment.field_task import FieldFit, FieldTask
from assignment.quality.audit import Audit, Calibration, calibrate, measure
from assignment.quality.sampling import OUTSIDE
from crowdplatform.projects.models import Project
from crowdplatform.projects.review import auditing
from crowdplatform.results.feed import frozen
from crowdplatform.results.refit.field_evidence import FieldEvidence
from crowdplatform.results.refit.reporting import Reported, reported


def audited(
    project: Project, fit: FieldFit, evidence: FieldEvidence, crowd: Reported, uses_content: bool
) -> tuple[Audit, Calibration] | None:
    """None until a question that has a result has been audited. `crowd` is not calibrated.

    The audit's `differences` pair a question's number with its result as stored.
    """
    field, task = evidence.field, evidence.field.task
    labelled = project.audit_labels.filter(
        values__isnull=False, question__number__lt=project.question_count
    )
    given = {
        number: values[field.key]
        for number, values in labelled.values_list("question__number", "values")
        if values and field.key in values and field.type.numeric(values[field.key]) is not None
    }
    if not given:
        return None
    strata = auditing.strata(project)
    # The audit may have been discarded meanwhile.
    sample = np.array([number for number in given if strata[number] != OUTSIDE], int)
    crowd = _crowds_own(fit, evidence, crowd, strata != OUTSIDE, uses_content)
    true = field.table([given[number] for number in sample])

    def compared(results: Reported) -> tuple[Task, Beliefs, NDArray, NDArray]:
        beliefs = as_labels(task, results.result, results.confidence, results.has_result)
        return task.audited_task, beliefs, sample, task.audited_truth(results.result[sample], true)

    # The audit is of what the requester was told. The calibration corrects today's model.
    told = frozen.applied(crowd, evidence.whole)
    audit = measure(*compared(told), strata)
    if not audit.size:
        return None
    audit = replace(audit, differences=[(n, told.stored(n)) for n, _ in audit.differences])
    return audit, calibrate(*compared(crowd))


def as_labels(
    task: FieldTask, result: NDArray, confidence: NDArray, has_result: NDArray
) -> Beliefs:
    """Results of any kind as an audit sees them: labels of the field's audited task."""
    label = task.audited_results(result, has_result)
    return Beliefs(label[:, None].clip(0), confidence[:, None], label, confidence)


def _crowds_own(
    fit: FieldFit, evidence: FieldEvidence, crowd: Reported, in_audit: NDArray, uses_content: bool
) -> Reported:
    """The results that an audit is about: those of open questions, and of any that it drew from.

    A requester who has seen the audit may overrule just its misses, so known values are set aside.
    """
    crowd = crowd.select(np.arange(len(crowd)))
    if len(decided := np.flatnonzero(in_audit & (evidence.answers.known >= 0))):
        said = evidence.unaided(decided).replace(prior=fit.prior and fit.prior.select(decided))
        unaided = reported(crowd.field, fit, fit.infer(said), said, None, uses_content)
        crowd.overwrite(decided, unaided)
    crowd.decider[~in_audit & ~evidence.whole.is_open] = NOBODY
    return crowd
