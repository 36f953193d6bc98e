"""Choosing HITs from a shortlist. The site and replay both hand them out through it."""

from abc import ABC, abstractmethod

import numpy as np

from assignment.arrays import Bools, Floats, Ints, largest
from assignment.policies.policy import Visit, discounted

SHORTLIST = 10_000
# Noise far below any real difference in score settles ties at random.
TIE_NOISE = 1e-12


class Choosing(ABC):
    """What every board does: it keeps to r_min, spreads a rush of workers, and settles ties."""

    questions: Ints
    count: Ints
    priority: Floats

    @property
    @abstractmethod
    def candidates(self) -> int | None:
        """The board's own `Policy.candidates`."""

    @property
    @abstractmethod
    def comparisons(self) -> float:
        """The board's own `Policy.comparisons`."""

    @abstractmethod
    def scores(self, visit: Visit) -> Floats:
        """Return the board's own `Policy.scores`."""

    @abstractmethod
    def explored(self, rows: Ints, held: Ints, k: int, rng: np.random.Generator) -> Ints:
        """Return the rows that go into a HIT of k for what they teach, whatever their score."""

    def choose(
        self,
        worker: int,
        k: int,
        *,
        allowed: Bools,
        held: Ints,
        r_min: int,
        spare: int,
        rng: np.random.Generator,
        reserves: int = 0,
    ) -> Ints:
        """Return a HIT of up to k questions, best first, and then up to `reserves` runners-up.

        `held` counts the answers in flight. At most `spare` of the HIT already have r_min
        answers given or held, so that money which others need to reach r_min is kept for them.
        """
        rows: Ints = np.flatnonzero(allowed)
        wanted = k + reserves
        if spare <= 0:
            rows = rows[self.count[rows] + held[rows] < r_min]
        if not len(rows) or k <= 0:
            return self.questions[:0]

        def best(rows: Ints, scores: Floats, count: int) -> Ints:
            """Return the best rows, and if spare money is short, also the best under r_min."""
            scores = scores + TIE_NOISE * rng.random(len(rows))
            if not 0 < spare < k:
                return rows[largest(scores, count)]
            needy = self.count[rows] + held[rows] < r_min
            parts = [np.flatnonzero(side) for side in (needy, ~needy)]
            kept = np.concatenate([part[largest(scores[part], count)] for part in parts])
            return rows[kept[np.argsort(-scores[kept])]]

        explored = self.explored(rows, held, k, rng)
        limit = self.candidates
        if limit is not None and len(rows) > max(limit, wanted):
            limit, share = max(limit, wanted), self.comparisons
            drawn = min(int(share * limit), limit - k)
            priority = discounted(self.priority[rows], held[rows])
            rows = best(rows, _with_answered(priority, self.count[rows], drawn, rng), limit)
        scores = self.scores(Visit(worker, k, rows, held[rows], rng))
        rows = best(rows, scores, wanted)
        if len(explored):
            rows = np.append(explored, rows[~np.isin(rows, explored)])[:wanted]
        if 0 < spare < k:
            beyond = self.count[rows] + held[rows] >= r_min
            rows = rows[~beyond | (beyond.cumsum() <= spare)][:wanted]
        return self.questions[rows]


def shortlisted(
    priority: Floats, count: Ints, r_min: int, size: int, comparisons: float, seed: int
) -> Ints:
    """Return the best `size` rows, sorted. Up to half the places go to those under r_min."""
    rng = np.random.default_rng(seed)
    priority = priority + TIE_NOISE * rng.random(len(priority))
    short = np.flatnonzero(count < r_min)
    priority[short[largest(priority[short], (size + 1) // 2)]] = np.inf
    return np.sort(largest(_with_answered(priority, count, int(comparisons * size), rng), size))


def _with_answered(priority: Floats, count: Ints, size: int, rng: np.random.Generator) -> Floats:
    """Put up to `size` random rows that have answers first, in place."""
    if size and len(answered := np.flatnonzero(count)):
        priority[rng.choice(answered, min(size, len(answered)), replace=False)] = np.inf
    return priority
