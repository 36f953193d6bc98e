"""Which questions are so alike that they mislead workers alike, and so count as one."""

import numpy as np

from assignment import constants
from assignment.arrays import Floats, Ints, places_in_groups
from assignment.content.vectors import squared_lengths

# A random projection to this many dimensions keeps distances to within about 10%.
DIMENSIONS = 48
BLOCK = 256


def group_duplicates(points: Floats, largest: int) -> Ints:
    """Return (m,) a group for each of the centred points (m, d), numbered from 0.

    A point joins the group of the first point near it. Vectors that tell the labels apart
    perfectly put a whole label in one spot, and that is no duplicate, so a group of more than
    `largest` is cut into parts.
    """
    first = _first_near(points)
    part = places_in_groups(first) // largest
    return np.unique(first * len(first) + part, return_inverse=True)[1]


def _first_near(points: Floats) -> Ints:
    """Return (m,) the first point within the radius of each, or itself if no earlier one is."""
    if points.shape[1] > DIMENSIONS:
        shape = points.shape[1], DIMENSIONS
        points = points @ np.random.default_rng(0).standard_normal(shape, np.float32)
    half = squared_lengths(points) / 2
    # |a − b|² ≤ r² where a·b − |b|²/2 ≥ |a|²/2 − r²/2, and the mean of |a − b|² is 4 mean(half).
    least = half - 2 * constants.DUPLICATE_RADIUS**2 * half.mean()
    left, right = np.column_stack([points, np.ones_like(half)]), np.column_stack([points, -half])
    first = np.arange(len(points))
    for start in range(0, len(points), BLOCK):
        rows = slice(start, start + BLOCK)
        near = left[rows] @ right[: rows.stop].T >= least[rows, None]
        np.fill_diagonal(near[:, start:], True)
        first[rows] = near.argmax(axis=1)
    return first
