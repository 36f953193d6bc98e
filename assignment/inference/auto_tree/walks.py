"""How an answer comes about in a taxonomy.

A worker walks down from the top towards the true leaf. At each node they may *stray*: lose the
way, and guess by habit among the labels under that node. If not, they may *stop* and name the
node. If not, they go on to the right child. An exact answer, a right but general one, a near miss
and a blind guess are all ends of this one walk.
"""

import numpy as np

from assignment.arrays import Bools, Floats
from assignment.inference.auto_tree.odds import Odds, OddsPrior, Pool, Said
from assignment.inference.auto_tree.paths import Rooted

# Before any evidence, the odds of straying and of stopping on a whole walk.
STRAY_ODDS = 0.5
STOP_ODDS = 0.3
# Log-odds of what cannot happen, kept finite so that no answer is ever impossible.
NEVER = -20.0
# Stated confidence is measured in steps of the five-point scale.
CONFIDENCE_STEP = 0.2

# Prior standard deviations, in log-odds.
SKILL_SPREAD = 1.5
VAGUENESS_SPREAD = 0.75
NODE_SPREAD = 0.5
SLOPE_SPREAD = 0.25
DETAIL_SPREAD = 1.0


class Walks:
    """The ways in which each answer could have come about. Arrays are (levels, answers)."""

    def __init__(self, tree: Rooted, said: Said, stray: Odds, stop: Odds) -> None:
        self.said, self._odds = said, (stray, stop)
        self.forks = ~tree.is_leaf[said.path]
        self.fineness = tree.fineness[said.path]
        self.stray = stray.chance(said, self.fineness) * self.forks
        self.stop = np.where(self.forks, stop.chance(said, self.fineness), 1)

        arrived = said.path == said.path[-1]
        onward = (1 - self.stray) * (1 - self.stop) * ~arrived
        self.reach = reach = np.ones_like(onward)
        for level in range(1, len(reach)):
            reach[level] = reach[level - 1] * onward[level - 1]
        # The chance that the walk ends at a step and gives this answer, if the truth is under it.
        self.guessed = reach * self.stray * said.guess
        self.named = reach * (1 - self.stray) * self.stop * arrived
        # P(the answer | the truth leaves its path after that step)
        self.likelihood = running_sums(self.guessed + self.named)

    def derivatives(self, under: Floats, weight: Floats, checked: Bools) -> Floats:
        """(2, 2, parameters): for straying and for stopping, EM's gradient and curvature.

        `under` is the posterior probability that the truth is under each step's node. Only
        `checked` answers teach about straying: alone, a common label looks like a mere habit.
        """
        scale = running_sums((weight * partings(under) / self.likelihood)[::-1])[::-1]
        strayed, stopped = self.guessed * scale, self.named * scale
        reached = running_sums((strayed + stopped)[::-1])[::-1] * self.forks
        stray, stop = self._odds
        return np.array(
            [
                self._binomial(stray, self.stray, strayed * checked, reached * checked),
                self._binomial(stop, self.stop, stopped * self.forks, reached - strayed),
            ]
        )

    def _binomial(self, odds: Odds, chance: Floats, events: Floats, trials: Floats) -> list[Floats]:
        said, expected = self.said, trials * chance
        return [
            odds.totals(events - expected, said, said.sureness, self.fineness),
            odds.totals(expected * (1 - chance), said, said.sureness**2, self.fineness**2),
        ]


def partings(under: Floats) -> Floats:
    """(levels, answers) P(the truth leaves the path after each step), from P(it is under it)."""
    parting = under.copy()
    parting[:-1] -= under[1:]
    return np.maximum(parting, 0)


def running_sums(steps: Floats) -> Floats:
    # Over a few long rows this is several times faster than cumsum(axis=0).
    sums = steps.copy()
    for level in range(1, len(sums)):
        sums[level] += sums[level - 1]
    return sums


def priors(tree: Rooted, usual: Floats, machine: Floats) -> tuple[OddsPrior, OddsPrior]:
    """The priors on straying and on stopping. `usual` (workers + 1,) is each one's confidence.

    A node's share of the risk of straying is its share of the choice among all leaves.
    People and machines are pooled apart, and so is each level of the tree.
    """
    choice = np.log(np.maximum(tree.children, 1)) / np.log(max(len(tree.leaves), 2))
    stray = np.log(STRAY_ODDS * choice + np.exp(NEVER))
    stop = np.full(tree.size, np.log(STOP_ODDS / max(len(tree.path) - 2, 1)))
    stop[tree.top] = NEVER

    level = np.eye(len(tree.path))[tree.depth - 1]
    kind = np.column_stack([1 - machine, machine])
    traits = np.column_stack([kind, (1 - machine) * (usual - usual[-1]) / CONFIDENCE_STEP])
    zero = np.zeros(len(usual))
    return (
        OddsPrior(
            Pool(stray, level * NODE_SPREAD, NODE_SPREAD),
            Pool(zero, traits, SKILL_SPREAD),
            # Until shown otherwise, a surer answer is a little more often right.
            Pool(zero - SLOPE_SPREAD, kind, SLOPE_SPREAD),
            Pool(zero, machine[:, None], DETAIL_SPREAD),
        ),
        OddsPrior(
            Pool(stop, level * NODE_SPREAD, NODE_SPREAD),
            Pool(zero, traits, VAGUENESS_SPREAD),
            Pool(zero, kind, SLOPE_SPREAD),
            Pool(zero, machine[:, None], DETAIL_SPREAD),
        ),
    )
