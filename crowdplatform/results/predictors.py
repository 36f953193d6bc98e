"""What each field has learnt for labelling new items, as a snapshot holds it."""

from collections.abc import Mapping
from uuid import UUID

import numpy as np

from assignment import Fit
from assignment.arrays import Arrays, prefixed, unprefixed
from assignment.content.predictor import Predictor
from crowdplatform.projects.models import Project

# The snapshot's other names begin with a field's key, which holds no space.
_ENCODING = "encoding key"


def to_arrays(fits: Mapping[str, Fit], encoding: UUID | None) -> Arrays:
    """Return the fits' predictors. `encoding` is the key of the vectors that they learnt from."""
    arrays = {_ENCODING: np.array(str(encoding))}
    for key, fit in fits.items():
        if fit.content and fit.content.predictor:
            arrays |= prefixed(f"predictor {key}", fit.content.predictor.to_arrays())
    return arrays


def read(project: Project, arrays: Arrays, encoding: UUID) -> dict[str, Predictor]:
    """Return the predictors by field key, or none if they are for the vectors of another encoding.

    A field that is asked only after another is left out, unless that one has a predictor too.
    """
    found: dict[str, Predictor] = {}
    for field in project.fitted_fields if arrays[_ENCODING] == str(encoding) else ():
        own = unprefixed(f"predictor {field.key}", arrays)
        if own and (not field.shown_if or field.shown_if["field"] in found):
            found[field.key] = field.task.predictor.from_arrays(own)
    return found
