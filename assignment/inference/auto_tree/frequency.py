"""How common each label is as the truth.

A job often uses a few leaves of a large taxonomy, and may or may not have truths at inner labels.
Both are learnt: the inner labels' share has a Beta prior, and the labels within each of the two
groups a symmetric Dirichlet prior whose weight is learnt too.
"""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, sum_by
from assignment.inference.auto_tree.concentration import concentration
from assignment.inference.auto_tree.paths import Paths


class FrequencyPrior(NamedTuple):
    group: Ints  # (labels,) 0 for a leaf, and 1 for an inner label
    pseudocount: Floats  # (labels,)
    group_pseudocount: Floats  # (groups,)
    least: float  # the smallest share that a group can have

    @classmethod
    def first(cls, tree: Paths, answers: Answers) -> tuple[Self, Floats]:
        """Return the prior that EM starts from, and each label's votes, counted in questions.

        On a hard question many workers stop at the same node, which looks like an inner truth.
        So CORRELATION of the inner votes are discounted. The more that is, the nearer to nothing
        the inner labels' share may fall.
        """
        count, group = answers.count[answers.question], tree.is_inner.astype(np.intp)
        vote = ~answers.machine[answers.worker] / np.maximum(count, 1)
        could_be_shared = (count > 1) & (answers.known[answers.question] < 0)
        discount = constants.CORRELATION * vote @ (could_be_shared & tree.is_inner[answers.label])
        groups = np.array([1, 1 - discount])[: group.max() + 1]
        votes = sum_by(answers.label, vote, tree.top)
        least = 1 / ((votes.sum() + 2) * (1 + discount))
        return cls(group, votes, groups, least).learn(votes), votes

    def learn(self, counts: Floats) -> Self:
        """Return the prior that suits the number of questions expected to have each label."""
        pseudocount = np.empty(len(counts))
        for members in (self.group == group for group in range(len(self.group_pseudocount))):
            size = int(members.sum())
            row = sparse.coo_array(counts[None, members])
            pseudocount[members] = concentration(row, np.full(size, 1 / size), size) / size
        return self._replace(pseudocount=pseudocount)

    def best(self, counts: Floats) -> Floats:
        """Return (labels,) the frequencies of highest posterior, given these counts."""
        groups = np.maximum(np.bincount(self.group, counts) + self.group_pseudocount, 0)
        shares = np.clip(groups / groups.sum(), self.least, 1 - self.least)
        smoothed = counts + self.pseudocount
        return smoothed * (shares / shares.sum() / np.bincount(self.group, smoothed))[self.group]

    def log_density(self, frequency: Floats) -> float:
        shares = np.bincount(self.group, frequency)
        within = frequency / shares[self.group]
        return float(self.group_pseudocount @ np.log(shares) + self.pseudocount @ np.log(within))
