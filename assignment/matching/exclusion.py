"""What a record's other pairs, its rivals, say about one of them.

The chance of a set of matches is the product of their odds, and of a factor for each record: 1 if
it has no match, `first` if it has one, and `further` again for each more. With both at 1 the pairs
are independent. With `further` at 0 a record has at most one match. The marginals come from belief
propagation, as in Bayati, Shah and Sharma (2008).
"""

import numpy as np
from scipy.special import expit

from assignment.arrays import Floats, sum_by
from assignment.matching import constants
from assignment.matching.pairs import Pairs

# The `further` of a record that is promised to have at most one match.
NEVER = 1e-12
MOST_PASSES, DAMPING, CONVERGED = 30, 0.7, 0.02


class Rivals:
    """The messages from records to their pairs. Each call goes on from those of the last."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs, self._records = pairs, np.stack([pairs.one, pairs.other])
        self._sent = np.zeros(self._records.shape)
        #: (2, 2) `first` and `further`, for each table.
        self.rivalry = self._as_promised(pairs.rivalry)

    @property
    def strength(self) -> float:
        """How much rivalry says: near 1 if nearly every record has exactly one match."""
        first, further = self._of_tables.T
        return float(((1 - further) * (1 - 1 / first)).mean())

    @property
    def is_one_each(self) -> bool:
        return bool(self._of_tables[:, 1].max() < constants.RARELY)

    def added(self, log_odds: Floats) -> Floats:
        """Return (pairs,) what its two records add to each pair's log odds."""
        if (self._of_tables == 1).all():
            self._sent[:] = 0
            return np.zeros(len(log_odds))
        first, further = self.rivalry.T[:, self._pairs.side[self._records].astype(int)]
        for _ in range(MOST_PASSES):
            own = self._claims(log_odds, further)
            others = np.maximum(self._by_record(own)[self._records] - own, 0)
            step = np.log(first / (1 + (1 - first / further) * np.expm1(-others))) - self._sent
            self._sent += DAMPING * step
            if np.abs(step).max(initial=0) < CONVERGED:
                break
        return self._sent.sum(axis=0)

    def learn(self, log_odds: Floats) -> None:
        """Set `rivalry` by the numbers of matches that records have, as `added` last found them.

        Were the pairs independent, those numbers would be Poisson's. The factors are how far the
        records with none, one and more depart from that.
        """
        side = self._pairs.side
        first, further = self.rivalry.T[:, side.astype(int)]
        claims = self._by_record(self._claims(log_odds, further[self._records])).clip(1e-300, 100)
        has_any = expit(np.log(first / further * np.expm1(claims)))
        number = self._by_record(np.tile(expit(log_odds + self._sent.sum(axis=0)), 2))
        is_paired, learnt = self._by_record(np.ones(self._records.shape)) > 0, []
        for rows in is_paired & ~side, is_paired & side:
            # Two more records are supposed: one with no match, and one with two.
            records, matched, matches = (
                rows.sum() + 2,
                has_any[rows].sum() + 1,
                number[rows].sum() + 2,
            )
            mean = matches / records
            again = min(2 * max(matches - matched, 1) / matched / mean, 1)
            once = np.clip(matched / (records - matched) / mean, 1, constants.HIGHEST_FIRST)
            learnt.append([once ** (1 - again), again])
        self.rivalry = self._as_promised(np.array(learnt))

    @property
    def _of_tables(self) -> Floats:
        return self.rivalry if self._pairs.side.any() else self.rivalry[:1]

    def _as_promised(self, rivalry: Floats) -> Floats:
        return np.column_stack([rivalry[:, 0], [NEVER] * 2]) if self._pairs.one_each else rivalry

    def _claims(self, log_odds: Floats, further: Floats) -> Floats:
        """Return (2, pairs) how strongly each pair claims each of its records."""
        return np.log1p(further * np.exp(log_odds + self._sent[::-1]))

    def _by_record(self, values: Floats) -> Floats:
        return sum_by(self._records.ravel(), values.ravel(), self._pairs.n_records)
