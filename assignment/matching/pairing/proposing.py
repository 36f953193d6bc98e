"""From records to the pairs that are worth asking about."""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from assignment.arrays import Floats, Ints
from assignment.errors import InputError
from assignment.matching import constants
from assignment.matching.exclusion import Rivals
from assignment.matching.pairing import unaided
from assignment.matching.pairing.design import Designer
from assignment.matching.pairing.neighbours import Neighbours, depth_for, nearest, top_products
from assignment.matching.pairing.records import Records
from assignment.matching.pairs import UNRANKED, Pairs, ends, in_order, keys

# Farther neighbours are paired if their score is this share of the way from the last one's to the
# first's, and this many times the last one's.
NEAR, STANDING_OUT = 0.4, 2.0
# A record is also paired with the possible matches of its likely ones, up to this many at a time.
FRIENDS, ROUNDS = 100, 2
LIKELY, POSSIBLE = 0.3, 0.005


def propose(records: Records, earlier: Pairs | None = None) -> Pairs:
    """Return the pairs that may match, those most in doubt first.

    `earlier` are the pairs of the same records before more were added. They keep their numbers.
    """
    kept = keys(earlier.one, earlier.other) if earlier else np.empty(0, np.int64)
    pairs = Pairs.none(records.side, records.one_each)
    if records.columns or (len(records) and not len(kept)):
        pairs = _found(records, kept[records.is_filled[np.array(ends(kept))].all(axis=0)])
    # The pairs of records that have been emptied since are kept too, but are not learnt from.
    pairs = pairs.extended(*ends(kept[pairs.find(*ends(kept)) < 0]))
    new = np.flatnonzero(~np.isin(keys(pairs.one, pairs.other), kept))
    sureness = np.abs(_believed(pairs)[new])
    return pairs.select(np.append(pairs.find(*ends(kept)), new[np.argsort(sureness)]))


def given_pairs(records: Records, one: Ints, other: Ints) -> Pairs:
    """Return the pairs that somebody else has chosen, in their order. One may be listed twice."""
    given, place = np.unique(keys(one, other), return_inverse=True)
    neighbours = _nearest(records)
    near, depth = _near_pairs(neighbours, given)
    return _measured(records, neighbours, given, depth[np.searchsorted(near, given)])[1].select(
        place
    )


def _found(records: Records, also: Ints) -> Pairs:
    """Return the pairs of neighbours and of their friends, and those whose keys are in `also`."""
    neighbours = _nearest(records)
    found, depth = _near_pairs(neighbours, also)
    if not len(found):
        return Pairs.none(records.side, records.one_each)
    designer, pairs = _measured(records, neighbours, found, depth)
    for _ in range(ROUNDS):
        new = np.setdiff1d(_friends(pairs, _believed(pairs)), keys(pairs.one, pairs.other))
        one, other = in_order(records.side, *ends(new))
        pairs = pairs.extended(one, other, designer.likeness(one, other))
    return pairs


def _nearest(records: Records) -> Neighbours:
    if not records.columns:
        raise InputError("There is nothing to compare: no cell has a letter or a digit.")
    return nearest(records)


def _near_pairs(neighbours: Neighbours, also: Ints) -> tuple[Ints, Ints]:
    """Return the sorted keys of the pairs of near neighbours and of `also`, with their depths."""
    score, last = neighbours.score, neighbours.score[:, -1:]
    is_near = (score - last >= NEAR * (score[:, :1] - last)) & (score >= STANDING_OUT * last)
    is_near[:, : depth_for(len(score))] = True
    rank, record = np.nonzero((is_near & (neighbours.record >= 0)).T)
    listed = np.append(keys(record, neighbours.record[record, rank]), also)
    found, first = np.unique(listed, return_index=True)
    return found, np.append(rank, np.full(len(also), UNRANKED))[first].astype(np.uint8)


def _measured(
    records: Records, neighbours: Neighbours, found: Ints, depth: Ints
) -> tuple[Designer, Pairs]:
    """Return what measures pairs, and these pairs with all that can be learnt from them alone."""
    one, other = in_order(records.side, *ends(found))
    designer = Designer(records, neighbours, one, other, depth)
    likeness = designer.likeness(one, other)
    pairs = replace(
        Pairs.none(records.side, records.one_each),
        one=one,
        other=other,
        depth=depth,
        likeness=likeness,
        weights=np.zeros(likeness.shape[1]),
        aligned=np.array(designer.aligned, str).reshape(-1, 2),
    )
    return designer, unaided.learn(pairs, unaided.first_guess(designer.contrast(one, other)))


def _believed(pairs: Pairs) -> Floats:
    log_odds = pairs.log_odds(pairs.weights).clip(-constants.SUREST, constants.SUREST)
    return log_odds + Rivals(pairs).added(log_odds)


def _friends(pairs: Pairs, log_odds: Floats) -> Ints:
    """Return the keys of the pairs that would match if a likely and a possible match both held."""
    chance, shape = expit(log_odds).astype(np.float32), (pairs.n_records, pairs.n_records)

    def graph(least: float) -> sparse.csr_matrix:
        rows = chance >= least
        half = sparse.csr_matrix((chance[rows], (pairs.one[rows], pairs.other[rows])), shape)
        return half + half.T

    likely, reached = graph(LIKELY), graph(POSSIBLE)
    for _ in range(2 if pairs.side.any() else 1):  # Two steps lead back to the record's own table.
        reached = top_products(likely, reached, FRIENDS)
    one, other = reached.nonzero()
    return keys(one, other)[one != other]
