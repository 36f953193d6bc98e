"""How an answer comes about in a taxonomy.

A worker walks down from the top towards the true label. At each node they may *stray*: lose the
way, and guess by habit among the labels under that node. If not, they may *stop* and name the
node. If not, they go on to the right child. An exact answer, a right but general one, a near miss
and a blind guess are all ends of this one walk.
"""

import numpy as np

from assignment.arrays import Floats
from assignment.inference.auto_tree.odds import Derivatives, Odds, Said
from assignment.inference.auto_tree.paths import Paths


class Walks:
    """The ways in which each answer could have come about. Arrays are (levels, answers)."""

    def __init__(self, tree: Paths, said: Said, stray: Odds, stop: Odds) -> None:
        self.said, self._slots = said, len(stray.worker)
        self.forks = ~tree.is_leaf[said.path]
        self.stray = stray.chance(tree.stray_share, said)
        self.stop = np.where(self.forks, stop.chance(tree.stop_share, said), 1)

        onward = (1 - self.stray) * (1 - self.stop)
        self.reach = reach = np.ones_like(onward)
        for level in range(1, len(reach)):
            reach[level] = reach[level - 1] * onward[level - 1]
        # The chance that the walk ends at a step and gives this answer, if the truth is under it.
        label = tree.label[said.path]
        self.guessed = reach * self.stray * said.guess
        self.named = reach * (1 - self.stray) * self.stop * (label == label[-1])
        # P(the answer | the truth leaves its path after that step)
        self.likelihood = running_sums(self.guessed + self.named)

    def derivatives(self, under: Floats, weight: Floats) -> tuple[Derivatives, Derivatives]:
        """Return the counts for straying and for stopping, from the walks' expected steps.

        `under` is the posterior probability that the truth is under each step's node.
        """
        scale = running_sums((weight * partings(under) / self.likelihood)[::-1])[::-1]
        strayed, stopped = self.guessed * scale, self.named * scale
        reached = running_sums((strayed + stopped)[::-1])[::-1] * self.forks
        said, slots = self.said, self._slots
        return (
            Derivatives.of(said, self.stray, strayed, reached, slots),
            Derivatives.of(said, self.stop, stopped * self.forks, reached - strayed, slots),
        )


def partings(under: Floats) -> Floats:
    """Return (levels, answers) P(the truth leaves the path at a step), from P(it is under it)."""
    parting = under.copy()
    parting[:-1] -= under[1:]
    return np.maximum(parting, 0)


def running_sums(steps: Floats) -> Floats:
    # Over a few long rows this is several times faster than cumsum(axis=0).
    sums = steps.copy()
    for level in range(1, len(sums)):
        sums[level] += sums[level - 1]
    return sums
