"""Precision and recall of the matches, from an audit of the proposed pairs.

An audit can sample only pairs that were proposed: among all others, matches are too rare to find.
So recall makes an allowance for them, which `never_proposed` estimates.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, gammaincinv

from assignment.arrays import Ints
from assignment.beliefs import Beliefs
from assignment.matching import constants
from assignment.matching.clustering import Links
from assignment.matching.pairing.neighbours import depth_for
from assignment.quality.audit import LEVEL, measure
from assignment.task import Task


class Interval(NamedTuple):
    value: float | None
    low: float | None
    high: float | None


def never_proposed(links: Links, depth: Ints) -> Interval:
    """Return how many matches are in no proposed pair, and follow from none.

    Matches thin out among a record's farther neighbours. If they do so as 1 / depth², as many lie
    beyond the depth that was searched as in the deeper half of it. The high end allows for chance
    in that count, for a tail twice as heavy, and for matches that are too unlike to be in any tail.
    """
    searched = depth_for(len(links.clusters.cluster))
    shallowest = np.full(len(links.log_odds), searched)
    np.minimum.at(shallowest, links.of_pair, depth.astype(int))
    is_deep = (shallowest >= searched // 2) & (shallowest < searched)
    # In a large cluster a match is deep only because others come first, and those lead to it.
    counts = is_deep & (links.stake < searched // 2) & (links.log_odds > -constants.OPEN)
    chance = expit(links.log_odds[counts])
    count, expected = float(chance.sum()), float(chance @ links.stake[counts])
    most = (expected + 1) / (count + 1) * gammaincinv(count + 1, (1 + LEVEL) / 2)
    sizes = np.bincount(links.clusters.cluster)
    return Interval(expected, 0.0, float(2 * most + constants.UNLIKE * sizes @ (sizes - 1) / 2))


def precision_and_recall(
    task: Task,
    beliefs: Beliefs,
    sample: ArrayLike,
    truth: ArrayLike,
    strata: Ints | None,
    missed: Interval,
) -> tuple[Interval, Interval]:
    """Return both with their 95% intervals. The arguments are those of `quality.audit.measure`."""
    target = task.target or 0
    audits = (
        measure(
            replace(task, metric="fscore", target=target, f_alpha=x), beliefs, sample, truth, strata
        )
        for x in (1, 0)
    )
    precision, recall = (Interval(each.value, each.low, each.high) for each in audits)
    reported = int((beliefs.result == target).sum())

    def allowing(
        recall: float | None, precision: float | None, missed: float | None
    ) -> float | None:
        if not (recall and precision and missed):
            return recall
        return 1 / (1 / recall + missed / (precision * reported))

    ends = zip(recall, precision, (missed.value, missed.high, missed.low), strict=True)
    return precision, Interval(*(allowing(*each) for each in ends))
