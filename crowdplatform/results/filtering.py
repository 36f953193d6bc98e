"""Which results a filter selects, for the gallery and the API alike."""

import numpy as np
from numpy.typing import NDArray

from assignment.content import DECIDERS
from assignment.content.verdicts import NOBODY
from assignment.kinds.kind import Stored
from crowdplatform.results.reading import Results


def matching(
    results: Results,
    *,
    value: Stored | None = None,
    min_confidence: float = 0,
    max_confidence: float = np.inf,
    decided_by: str | None = None,
    disputed: bool | None = None,
) -> NDArray:
    """Return, by question number, whether it has a result that passes every filter given.

    `value` is as `Kind.matches` takes it: a label, for one, takes in those below it.
    """
    (result, confidence), (decider, is_disputed) = results.overview(), results.origins()
    matches = decider != NOBODY
    matches &= (min_confidence <= confidence) & (confidence <= max_confidence)
    if value is not None:
        matches &= results.field.type.matches(result, value)
    if decided_by is not None:
        matches &= decider == DECIDERS.index(decided_by)
    if disputed is not None:
        matches &= is_disputed == disputed
    return matches
