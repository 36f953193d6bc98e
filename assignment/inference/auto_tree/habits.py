"""What each worker says when they do not know: the labels that they tend to give."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.inference.auto_tree.concentration import concentration
from assignment.inference.auto_tree.paths import Paths


@dataclass(frozen=True, eq=False)
class Habits:
    """Counts of the answers under each node. A worker's are smoothed towards the crowd's."""

    key: Ints  # (pairs + 1,) worker × nodes + node, sorted, for the pairs that occur; then a stop
    own: Floats  # (pairs + 1,)
    crowd: Floats  # (nodes,) people's alone, starting from one answer for each label
    weight: Floats  # (workers + 1,) how many of a worker's own answers the crowd's are worth

    @classmethod
    def count(cls, tree: Paths, answers: Answers) -> Self:
        cells = answers.worker, tree.end[answers.label]
        named = sparse.csr_array((np.ones(len(answers)), cells), (answers.n_workers + 1, tree.size))
        under = (named @ tree.ancestry).sorted_indices().tocoo()
        key = np.append(under.row.astype(np.int64) * tree.size + under.col, np.iinfo(np.int64).max)
        crowd = tree.under(sum_by(answers.label, ~answers.machine[answers.worker], tree.top) + 1)
        weight = concentration(named.tocoo(), crowd / crowd[tree.top], tree.top)
        return cls(key, np.append(under.data, 0).astype(np.float32), crowd, weight)

    def guess(self, worker: Ints, path: Ints, machine: Bools | None = None) -> Floats:
        """Return (levels, answers) P(the path's label | the worker guesses under the node).

        For answers already given, say which are a `machine`'s. Each is then left out of the
        counts, or a rare label would look like a habit.
        """
        wanted = worker * len(self.crowd) + path
        found = np.searchsorted(self.key, wanted)
        own, crowd = self.own[found] * (self.key[found] == wanted), self.crowd[path]
        if machine is not None:
            itself = own[-1] > 0
            own, crowd = own - itself, crowd - (itself & ~machine)
        smoothed = own + self.weight[worker] * crowd / crowd[0]
        return smoothed[-1] / smoothed
