"""Ridge regression from vectors to any targets, in which no question sees its own.

The targets may be labels' likelihoods, tags or ratings. One factorisation serves every penalty
and every set of targets, and gives the exact prediction with each question left out (Allen's
PRESS; Hastie, Tibshirani and Friedman, The Elements of Statistical Learning, section 7.10).

    design = Design.of(vectors, examples)
    regression = design.regress(targets)
    predicted, novelty = regression.predict(vectors)
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from assignment.arrays import Floats, Ints
from assignment.content.duplicates import group_duplicates
from assignment.content.stretching import Stretch
from assignment.content.vectors import blocks, is_encoded, rows_of, squared_lengths

# For points of mean squared length 1. The last all but ignores them.
PENALTIES = 10.0 ** np.arange(-2, 3.1, 0.5)
# A group of near-duplicates holds at most this share of the examples, or else this many.
GROUP_SHARE, GROUP_SIZE = 0.05, 3
# Novelty is measured along this many random directions, to within about a quarter.
PROBES = 32


@dataclass(frozen=True, eq=False)
class Design:
    """The m examples that a regression learns from, in g groups that each count as one example.

    Coordinates are along the r principal axes of the groups.
    """

    examples: Ints  # (m,) rows of the vectors
    group: Ints  # (m,)
    averaging: sparse.csr_array  # (g, m) takes the mean of each group
    origin: Floats  # (d,)
    stretch: Stretch
    scale: float  # the examples' root mean square distance from the origin
    axes: Floats  # (d, r) orthonormal
    variation: Floats  # (r,) the groups' sum of squares along each axis
    points: Floats  # (m, r)
    centres: Floats  # (g, r)

    @classmethod
    def of(cls, vectors: Floats, examples: Ints) -> Self:
        """Return the design of these examples. There must be one at least, each with a vector."""
        points = rows_of(vectors, examples)
        largest = max(int(GROUP_SHARE * len(points)), GROUP_SIZE)
        group = group_duplicates(points - points.mean(axis=0), largest)
        share = (1 / np.bincount(group)[group]).astype(np.float32)
        averaging = sparse.csr_array((share, (group, np.arange(len(group)))))

        origin = share @ points / share.sum()
        stretch = Stretch.of(vectors)
        points = stretch.applied(points - origin)
        scale = np.sqrt(squared_lengths(points).mean(dtype=float)) or 1.0
        points /= np.float32(scale)
        variation, axes = _principal_axes(averaging @ points)
        points = points @ axes
        centres = averaging @ points
        return cls(
            examples, group, averaging, origin, stretch, scale, axes, variation, points, centres
        )

    @property
    def share(self) -> Floats:
        """The (m,) weights by which a group of near-duplicates counts as one example."""
        return 1 / np.bincount(self.group)[self.group]

    def regress(self, targets: Floats) -> "Regression":
        """Fit targets (m, k) with the penalty that best predicts each group from the others."""
        pooled = (self.averaging @ targets).astype(np.float32)
        mean = pooled.mean(axis=0)
        pooled -= mean
        moments = self.centres.T @ pooled
        shrinkages = (1 / (self.variation + PENALTIES[:, None])).astype(np.float32)
        leverages = shrinkages @ np.square(self.centres).T + 1 / max(len(pooled), 2)

        def errors(at: int) -> Floats:
            """Return (g, k) how far each group's target is from what the other groups predict."""
            fitted = self.centres @ (shrinkages[at, :, None] * moments)
            return (pooled - fitted) / (1 - leverages[at, :, None])

        best = min(range(len(PENALTIES)), key=lambda at: np.square(errors(at)).sum())
        shrinkage = shrinkages[best]
        weights = shrinkage[:, None] * moments
        # Sherman and Morrison: leaving a group out takes its error, times its pull, off a member.
        pull = (self.points * self.centres[self.group]) @ shrinkage + 1 / max(len(pooled), 2)
        left_out = mean + self.points @ weights - pull[:, None] * errors(best)[self.group]
        return Regression(self, PENALTIES[best], mean, weights, left_out)


@dataclass(frozen=True, eq=False)
class Regression:
    design: Design
    penalty: float
    mean: Floats  # (k,) of the targets
    weights: Floats  # (r, k)
    left_out: Floats  # (m, k) each example as predicted without it and its near-duplicates

    @cached_property
    def spread(self) -> float:
        """The root mean square distance of a prediction from the mean."""
        return float(np.sqrt(squared_lengths(self.left_out - self.mean).mean())) or 1.0

    def in_blocks(self, vectors: Floats) -> Iterator[tuple[slice, Floats, Floats]]:
        """Yield each run of rows, with its predictions (b, k) and their novelty (b,).

        Novelty is the variance of a prediction, in units of the targets' noise. It is high for
        a question unlike any example, and 0 for one with no vector, which gets the mean.
        """
        design, k = self.design, len(self.mean)
        weights = design.axes @ self.weights
        projection = design.stretch.applied(np.hstack([weights, self._probes()]).T).T
        projection = (projection / design.scale).astype(np.float32)
        for rows, block in blocks(vectors):
            encoded = is_encoded(block)
            block -= design.origin
            projected = block @ projection * encoded[:, None]
            predicted = self.mean + projected[:, :k]
            here = (rows.start <= design.examples) & (design.examples < rows.stop)
            predicted[design.examples[here] - rows.start] = self.left_out[here]
            yield rows, predicted, squared_lengths(projected[:, k:])

    def as_linear(self) -> tuple[Floats, Floats]:
        """Return the weights (d, k) and the bias (k,) that predict from a new question's vector."""
        design = self.design
        weights = design.stretch.applied((design.axes @ self.weights).T).T / design.scale
        return weights, self.mean - design.origin @ weights

    def _probes(self) -> Floats:
        """Return (d, PROBES) probes such that |x @ probes|² is about x (XᵀX + penalty I)⁻¹ xᵀ."""
        design = self.design
        rng = np.random.default_rng(len(design.examples))
        random = rng.standard_normal((len(design.origin), PROBES)) / np.sqrt(PROBES * self.penalty)
        explained = 1 - np.sqrt(self.penalty / (design.variation + self.penalty))
        return random - design.axes @ (explained[:, None] * (design.axes.T @ random))


def _principal_axes(points: Floats) -> tuple[Floats, Floats]:
    """Return the variation (r,) and the axes (d, r), from the smaller of the two Gram matrices."""
    wide = points.shape[1] > len(points)
    variation, axes = np.linalg.eigh(points @ points.T if wide else points.T @ points)
    kept = variation > 1e-3 * PENALTIES[0]
    variation, axes = variation[kept], axes[:, kept]
    return variation, points.T @ axes / np.sqrt(variation) if wide else axes
