"""What content has learnt of one field, as a linear map that gives any new vector its prior."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from assignment.arrays import Arrays, Floats
from assignment.prior import Prior


@dataclass(frozen=True, eq=False)
class Predictor(ABC):
    """A map from d numbers to k scores. A subclass turns the scores into a prior."""

    weights: Floats  # (d, k)
    bias: Floats  # (k,)

    @abstractmethod
    def prior(self, model: Any, scores: Floats) -> Prior:
        """Return the prior for scores (n, k), which are `vectors @ weights + bias`."""

    def to_arrays(self) -> Arrays:
        return {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        parameters: dict[str, Any] = {name: array[()] for name, array in arrays.items()}
        return cls(**parameters)
