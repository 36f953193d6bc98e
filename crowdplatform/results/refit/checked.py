"""Putting the labels of audits and guarantees in place of the crowd's results."""

from collections.abc import Mapping

import numpy as np

from assignment import Answers, Fit
from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Project
from crowdplatform.results.refit import reporting
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.reporting import Reported


def applied(
    project: Project, crowds: Reported, fit: Fit, evidence: Evidence, labels: Mapping[int, Values]
) -> Reported:
    """Return the crowd's results with the requester's blind `labels` put in their place."""
    if not labels:
        return crowds
    field, rows, given = crowds.field, [], []
    is_ruled_out = np.zeros(len(crowds), bool)
    for row in np.flatnonzero(np.isin(evidence.numbers, list(labels))):
        own = labels[int(evidence.numbers[row])]
        if field.shown_if and field.key in values.ruled_out(project, own):
            is_ruled_out[row] = True
        elif field.key in own and field.type.numeric(own[field.key]) is not None:
            rows.append(row)
            given.append(own[field.key])
    told = crowds.select(np.arange(len(crowds)))
    if rows:
        coded = Answers([], [], [], n_questions=len(rows), n_workers=0, known=range(len(rows)))
        known = field.task.answers(coded, field.table(given))
        certain = reporting.reported(field, fit, fit.infer(known), known, uses_content=False)
        told.overwrite(np.array(rows), certain)
    return reporting.without(told, is_ruled_out)
