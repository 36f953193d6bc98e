"""Which label an object has. This is Dawid and Skene's model, kept sparse for a taxonomy's sake.

A worker's confusions of one label are drawn towards their own accuracy and the crowd's confusions.
"""

from typing import NamedTuple, Self

import numpy as np

from assignment.arrays import Floats, Ints, sum_by
from assignment.kinds.regions import priors
from assignment.kinds.regions.ballots import ROUNDS, Ballot, Tally, pooled


class Naming(NamedTuple):
    """What is learnt of the workers' labels. A mark's `say` is the share of a vote that it has."""

    frequency: Floats  # (labels,)
    accuracy: Floats  # (workers + 1,) how often each gives an object its label
    # The expected counts of (worker, true label, given label). See `_key`.
    keys: Ints
    counts: Floats

    @classmethod
    def fit(cls, ballot: Ballot, exists: Floats, say: Floats, n_labels: int) -> Self:
        found, slots = ballot.candidates, ballot.candidates.answers.n_workers + 1
        label, no_counts = found.marks.label, Tally(np.empty(0, np.intp), np.empty(0))
        if n_labels < 2:
            return cls(np.ones(n_labels), np.ones(slots), *no_counts)
        start = np.full(slots, priors.USUAL_NAMING)
        naming = cls(_shares(label, np.ones(len(label)), n_labels), start, *no_counts)

        options, weight = label[ballot.example], exists[found.of_mark] * found.is_checked * say
        worker, true, given = found.worker[ballot.mark], options[ballot.option], label[ballot.mark]
        cells = [(who, said) for who in (worker, slots - 1) for said in (given, n_labels)]
        keys = np.concatenate([naming._key(who, true, said) for who, said in cells])
        keys, which = np.unique(keys, return_inverse=True)
        for _ in range(ROUNDS):
            chance = naming.posterior(ballot, say, naming.frequency[options])
            is_right = sum_by(ballot.mark, chance[ballot.option] * (given == true), len(label))
            counted = chance[ballot.option] * weight[ballot.mark]
            wrong = counted * (given != true)
            naming = cls(
                _shares(options, chance * exists[ballot.candidate], n_labels),
                pooled(found.worker, is_right, weight, priors.USUAL_NAMING, slots),
                keys,
                sum_by(which, np.concatenate([counted, counted, wrong, wrong]), len(keys)),
            )
        return naming

    def posterior(self, ballot: Ballot, say: Floats, prior: Floats) -> Floats:
        """Return (options,) each label's probability, from its `prior`."""
        found, label = ballot.candidates, ballot.candidates.marks.label
        if len(self.frequency) < 2:
            return np.ones(len(ballot.candidate))
        worker, true = np.minimum(found.worker, len(self.accuracy) - 1), label[ballot.example]
        likelihood = self.chance(worker[ballot.mark], true[ballot.option], label[ballot.mark])
        by_chance = (1 - self.accuracy[worker]) * (self.frequency / (1 - self.frequency))[label]
        support = say[ballot.mark] * np.log(likelihood / by_chance[ballot.mark])
        return ballot.posterior(prior, (1 - ballot.total(prior)).clip(0), support)

    def chance(self, worker: Ints, true: Ints, given: Ints) -> Floats:
        """Return the probability that each worker gives that label to an object of the true one."""
        count, n_labels = Tally(self.keys, self.counts).at, len(self.frequency)
        # Few of the combinations are distinct, and each is worked out once.
        keys, which = np.unique(self._key(worker, true, given), return_inverse=True)
        worker, true, given = np.unravel_index(keys, (len(self.accuracy), *[n_labels + 1] * 2))

        def drawn(who: Ints | int, towards: Floats) -> Floats:
            own = count(self._key(who, true, given)) + priors.PRIOR_CONFUSIONS * towards
            return own / (count(self._key(who, true, n_labels)) + priors.PRIOR_CONFUSIONS)

        crowd, accuracy = len(self.accuracy) - 1, self.accuracy[worker]
        if_wrong = drawn(crowd, self.frequency[given] / (1 - self.frequency[true]))
        usual = np.where(given == true, accuracy, (1 - accuracy) * if_wrong)
        return np.where(worker == crowd, usual, drawn(worker, usual))[which]

    def commonest_confusion(self, worker: int) -> tuple[int, int, float] | None:
        """Return a true label, the one that this worker gives instead, and how many times."""
        size = len(self.frequency) + 1
        who, true, given = np.unravel_index(self.keys, (len(self.accuracy), size, size))
        wrong = np.flatnonzero((who == worker) & (given != true) & (given < size - 1))
        if not len(wrong):
            return None
        at = wrong[self.counts[wrong].argmax()]
        return int(true[at]), int(given[at]), float(self.counts[at])

    def _key(self, worker: Ints | int, true: Ints, given: Ints | int) -> Ints:
        """One label past the last stands for any. The last worker holds the crowd's mistakes."""
        size = len(self.frequency) + 1
        return (worker * size + true) * size + given


def _shares(label: Ints, weight: Floats, n_labels: int) -> Floats:
    counts = sum_by(label, weight, n_labels) + 1
    return counts / counts.sum()
