"""A settled question is reported as it was settled, whatever the model has come to believe."""

import numpy as np

from assignment import tables
from assignment.content.verdicts import DECIDERS, NOBODY, REQUESTER
from crowdplatform.projects import feed
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.reporting import Reported


def applied(live: Reported, evidence: Evidence) -> Reported:
    """Return the `live` results with the settled ones put in.

    Labels' probabilities stay the model's.
    """
    if not evidence.is_settled.any():
        return live
    field, own = live.field, live.select(np.arange(len(live)))
    row_of = {int(evidence.numbers[row]): row for row in np.flatnonzero(evidence.is_settled)}
    rows, values = [], []
    for number, results in feed.in_force(evidence.questions):
        row, result = row_of.get(number), results.get(field.key)
        # The requester's values are in `live` already, unless an audit has set them aside.
        is_requesters = result is not None and result["decided_by"] == feed.BY_REQUESTER
        if row is None or is_requesters or live.decider[row] == REQUESTER:
            continue
        own.confidence[row], own.decider[row] = 0, NOBODY
        if result and (value := field.type.numeric(result["value"])) is not None:
            own.confidence[row] = result["confidence"]
            own.decider[row] = DECIDERS.index(result["decided_by"])
            rows.append(row)
            values.append(value)
    table = field.task.table(values)
    tables.clear(own.result, ~own.has_result)
    tables.put(own.result, np.array(rows, int), table)
    return own
