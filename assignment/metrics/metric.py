"""What every metric provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.beliefs import Beliefs
from assignment.metrics.decisions import Decision, likeliest_label
from assignment.tree import Tree


@dataclass(frozen=True)
class Metric(ABC):
    """A way to judge results. An instance holds one task's settings: see `Task.scoring`.

    Each question earns a mark from 0 to 1, and its result puts it on a side. The metric is a
    `ratio` of the sides' totals. So true marks give the score, expected marks the model's
    estimate, and a sample of each side an audit. By default it is the mean mark.

    `result` and `truth` are (n,) labels. A truth of `tree.size` is one outside the tree.
    """

    title: ClassVar[str]
    summary: ClassVar[str]
    needs_target: ClassVar[bool] = False
    uses_sigma: ClassVar[bool] = False
    # Whether a result that is right but too general earns anything.
    credits_ancestors: ClassVar[bool] = False
    # For each side, whether the metric rises with its total or falls, and what to call it.
    rises: ClassVar[tuple[bool, ...]] = (True,)
    side_names: ClassVar[tuple[str, ...]] = ("",)

    tree: Tree
    target: int | None
    f_alpha: float
    sigma: float

    # Against the truth

    @abstractmethod
    def marks(self, result: Ints, truth: Ints) -> Floats:
        """Return (n,) what each question adds to its side's total."""

    def is_right(self, result: Ints, truth: Ints) -> Bools:
        """Return the event that a result's confidence is the chance of."""
        return hits(self.tree, result, truth)

    def sides(self, result: Ints) -> Ints:
        return np.zeros(len(result), np.intp)

    def ratio(self, totals: Floats, sizes: Ints) -> tuple[Floats, Floats]:
        """Return the numerator and denominator, from `totals` (sides, ...) and `sizes` (sides,)."""
        return totals[0], sizes[0]

    def value(self, result: Ints, marks: Floats) -> float | None:
        """Return the metric of results that earn these marks, or None where it has no value."""
        side, count = self.sides(result), len(self.rises)
        sizes = np.bincount(side, minlength=count)
        numerator, denominator = self.ratio(sum_by(side, marks, count), sizes)
        return float(numerator / denominator) if denominator else None

    def score(self, result: Ints, truth: Ints) -> float | None:
        return self.value(result, self.marks(result, truth))

    # Against beliefs

    def threshold(self, beliefs: Beliefs) -> float | None:
        """Return what `decide` must know of all the questions together, if anything."""
        return None

    def decide(self, label: Ints, probability: Floats, threshold: float | None) -> Decision:
        """Return the best result for each row of a distribution."""
        return likeliest_label(label, probability)

    @abstractmethod
    def expected_marks(self, result: Ints, beliefs: Beliefs) -> Floats:
        """Return (n,) the marks to expect if the truth follows the beliefs."""

    def expected(self, result: Ints, beliefs: Beliefs) -> float | None:
        return self.value(result, self.expected_marks(result, beliefs))

    # For audits

    def guess_marks(self, beliefs: Beliefs) -> Floats:
        """Return (n,) the marks that an audit's sample is stratified by.

        Equal guesses give a simple random sample, whose figure is the plain mean of its marks.
        """
        return np.full(len(beliefs), 0.5)

    def is_mistake(self, result: Ints, truth: Ints) -> Bools:
        """Return whether reporting the truth in place of the result would change the metric."""
        moves = self.sides(result) != self.sides(truth)
        return moves | (self.marks(result, truth) != self.marks(truth, truth))

    def quotient(self, totals: Floats, sizes: Ints) -> Floats:
        """Return the `ratio` worked out for each of many totals, and 0 where it has no value."""
        numerator, denominator = self.ratio(totals, sizes)
        return numerator / np.maximum(denominator, 1e-9)

    # For policies

    @abstractmethod
    def payoff(self, result: Ints, truth: Ints, threshold: float | None) -> Floats:
        """Return what reporting `result` is worth to the metric. The two broadcast."""

    @abstractmethod
    def regret(self, beliefs: Beliefs, threshold: float | None) -> Floats:
        """Return (n,) what knowing the truth would add to each question's expected payoff."""

    def stakes(self, joint: Floats, threshold: float | None) -> Floats:
        """Turn (labels, ...) probabilities of a flat list into the stake on each result."""
        return joint


def hits(tree: Tree, upper: Ints | int, truth: Ints) -> Bools:
    """Return whether `upper` is the truth or an ancestor of it."""
    return (truth < tree.size) & tree.covers(upper, np.minimum(truth, tree.size - 1))
