"""Krippendorff's alpha. With n answers, of which question u has m_u,

    alpha = 1 − (n − 1) / n · Σ_u m_u / (m_u − 1) · SS_u / SS

where SS_u is the sum of squares of that question's points about their mean, and SS that of all.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from assignment.agreement.levels import Points, nominal
from assignment.answers import Answers
from assignment.arrays import Floats, Ints

#: A sum of squares below this share of the raw squares is rounding error.
NEGLIGIBLE = 1e-10


@dataclass(frozen=True)
class Alpha:
    """Krippendorff's alpha with its 95% interval. Each figure is None where it is not defined."""

    alpha: float | None = None
    low: float | None = None
    high: float | None = None


def krippendorff_alpha(answers: Answers) -> float | None:
    """Return Krippendorff's alpha for people's nominal labels: 1 is perfect, and 0 is chance.

    It is None until some question has two answers and two different labels have been given.
    """
    paired = pairable(answers)
    return Squares(paired.question, nominal(paired.label, paired.label.max(initial=0) + 1)).alpha


def pairable(answers: Answers) -> Answers:
    """Return people's answers to the questions that have at least two."""
    return answers.take(~answers.machine[answers.worker] & (answers.count[answers.question] > 1))


class Squares:
    """The sums behind alpha, by question. Each question must have at least two points."""

    def __init__(self, question: Ints, points: Points) -> None:
        size = np.bincount(question)
        question, self.size = (size > 0).cumsum()[question] - 1, size[size > 0]
        by_question = nominal(question, len(self.size)).T.tocsr()
        self.n = len(question)
        self.sums = by_question @ points  # (questions, dimensions)
        self.squares = by_question @ points.power(2)

    @cached_property
    def alpha(self) -> float | None:
        raw = self.squares.sum()
        if not self.n or (total := raw - self._sum @ self._sum / self.n) <= NEGLIGIBLE * raw:
            return None
        return float(1 - (self.n - 1) / self.n * self._within.sum() / total)

    def by_dimension(self) -> Floats:
        """Return (dimensions,) the alpha of each alone, or NaN where all the answers are alike."""
        size, n = self.size, max(self.n, 1)
        within = size / (size - 1) @ self.squares - 1 / (size - 1) @ self.sums.power(2)
        total = self.squares.sum(axis=0) - self._sum**2 / n
        return 1 - (n - 1) / n * within / np.where(total > 0, total, np.nan)

    def with_interval(self) -> Alpha:
        """Return alpha with an interval, by the jackknife over questions on log(1 − alpha).

        There is none without any disagreement, or where one question holds all the variety.
        """
        count = len(self.size)
        if self.alpha is None or count < 3 or (ratio := 1 - self.alpha) <= NEGLIGIBLE:
            return Alpha(self.alpha)
        n, raw = self.n - self.size, self.squares.sum() - self.squares.sum(axis=1)
        length = self._sum @ self._sum - 2 * (self.sums @ self._sum) + self._lengths
        if ((total := raw - length / n) <= NEGLIGIBLE * self.squares.sum()).any():
            return Alpha(self.alpha)
        without_each = (n - 1) / n * (self._within.sum() - self._within) / total
        error = np.sqrt((count - 1) * without_each.var())
        factor = np.exp(min(stdtrit(count - 1, 0.975) * error / ratio, 50))
        return Alpha(self.alpha, float(max(1 - ratio * factor, -1)), float(1 - ratio / factor))

    @cached_property
    def _sum(self) -> Floats:
        return self.sums.sum(axis=0)

    @cached_property
    def _lengths(self) -> Floats:
        return self.sums.power(2).sum(axis=1)

    @cached_property
    def _within(self) -> Floats:
        """The (questions,) terms m / (m − 1) · SS_u."""
        return (self.size * self.squares.sum(axis=1) - self._lengths).clip(0) / (self.size - 1)
