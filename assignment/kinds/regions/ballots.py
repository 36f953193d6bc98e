"""Choosing among the values that a candidate's marks propose: its label, or a span's ends."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from assignment.arrays import Floats, Ints, places_in_groups, sum_by
from assignment.kinds.regions import priors
from assignment.kinds.regions.candidates import Candidates
from assignment.kinds.regions.geometry import distinct

#: A candidate keeps so many of its most proposed values.
MOST_OPTIONS = 8
#: The rounds of EM that learn the workers' labels, and their edges.
ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Ballot:
    """An *option* is a value proposed for a candidate. A *pair* is a mark and an option of its."""

    candidates: Candidates
    candidate: Ints  # (options,) in rising order
    example: Ints  # (options,) a mark that proposes each
    mark: Ints  # (pairs,)
    option: Ints  # (pairs,)

    @classmethod
    def of(cls, found: Candidates, *values: NDArray[Any]) -> Self:
        """`values` are columns, with an entry for each mark. A known value is the only option."""
        example, proposed = distinct(found.of_mark, *values)
        candidate = found.of_mark[example]
        order = np.lexsort((-np.bincount(proposed), candidate))
        is_kept = np.empty(len(example), bool)
        is_kept[order] = places_in_groups(candidate[order]) < MOST_OPTIONS
        is_kept &= ~found.is_true[candidate]
        is_kept[proposed[found.is_truth]] = True
        example, candidate = example[is_kept], candidate[is_kept]

        count = np.bincount(candidate, minlength=len(found))
        each = count[found.of_mark] * ~found.is_truth
        mark = np.arange(len(each)).repeat(each)
        shift = (count.cumsum() - count)[found.of_mark] - (each.cumsum() - each)
        return cls(found, candidate, example, mark, np.arange(len(mark)) + shift[mark])

    def posterior(self, prior: Floats, unproposed: Floats | float, support: Floats) -> Floats:
        """Return (options,) the probability of each, if its candidate is an object.

        `prior` is (options,), and `unproposed` (candidates,) that of all other values together.
        `support` (pairs,) is the log of how much likelier the mark is under the option than under
        one of those. It is discounted by Kish's design effect, since workers share errors.
        """
        found = self.candidates
        power = 1 / (1 + priors.CORRELATION * np.maximum(found.votes - 1, 0))
        logits = np.log(prior) + power[self.candidate] * sum_by(self.option, support, len(prior))
        highest = np.maximum(self._highest(logits), 0)
        weight = np.exp(logits - highest[self.candidate])
        other = unproposed * np.exp(-highest) * ~found.is_true
        return weight / (self.total(weight) + other)[self.candidate]

    def total(self, of_options: Floats) -> Floats:
        """Return (candidates,) the sum over each one's options."""
        return sum_by(self.candidate, of_options, len(self.candidates))

    def best(self, scores: Floats) -> Ints:
        """Return (candidates,) each one's option with the highest score. The first wins a tie."""
        tops = np.flatnonzero(scores >= self._highest(scores)[self.candidate] - 1e-9)
        return tops[np.diff(self.candidate[tops], prepend=-1) > 0]

    def _highest(self, scores: Floats) -> Floats:
        highest = np.full(len(self.candidates), -np.inf)
        np.maximum.at(highest, self.candidate, scores)
        return highest


class Tally(NamedTuple):
    """Sums by key, where few of the possible keys occur."""

    keys: Ints  # in rising order
    sums: Floats

    @classmethod
    def of(cls, keys: Ints, amounts: Floats) -> Self:
        keys, which = np.unique(keys, return_inverse=True)
        return cls(keys, sum_by(which, amounts, len(keys)))

    def at(self, keys: Ints) -> Floats:
        """Return each key's sum, which is 0 if it never occurred."""
        if not len(self.keys):
            return np.zeros(len(keys))
        place = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[place] == keys, self.sums[place], 0)


def pooled(worker: Ints, amount: Floats, weight: Floats, usual: float, slots: int) -> Floats:
    """Return (slots,) each worker's weighted mean, drawn towards the crowd's, which is the last."""
    crowd = (weight @ amount + priors.PRIOR_MARKS * usual) / (weight.sum() + priors.PRIOR_MARKS)
    own = sum_by(worker, weight * amount, slots) + priors.PRIOR_MARKS * crowd
    return own / (sum_by(worker, weight, slots) + priors.PRIOR_MARKS)
