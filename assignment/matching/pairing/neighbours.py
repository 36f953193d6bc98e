"""Each record's nearest neighbours, from an inverted index that `sparse_dot_topn` searches.

A record's keys are its runs of characters, its words, and its pairs of words: in a large table no
name and no street is rare, but a name on a street is. A search reads the lists of the record's
rarest keys, up to a fixed length in all. So the time grows in proportion to the records.
"""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from assignment.arrays import Floats, Ints, places_in_groups
from assignment.matching.pairing import terms
from assignment.matching.pairing.records import Records

#: The neighbours that are looked at for each record.
NEIGHBOURS = 24
# Pairs are made of this many of a record's words. Each column gives its first before any its next.
PAIRED_WORDS = 9
# A cell that is longer than this has no more weight in its record than one of this length.
FULL_CELL = 40


class Search(NamedTuple):
    """How a table is searched."""

    budget: int  # the entries that one search may read; a key that has more is not indexed
    pair_weight: float  # of a pair of words, beside a word's 1
    full_cell: int  # as `FULL_CELL`

    @classmethod
    def of(cls, records: Records) -> "Search":
        """In a large table any one cell is shared by many, so agreeing on two counts for more."""
        return cls(2_000, 0.5, FULL_CELL) if len(records) <= 50_000 else cls(8_000, 1.0, 10)


class Neighbours(NamedTuple):
    """Each record's neighbours, nearest first. Both arrays are (records, NEIGHBOURS)."""

    record: Ints  # -1 where there are no more
    score: Floats


def depth_for(n_records: int) -> int:
    """Return how many of its neighbours a record is paired with, however unlike it they are.

    Each pair costs storage and time in every fit, which only a small table can be free with.
    """
    return int(np.clip(300_000 // max(n_records, 1), 5, 10))


def nearest(records: Records) -> Neighbours:
    """Return the neighbours in the other table, or in the same one if there is no other."""
    search = Search.of(records)
    keys, frequency = _keys(records, search)
    shape = len(records), NEIGHBOURS
    found = Neighbours(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))
    left, right = np.flatnonzero(~records.side), np.flatnonzero(records.side)
    for asking, listed in [(left, right), (right, left)] if records.is_between else [(left, left)]:
        index = (keys[listed] if records.is_between else keys).T.tocsr()
        for start in range(0, len(asking) if len(listed) else 0, terms.BLOCK):
            rows = asking[start : start + terms.BLOCK]
            queries = _rarest(keys[rows], frequency, search.budget)
            hits = top_products(queries, index, NEIGHBOURS + 1).tocoo()
            is_other = rows[hits.row] != listed[hits.col]
            row, column, score = hits.row[is_other], hits.col[is_other], hits.data[is_other]
            rank = places_in_groups(row)
            kept = rank < NEIGHBOURS
            found.record[rows[row[kept]], rank[kept]] = listed[column[kept]]
            found.score[rows[row[kept]], rank[kept]] = score[kept]
    return found


def top_products(a: sparse.csr_matrix, b: sparse.csr_matrix, count: int) -> sparse.csr_matrix:
    """Return the `count` highest entries in each row of a @ b, highest first."""
    from sparse_dot_topn import sp_matmul_topn  # It is slow to import, and seldom needed.

    return sp_matmul_topn(a, b, count, threshold=0.0, sort=True)


def cell_weights(texts: list[str], full: int = FULL_CELL) -> Floats:
    """Return the weight of each cell's terms, by which a long description cannot drown a name."""
    length = np.fromiter(map(len, texts), np.float32)
    return np.sqrt(full / np.maximum(length, full))


def _keys(records: Records, search: Search) -> tuple[sparse.csr_matrix, Ints]:
    """Return the records as TF-IDF vectors of the keys that can find anything, and how many
    records have each. The keys are made twice, since all of them would not fit in memory.
    """
    bits = int(np.clip(np.log2(len(records)) + 10, 16, 26))
    frequency = np.zeros(2**bits, np.int32)
    for block in _blocks(records, search, bits):
        np.add.at(frequency, block.indices, np.int32(1))
    useful = np.flatnonzero((frequency > 1) & (frequency <= search.budget))
    place = np.full(2**bits, -1, np.int32)
    place[useful] = np.arange(len(useful))

    parts = []
    for block in _blocks(records, search, bits):
        block.data *= terms.rarity(frequency[block.indices], len(records))
        length = np.sqrt(block.power(2).sum(axis=1)).repeat(np.diff(block.indptr))
        column = place[block.indices]
        kept = column >= 0
        start = np.append(0, kept.cumsum())[block.indptr].astype(np.int32)
        arrays = (block.data / length)[kept], column[kept], start
        parts.append(sparse.csr_matrix(arrays, (block.shape[0], max(len(useful), 1))))
    frequency = frequency[useful]
    del place
    return sparse.vstack(parts, "csr"), frequency


def _blocks(records: Records, search: Search, bits: int) -> Iterator[sparse.csr_array]:
    """Yield the records' keys, a block of records at a time."""
    runs = terms.thinned(partial(terms.runs, lengths=[4]), records.characters // 2)
    for start in range(0, len(records), terms.BLOCK):
        size = min(terms.BLOCK, len(records) - start)
        keys, words = sparse.csr_array((size, 2**bits), dtype=np.float32), []
        for column in records.columns.values():
            texts = [column.texts[code] for code in column.codes[start : start + size].tolist()]
            words.append(terms.words(texts))
            (row, hashes), (word_row, word_hashes) = runs(texts), words[-1]
            own = terms.incidence(
                np.append(row, word_row), np.append(hashes, word_hashes), size, bits
            )
            own.data *= cell_weights(texts, search.full_cell).repeat(np.diff(own.indptr))
            keys = keys.maximum(own)
        yield keys.maximum(
            terms.incidence(*_word_pairs(words, size), size, bits) * search.pair_weight
        )


def _word_pairs(columns: list[tuple[Ints, terms.Hashes]], size: int) -> tuple[Ints, terms.Hashes]:
    """Return the pairs of each record's first words, and one key for all of those together."""
    row, hashes = map(np.concatenate, zip(*columns, strict=True))
    order = np.argsort(np.concatenate([places_in_groups(row) for row, _ in columns]), kind="stable")
    row, hashes = row[order], hashes[order]
    place = places_in_groups(row)
    first, kept = np.zeros((size, PAIRED_WORDS), np.uint64), place < PAIRED_WORDS
    first[row[kept], place[kept]] = hashes[kept]
    one, other = (first[:, each] for each in np.triu_indices(PAIRED_WORDS, 1))
    keys = np.column_stack([(one + other) * (other > 0), first.sum(axis=1)])
    return np.nonzero(keys)[0], keys[keys > 0] * terms.MULTIPLIER


def _rarest(queries: sparse.csr_matrix, frequency: Ints, budget: int) -> sparse.csr_matrix:
    """Keep, in place, each row's rarest keys, as far as their lists add up to the budget."""
    sizes, cost = np.diff(queries.indptr), frequency[queries.indices]
    order = np.argsort(np.arange(len(sizes)).repeat(sizes) * (budget + 1) + cost)
    spent = np.append(0, cost[order].cumsum())
    queries.data[order[spent[1:] - spent[queries.indptr[:-1]].repeat(sizes) > budget]] = 0
    queries.eliminate_zeros()
    return queries
