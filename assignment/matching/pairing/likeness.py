"""How alike the two records of a pair are: in each column, and as wholes.

Every measure runs from 0 to 1, and is NaN where it has nothing to go on, as beside a blank.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from assignment.arrays import Floats, Ints
from assignment.matching.pairing import terms
from assignment.matching.pairing.neighbours import cell_weights
from assignment.matching.pairing.records import Column, Records

# Columns of different names are compared if the closest pairs' cells are this alike on average.
LEAST_ALIKE = 0.45
# That is judged on at most this many pairs.
ALIGNING_PAIRS = 500
# Only so many columns get measures of their own. The others still count in the whole record.
MOST_COLUMNS = 16
# Characters of a cell that are compared letter by letter.
SPELT = 64
_AMOUNT = re.compile(r"[^\w-]{0,3}(-?\d{1,15}(?:[,\s]\d{3})*)(?:[.,](\d+))?\s*[^\d\s]{0,3}")


class Vectors(NamedTuple):
    """TF-IDF vectors, each with its squared length."""

    matrix: sparse.csr_array
    size: Floats

    @classmethod
    def of(cls, matrix: sparse.csr_array, times: Ints) -> Self:
        """Weigh the terms, in place. `times` is the number of records that each row stands for."""
        frequency, size = np.zeros(matrix.shape[1], np.float32), np.empty(len(times), np.float32)
        blocks = [slice(at, at + terms.BLOCK) for at in range(0, len(times), terms.BLOCK)]
        for rows in blocks:
            block = matrix[rows]
            counts = times[rows].astype(np.float32).repeat(np.diff(block.indptr))
            np.add.at(frequency, block.indices, counts)
        weight = terms.rarity(frequency, int(times.sum()))
        for rows in blocks:
            cells = slice(*matrix.indptr[[rows.start, min(rows.stop, len(times))]])
            matrix.data[cells] *= weight[matrix.indices[cells]]
            size[rows] = matrix[rows].power(2).sum(axis=1)
        return cls(matrix, size)

    def compared(self, one: Ints, other: Ints) -> tuple[Floats, Floats]:
        """Return the cosine, and the share of the shorter vector that the longer one has."""
        shared = terms.products(self.matrix, one, other)
        sizes = np.stack([self.size[one], self.size[other]])
        sizes[sizes == 0] = np.nan
        return shared / np.sqrt(sizes.prod(axis=0)), np.minimum(shared / sizes.min(axis=0), 1)


class Comparer:
    """It measures any pairs of some records. `one` and `other` are pairs that probably match."""

    def __init__(self, records: Records, one: Ints, other: Ints) -> None:
        self._bits = int(np.clip(np.log2(len(records)) + 8, 16, 22))
        self._wholes = [self._whole(records, each) for each in _kinds(records.characters)]
        #: Each compared column's name in the two tables.
        self.aligned = _aligned(records, one, other)
        columns = [records.column(*names) for names in self.aligned]
        most_varied = sorted(columns, key=lambda column: -len(column.cells))[:MOST_COLUMNS]
        self._columns = [_Cells(column, self._bits) for column in most_varied]

    def closeness(self, one: Ints, other: Ints) -> Floats:
        """Return (pairs,) the cosine of the whole records' runs of characters."""
        return np.nan_to_num(self._wholes[0].compared(one, other)[0])

    def measures(self, one: Ints, other: Ints) -> list[Floats]:
        """Return the measures, each (pairs,). The first is `closeness`."""
        found = [each for whole in self._wholes for each in whole.compared(one, other)]
        return found + [each for column in self._columns for each in column.measures(one, other)]

    def _whole(self, records: Records, kind: terms.Terms) -> Vectors:
        """Return each record's terms, whichever column they stand in."""
        blocks = []
        for start in range(0, len(records), terms.BLOCK):
            parts = []
            for column in records.columns.values():
                used, row = np.unique(
                    column.codes[start : start + terms.BLOCK], return_inverse=True
                )
                texts = [column.texts[code] for code in used.tolist()]
                own = terms.vectors(texts, kind, self._bits)
                own.data *= cell_weights(texts).repeat(np.diff(own.indptr))
                parts.append(own[row])
            while len(parts) > 1:
                parts.append(parts.pop().maximum(parts.pop()))
            blocks += parts
        return Vectors.of(sparse.vstack(blocks, "csr"), np.ones(len(records), int))


