"""The directions in which the questions differ most, which need no answers to find.

Labels tend to follow them. Stretching them lets a regression find that out from fewer examples,
as if its penalty were lighter there.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assignment import constants
from assignment.arrays import Floats
from assignment.content.vectors import is_encoded, rows_of

DIRECTIONS = 64
SAMPLE = 4_000
POWER_STEPS = 3


@dataclass(frozen=True, eq=False)
class Stretch:
    """A map that lengthens each principal direction by its standard deviation over that of the
    last.
    """

    directions: Floats  # (d, k) orthonormal
    factors: Floats  # (k,)

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        """Find the directions in a sample, by subspace iteration (Halko et al., 2011)."""
        rng, (n, d) = np.random.default_rng(0), vectors.shape
        points = rows_of(vectors, np.sort(rng.choice(n, min(n, SAMPLE), replace=False)))
        points = points[is_encoded(points)]
        # The last direction of a few points has no variance, and is no yardstick.
        if not (count := min(DIRECTIONS, d, len(points) // 4)):
            return cls(np.zeros((d, 0), np.float32), np.zeros(0, np.float32))
        points -= points.mean(axis=0)
        points /= np.abs(points).max() or 1
        basis = rng.standard_normal((d, count), np.float32)
        for _ in range(POWER_STEPS):
            basis = np.linalg.qr(points.T @ (points @ basis)).Q
        along = points @ basis
        variance, turn = np.linalg.eigh(along.T @ along)
        factors = np.sqrt((variance / max(variance[0], 1e-9)).clip(1, constants.MOST_STRETCH**2))
        return cls(basis @ turn, factors)

    def applied(self, rows: Floats) -> Floats:
        """Return the (m, d) points, stretched along the directions."""
        return rows + rows @ self.directions * (self.factors - 1) @ self.directions.T
