"""What the audit's labels say about one field's results."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from assignment import Beliefs, Fit, Task, tables
from assignment.field_task import FieldTask
from assignment.kinds.kind import Stored
from assignment.quality.audit import NOT_ASKED, Audit, measure, verdicts
from assignment.quality.sampling import OUTSIDE
from crowdplatform.projects.fields.values import ruled_out
from crowdplatform.projects.models import Field, Project
from crowdplatform.projects.review import auditing
from crowdplatform.results.delivered import holding
from crowdplatform.results.feed import frozen
from crowdplatform.results.refit.field_evidence import FieldEvidence
from crowdplatform.results.refit.reporting import Reported, reported, where_asked


class Unaided(NamedTuple):
    """One field's results as they would be if the requester had decided nothing since the draw.

    A requester who has seen the audit may overrule just its misses, which would flatter it.
    """

    #: As today's model has them, and as they were told, which differs for settled questions.
    live: Reported
    told: Reported
    #: Each question's stratum in the audit of this field.
    strata: NDArray


def unaided(
    project: Project,
    fit: Fit,
    evidence: FieldEvidence,
    own: Reported,
    uses_content: bool,
    earlier: Mapping[str, Unaided | None],
) -> Unaided | None:
    """Return None if the project has no audit. `own` heeds neither it nor a condition."""
    field, whole = evidence.field, evidence.whole
    parents = {key: each.told for key, each in earlier.items() if each}
    if len(parents) < len(earlier) or not project.audit_labels.exists():
        return None
    strata = auditing.strata(project, field.key)
    live = own.select(np.arange(len(own)))
    if len(decided := np.flatnonzero((strata != OUTSIDE) & (evidence.answers.known >= 0))):
        said = evidence.unaided(decided).replace(prior=fit.prior and fit.prior.select(decided))
        live.overwrite(decided, reported(field, fit, fit.infer(said), said, uses_content))
    told = frozen.applied(holding.applied(project, live, whole), whole)
    if field.shown_if:
        # Overruling an earlier field takes this one's result out of a settlement.
        rows = np.array([row for row in whole.decisions if not told.has_result[row]], int)
        told.overwrite(rows, live.select(rows))
    return Unaided(where_asked(live, parents), where_asked(told, parents), strata)


def audited(
    project: Project, fit: Fit, evidence: FieldEvidence, crowd: Unaided
) -> tuple[Audit | None, Fit]:
    """Return the audit, or None until it has checked a result, and the fit that it corrects.

    The audit's `differences` pair a question's number with its result as stored.
    """
    field, task, strata = evidence.field, evidence.field.task, crowd.strata
    given, not_asked = true_values(project, field, strata != OUTSIDE)
    if not (given or not_asked):
        return None, fit
    labelled, true = np.array(list(given), int), field.table(list(given.values()))
    sample = np.array([*given, *not_asked], int)
    is_crowds = (strata != OUTSIDE) | (evidence.whole.is_open & (evidence.answers.known < 0))

    def compared(results: Reported) -> tuple[Task, Beliefs, NDArray, NDArray]:
        has_result = results.has_result & is_crowds
        beliefs = as_labels(task, results.result, results.confidence, has_result)
        truth = np.full(len(sample), NOT_ASKED)
        if given:
            truth[: len(given)] = task.audited_truth(results.result[labelled], true)
        return task.audited_task, beliefs, sample, truth

    def parts(results: Reported) -> NDArray | None:
        """A result where the field is ruled out is marked against a blank value."""
        truth = tables.stacked(true, tables.blank(true, len(not_asked)))
        found = task.audited_parts(results.result[sample], truth)
        return None if found is None else np.array(found)

    # The audit is of what the requester was told. The calibration corrects today's model.
    audit = measure(*compared(crowd.told), strata, parts=parts(crowd.told))
    if not audit.size:
        return None, fit
    audit = replace(audit, differences=[(n, crowd.told.stored(n)) for n, _ in audit.differences])
    return audit, fit.audited(evidence.answers, *verdicts(*compared(crowd.live), parts(crowd.live)))


def sampled_results(project: Project, crowd: Unaided) -> list[tuple[int, Stored]]:
    """Return the number and the stored result of each audited question that has a result.

    A value that the requester had given before the draw is no result of the crowd's.
    """
    done = auditing.done(project).filter(question__number__lt=len(crowd.told))
    numbers = done.values_list("question__number", flat=True)
    is_measured = crowd.told.has_result & (crowd.strata != OUTSIDE)
    return [(n, crowd.told.stored(n)) for n in numbers if is_measured[n]]


def as_labels(
    task: FieldTask, result: NDArray, confidence: NDArray, has_result: NDArray
) -> Beliefs:
    """Return results of any kind as an audit sees them: as labels of the field's audited task."""
    label = task.audited_results(result, has_result)
    return Beliefs(label[:, None].clip(0), confidence[:, None], label, confidence)


def true_values(
    project: Project, field: Field, in_audit: NDArray
) -> tuple[dict[int, Stored], list[int]]:
    """Return the audit's values by question number, and the questions that rule the field out."""
    labelled = project.audit_labels.filter(
        values__isnull=False, question__number__lt=project.question_count
    )
    given, not_asked = {}, []
    for number, values in labelled.values_list("question__number", "values"):
        if not (values and in_audit[number]):  # The audit may also have been discarded meanwhile.
            continue
        if field.key in ruled_out(project, values):
            not_asked.append(number)
        elif field.key in values and field.type.numeric(values[field.key]) is not None:
            given[number] = values[field.key]
    return given, not_asked
