"""What each worker says when they do not know: the labels that they tend to give."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.inference.auto_tree.paths import Rooted

# How many of a worker's own answers the crowd's habits are worth.
CROWD_WEIGHT = 50.0


@dataclass(frozen=True, eq=False)
class Habits:
    """Counts of answers that named a node (row 0), and that named it or one below it (row 1)."""

    key: Ints  # (pairs + 1,) worker × nodes + node, sorted, for the pairs that occur; then a stop
    own: Floats  # (2, pairs + 1)
    crowd: Floats  # (2, nodes) people's alone, starting from one answer for each label

    @classmethod
    def count(cls, tree: Rooted, answers: Answers) -> Self:
        named = sparse.csr_array(
            (np.ones(len(answers)), (answers.worker, answers.label)),
            shape=(answers.n_workers, tree.size),
        )
        under = (named @ tree.ancestry).sorted_indices().tocoo()
        key = np.append(_keys(under), np.iinfo(np.int64).max)
        own = np.zeros((2, len(key)), np.float32)
        own[0, np.searchsorted(key, _keys(named.tocoo()))] = named.data
        own[1, :-1] = under.data
        by_people = sum_by(answers.label, ~answers.machine[answers.worker], tree.top)
        crowd = np.append(by_people + 1, 0)
        return cls(key, own, np.array([crowd, tree.under(crowd)]))

    def guess(self, worker: Ints, path: Ints, machine: Bools | None = None) -> Floats:
        """(levels, answers) P(the path's last label | the worker guesses under that step's node).

        For answers already given, say which are a `machine`'s. Each is then left out of the
        counts, or a rare label would look like a habit.
        """
        wanted = worker * self.crowd.shape[1] + path
        found = np.searchsorted(self.key, wanted)
        found[self.key[found] != wanted] = -1
        named, under = self.own[0, found[-1]], self.own[1, found]
        all_named, all_under = self.crowd[0, path[-1]], self.crowd[1, path]
        if machine is not None:
            itself = named > 0
            named, under = named - itself, under - itself
            all_named, all_under = all_named - (itself & ~machine), all_under - (itself & ~machine)
        scale = CROWD_WEIGHT / all_under[0]
        return (named + scale * all_named) / (under + scale * all_under)


def _keys(counts: sparse.coo_array) -> Ints:
    return counts.row.astype(np.int64) * counts.shape[1] + counts.col