class _Cells:
    """One column, made ready for comparing."""

    def __init__(self, column: Column, bits: int) -> None:
        places: dict[str, int] = {}
        place = [places.setdefault(text, len(places)) for text in column.texts]
        self.written, self.codes = column.codes, np.array(place, np.int32)[column.codes]
        times = np.bincount(self.codes, minlength=len(places))
        self.rarity = terms.rarity(times, len(self.codes)) / np.log1p(len(self.codes))
        self.texts = np.array([text[:SPELT] for text in places], object)
        self.amounts = _amounts(column.cells)
        kinds = _kinds(3 * sum(map(len, places)))[: 1 if self.amounts is not None else None]
        self.vectors = [Vectors.of(terms.vectors(list(places), x, bits), times) for x in kinds]

    def measures(self, one: Ints, other: Ints) -> Iterator[Floats]:
        from rapidfuzz import distance, process  # It is slow to import, and seldom needed.

        a, b = self.codes[one], self.codes[other]
        known = np.where((a > 0) & (b > 0), 1, np.nan)
        yield known * (a == b)
        yield known * (a == b) * self.rarity[a]
        spelling = partial(process.cpdist, self.texts[a], self.texts[b])
        # Any two cells have some letters in common, so only the upper part of each scale counts.
        edits = known * (2 * spelling(scorer=distance.OSA.normalized_similarity) - 1).clip(0)
        yield edits
        yield np.minimum(2 * edits, 1) * np.minimum(self.rarity[a], self.rarity[b])
        yield known * (3 * spelling(scorer=distance.JaroWinkler.similarity) - 2).clip(0)
        for each in self.vectors:
            yield from each.compared(a, b)
        if self.amounts is not None:
            x, y = self.amounts[self.written[one]], self.amounts[self.written[other]]
            yield np.exp(-4 * np.abs(x - y) / np.maximum(np.abs(x) + np.abs(y), 1e-300))


def _kinds(characters: int) -> list[terms.Terms]:
    """Return the kinds of term by which so much text is compared, the runs of characters first."""
    runs, words = terms.thinned(terms.runs, characters), terms.thinned(terms.words, characters // 8)
    return [runs, words, terms.numbers, terms.thinned(terms.codes, characters // 4)]


def _amounts(cells: list[str]) -> Floats | None:
    """Return the number in each cell, or NaN, if most cells are numbers such as $1,299.50."""
    sample = cells[1 :: max(len(cells) // 200, 1)]
    if 2 * sum(bool(_AMOUNT.fullmatch(cell.strip()[:SPELT])) for cell in sample) <= len(sample):
        return None
    found = (_AMOUNT.fullmatch(cell.strip()[:SPELT]) for cell in cells)
    digits = (re.sub(r"[,\s]", "", x[1]) + "." + (x[2] or "0") if x else "nan" for x in found)
    return np.fromiter(map(float, digits), float)


def _aligned(records: Records, one: Ints, other: Ints) -> list[tuple[str, str]]:
    """Return the columns to compare. Those with one name in both tables are taken to be the same,
    and of the rest, those whose cells agree best in these pairs.
    """
    from rapidfuzz import distance

    columns, side = records.columns, records.side
    shared: list[str] = []
    left: list[str] = []
    right: list[str] = []
    for name, column in columns.items():
        on_left = column.codes[~side].any()
        on_right = column.codes[side].any() or not records.is_between
        (shared if on_left and on_right else left if on_left else right).append(name)
    one, other = (each[:: len(each) // ALIGNING_PAIRS + 1] for each in (one, other))

    def alike(a: Column, b: Column) -> float:
        codes = zip(a.codes[one].tolist(), b.codes[other].tolist(), strict=True)
        cells = [(a.texts[x][:SPELT], b.texts[y][:SPELT]) for x, y in codes if x and y]
        return sum(distance.Indel.normalized_similarity(*x) for x in cells) / (len(cells) or 1)

    agreement = np.reshape(
        [alike(columns[a], columns[b]) for a in left for b in right], (len(left), len(right))
    )
    best = zip(*linear_sum_assignment(agreement, maximize=True), strict=True)
    joined = [(left[a], right[b]) for a, b in best if agreement[a, b] >= LEAST_ALIKE]
    return [(name, name) for name in shared] + joined
