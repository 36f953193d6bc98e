"""Clusters that are to stay as they were, until people say something new of their records."""

from dataclasses import dataclass

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Ints, Storable, sum_by
from assignment.matching.pairing.terms import MULTIPLIER
from assignment.matching.pairs import Pairs, keys

#: In place of the cluster of a record that is not held.
FREE = -1


@dataclass(frozen=True, eq=False)
class Held(Storable):
    """The clusters of one fit, for a later one to keep. Both arrays are (records,)."""

    cluster: Ints
    said: Ints  # as `digests` gave it then

    def standing(self, said: Ints) -> Ints:
        """Return each record's cluster. It is `FREE` if it is new, or if anything else has been
        `said` of a record in that cluster.
        """
        cluster, count = np.full(len(said), FREE), min(len(said), len(self.cluster))
        own = self.cluster[:count]
        cluster[:count] = np.where(np.isin(own, own[self.said[:count] != said[:count]]), FREE, own)
        return cluster


def digests(pairs: Pairs, answers: Answers) -> Ints:
    """Return (records,) a number that changes with people's answers to its pairs, or their known
    labels. Pairs that have neither count for nothing, so new ones do not change it.
    """
    is_human = ~answers.machine[answers.worker]
    votes = sum_by(answers.question, is_human * np.where(answers.label, 4, 4 << 12), len(pairs))
    state = np.where(answers.is_known, answers.known + 1, votes).astype(np.uint64)
    rows = np.flatnonzero(state)
    ends = pairs.one[rows], pairs.other[rows]
    own = (keys(*ends).astype(np.uint64) * MULTIPLIER >> np.uint64(32) | np.uint64(1)) * state[rows]
    total = np.zeros(pairs.n_records, np.uint32)
    for end in ends:
        np.add.at(total, end, own.astype(np.uint32))
    return total
