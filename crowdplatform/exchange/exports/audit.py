"""A row for each audited question. Those that still wait are left out, so the audit stays blind."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from assignment.quality.sampling import OUTSIDE
from crowdplatform.exchange.exports import naming
from crowdplatform.exchange.exports.options import Options, Table, rounded
from crowdplatform.exchange.exports.results import result_cell
from crowdplatform.projects.fields import values
from crowdplatform.projects.models import AuditLabel, Project
from crowdplatform.projects.review import auditing
from crowdplatform.results.refit import summary
from crowdplatform.results.refit.catching_up import catch_up

_COLUMNS = ("question", "label", "result", "mistake", "skipped", "corrected", "auditor", "weight")


def table(project: Project, options: Options) -> Table:
    names = naming.field_columns(project, _COLUMNS)
    listed = [f for f in project.fitted_fields if names.get(f.key, "label") not in _COLUMNS]

    def rows() -> Iterator[Sequence[object]]:
        catch_up(project)
        sample = list(auditing.done(project).select_related("auditor").defer("question__data"))
        weights, mistakes = _weights(project, sample), summary.differences(project)
        # These are the results that were measured, which no later overrule has replaced.
        results = {key: dict(each.audit_results) for key, each in summary.read_all(project).items()}
        for row in sample:
            given, number = values.public(project, row.values), row.question.number
            if options.covers(number):
                main, *others = (
                    (
                        given[key],
                        result_cell(field, results[key].get(number)),
                        key in mistakes.get(number, ()),
                    )
                    for field in (project.main_field, *listed)
                    for key in [field.key]
                )
                auditor = row.auditor and row.auditor.username
                yield (
                    *(row.question.name, *main, row.skipped, row.corrected, auditor),
                    *(weights.get(number), *(cell for cells in others for cell in cells)),
                )

    by_field = (f"{names[f.key]}{part}" for f in listed for part in ("", ".result", ".mistake"))
    return Table([*_COLUMNS, *by_field], rows())


def _weights(project: Project, sample: list[AuditLabel]) -> dict[int, float]:
    """Return, by question number, how many questions of its stratum each label stands for."""
    strata = auditing.strata(project)
    numbers: NDArray = np.array([row.question.number for row in sample if not row.skipped], int)
    numbers = numbers[strata[numbers] != OUTSIDE]
    own = strata[numbers]
    weights = np.bincount(strata[strata != OUTSIDE])[own] / np.bincount(own)[own]
    return dict(zip(numbers.tolist(), rounded(weights), strict=True))
