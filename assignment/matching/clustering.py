"""From what is believed of pairs to clusters, by average linkage.

A *link* is all the pairs between two groups of records. They stand or fall together, which is how
an answer about one pair carries to the others. What the records say of a link is the mean over its
pairs, since those repeat each other, and what people say is the sum. Groups are joined, surest link
first. In the end each pair is in one link: the one that joined its records, or the one that lies
between their clusters.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.matching.constants import LARGE, SMALL_TABLE
from assignment.matching.holding import FREE
from assignment.matching.pairs import Pairs, ends, keys

#: The log odds of a link that the requester has decided.
CERTAIN = 40.0


class Evidence(NamedTuple):
    """What is known of some pairs or links. Each member is (n,), and adds up over a link."""

    pairs: Floats  # the number of pairs
    content: Floats  # their log odds, by their records and their rivals
    testimony: Floats  # the log-likelihood ratio of their answers, were those independent
    agreeing: Floats  # the answers that say "same"
    joined: Floats  # the pairs that are known to be the same
    split: Floats  # and those that are known to differ

    def summed(self, link: Ints, size: int) -> "Evidence":
        return Evidence(*(sum_by(link, each, size) for each in self))

    def select(self, rows: Ints | Bools) -> "Evidence":
        return Evidence(*(each[rows] for each in self))


@dataclass(frozen=True, eq=False)
class Clusters:
    """Which records are the same thing. Both arrays are (records,)."""

    cluster: Ints  # the lowest number of a record in it
    #: The chance that the record is in the right cluster: that at least half of the others in it
    #: are its matches, and that it has no more matches in any other.
    confidence: Floats
    #: Whether records have at most one match, by the requester's promise or all but so by the data.
    one_each: bool


@dataclass(frozen=True, eq=False)
class Links:
    """The links of a clustering. `of_pair` is (pairs,), and the other arrays are (links,)."""

    clusters: Clusters
    of_pair: Ints
    log_odds: Floats
    is_joined: Bools
    stake: Floats  # the pairs of records that would change if the link did
    groups: Ints  # (2, links) the cluster at each end


def cluster(
    pairs: Pairs,
    evidence: Evidence,
    cut: float,
    tempered: Callable[[Floats], Floats],
    held: Ints | None = None,
) -> Links:
    """Join the groups whose link's log odds are above `cut`.

    `tempered` gives what a sum of testimony is worth, where people may be misled together.
    Records with a `held` cluster stay together, and apart from those with another.
    """
    one, other, n_records, one_each = pairs.one, pairs.other, pairs.n_records, pairs.one_each
    size: Floats = np.ones(n_records)
    home = np.full(n_records, FREE) if held is None else held.copy()  # By group, as `size` is.
    believed = n_records / (n_records + SMALL_TABLE)
    firmest = 1 + 2 * np.log(max(n_records / SMALL_TABLE, 1))

    def judged(links: Evidence, a: Ints, b: Ints) -> Floats:
        content = links.content / links.pairs
        content = np.where(content > 0, believed * content, content)
        content = np.where(content * links.testimony < 0, content.clip(-firmest, firmest), content)
        log_odds = content + tempered(links.testimony)
        is_lone = (np.minimum(size[a], size[b]) >= LARGE) & (links.agreeing < 2) & (content <= cut)
        log_odds = np.where(is_lone, np.minimum(log_odds, cut - 0.01), log_odds)
        if one_each:
            log_odds = np.where(size[a] + size[b] > 2, np.minimum(log_odds, cut - 0.01), log_odds)
        if held is not None:
            is_bound = (home[a] != FREE) & (home[b] != FREE)
            kept = np.where(
                home[a] == home[b], log_odds.clip(min=cut + 0.01), log_odds.clip(max=cut - 0.01)
            )
            log_odds = np.where(is_bound, kept, log_odds)
        return np.select([links.split > 0, links.joined > 0], [-CERTAIN, CERTAIN], log_odds)

    # Only the pairs inside a connected set of promising ones can ever be joined.
    is_promising = (judged(evidence, one, other) > cut) | (evidence.testimony > 0)
    edges = np.ones(is_promising.sum(), bool), (one[is_promising], other[is_promising])
    _, part = connected_components(sparse.coo_array(edges, (n_records, n_records)), directed=False)
    rows = np.flatnonzero(part[one] == part[other])

    group, confidence = np.arange(n_records), np.ones(n_records)
    of_pair, joins, count = np.full(len(one), -1), [], 0
    links, a, b, place = evidence.select(rows), one[rows], other[rows], np.arange(len(rows))
    while True:
        log_odds = judged(links, a, b)
        # What is not believed of a small table still orders the joins, so plain ones come first.
        sureness = log_odds + (1 - believed) * (links.content / links.pairs).clip(0)
        sureness += 2 * CERTAIN * ((home[a] == home[b]) & (home[a] != FREE))  # These come first.
        if not len(chosen := _mutually_best(a, b, sureness, log_odds > cut, n_records)):
            break
        confidence *= _doubts(a[chosen], b[chosen], expit(log_odds[chosen]), size)[group]
        joins.append((log_odds[chosen], np.minimum(size[a], size[b])[chosen], a[chosen]))
        number = np.full(len(a), -1)
        number[chosen] = count + np.arange(len(chosen))
        of_pair[rows], count = number[place], count + len(chosen)

        into = np.arange(n_records)
        into[np.maximum(a, b)[chosen]] = np.minimum(a, b)[chosen]
        np.maximum.at(home, into, home.copy())
        group, size = into[group], sum_by(into, size, n_records)
        is_left = number < 0
        found, link = np.unique(keys(into[a], into[b])[is_left], return_inverse=True)
        links, (a, b) = links.select(is_left).summed(link, len(found)), ends(found)
        number[is_left] = link
        rows, place = rows[is_left[place]], number[place][is_left[place]]

    is_between = of_pair < 0
    found, link = np.unique(keys(group[one], group[other])[is_between], return_inverse=True)
    a, b = ends(found)
    of_pair[is_between] = count + link
    apart = judged(evidence.select(is_between).summed(link, len(found)), a, b).clip(max=cut - 0.01)
    # A record that may belong elsewhere is mostly in doubt here for that reason: it is one doubt.
    confidence = np.minimum(confidence, _doubts(a, b, expit(-apart), size, slack=1)[group])

    nothing = np.empty(0), np.empty(0), np.empty(0, int)
    joined, smaller, inside = map(np.concatenate, zip(nothing, *joins, strict=True))
    inside = group[inside]
    return Links(
        Clusters(group.astype(np.int32), confidence.astype(np.float32), one_each),
        of_pair,
        np.append(joined, apart),
        np.arange(count + len(found)) < count,
        np.append(smaller * (size[inside] - smaller), size[a] * size[b]),
        np.stack([np.append(inside, a), np.append(inside, b)]),
    )


def _mutually_best(a: Ints, b: Ints, sureness: Floats, may_join: Bools, n_records: int) -> Ints:
    """Return the links that may join and are the surest of both their groups.

    Ties are broken at random, so that many copies of one record halve in each round.
    """
    rows = np.random.default_rng(0).permutation(np.flatnonzero(may_join))
    rows = rows[np.argsort(sureness[rows], kind="stable")]
    best, rank = np.full(n_records, -1), np.arange(len(rows))
    for end in a, b:
        np.maximum.at(best, end[rows], rank)
    return rows[(best[a[rows]] == rank) & (best[b[rows]] == rank)]


def _doubts(a: Ints, b: Ints, chance: Floats, size: Floats, slack: int = 0) -> Floats:
    """Return, by group, the chance that all those links are right that could misplace its records.

    A wrong link misplaces the records of the smaller group.
    """
    logs = np.log(np.maximum(chance, 1e-300))
    total = sum_by(a, logs * (size[a] <= size[b] + slack), len(size))
    return np.exp(total + sum_by(b, logs * (size[b] <= size[a] + slack), len(size)))
