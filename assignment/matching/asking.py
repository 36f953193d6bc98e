"""Which pair stands for each link, and how much an answer about it would decide."""

import numpy as np
from scipy.special import expit

from assignment.arrays import Bools, Floats, Ints, places_in_groups, sum_by
from assignment.matching import constants
from assignment.matching.clustering import CERTAIN, Evidence, Links


def stakes(links: Links, evidence: Evidence, count: Ints) -> Floats:
    """Return (pairs,) the pairs of records that an answer about each would decide.

    A link's stake goes to one of its pairs: the one that has been asked, or else the most typical.
    The others follow from that one, and get 0. But while the answers leave a link in doubt, a fresh
    pair gets half, so that a worker who has answered the first can give a second opinion.
    """
    link, totals = links.of_pair, evidence.summed(links.of_pair, len(links.log_odds))
    is_answered = sum_by(link, count > 0, len(links.log_odds)) > 0
    is_backed = is_answered & ((totals.testimony > 0) == links.is_joined)
    sureness = np.abs(links.log_odds)
    is_closed = (sureness >= CERTAIN / 2) | is_backed & (sureness >= constants.CLOSED)
    is_open = ~is_backed | (sureness < constants.OPEN)
    noise = constants.EXPLORING / np.sqrt(1 + count.sum() / constants.EXPLORED)
    stake = (
        links.stake
        * ~is_closed
        * np.random.default_rng(count.sum()).lognormal(0, noise, len(is_open))
    )

    # Answers about one cluster bear on each other, so a HIT should not be filled with them.
    order = np.argsort(-stake * expit(sureness) * expit(-sureness))
    place = places_in_groups(links.groups.T[order].ravel()).reshape(-1, 2)
    stake[order[(place > 1).any(axis=1)]] *= constants.CROWDED

    oddness = np.abs(evidence.content - (totals.content / totals.pairs)[link])
    order = np.argsort(oddness - 1e3 * count, kind="stable")
    is_first, is_fresh = _firsts(link, order), _firsts(link, order[count[order] == 0])
    return stake[link] * np.where(is_first, 1, is_fresh * is_open[link] / 2)


def _firsts(link: Ints, order: Ints) -> Bools:
    """Return (pairs,) whether each is the first of its link among the pairs that `order` lists."""
    found = np.zeros(len(link), bool)
    found[order[np.unique(link[order], return_index=True)[1]]] = True
    return found
