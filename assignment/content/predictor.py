"""What content has learnt of one field, as a linear map that gives any new vector its prior."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from assignment.arrays import Floats, Storable
from assignment.prior import Prior


@dataclass(frozen=True, eq=False)
class Predictor(Storable, ABC):
    """A map from d numbers to k scores. A subclass turns the scores into a prior."""

    weights: Floats  # (d, k)
    bias: Floats  # (k,)

    @abstractmethod
    def prior(self, model: Any, scores: Floats) -> Prior:
        """Return the prior for scores (n, k), which are `vectors @ weights + bias`."""
