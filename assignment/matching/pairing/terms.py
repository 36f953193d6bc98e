"""Texts as sparse vectors of terms: words, or runs of characters, which suit any script.

A term is known by a hash, so there is no vocabulary to build.
"""

import re
import zlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from assignment.arrays import Floats, Ints

Hashes = NDArray[np.uint64]
#: It returns the row and the hash of each term in some texts, sorted by nothing in particular.
Terms = Callable[[Sequence[str]], tuple[Ints, Hashes]]

#: Texts, or pairs of them, are worked on in blocks of this many, which bounds the memory.
BLOCK = 20_000
#: The runs of more text than this are sampled.
MOST_CHARACTERS = 30_000_000
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# A Chinese character says about as much as three letters, so it takes the room of three in a run.
_IDEOGRAPHS, _IDEOGRAPH_WIDTH = (0x3400, 0x9FFF), 3
_NUMBER, _CODE = re.compile(r"\d+"), re.compile(r"(?<!\S)[^\s\d]*\d\S*")


def runs(texts: Sequence[str], lengths: Sequence[int] = (3, 5)) -> tuple[Ints, Hashes]:
    """Return the runs of characters of these lengths. Spaces are skipped, as they come and go."""
    padded = [f" {text.replace(' ', '')} " if text else "" for text in texts]
    points = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32)
    row = np.arange(len(texts)).repeat(np.fromiter(map(len, padded), np.intp))
    if (is_wide := (points >= _IDEOGRAPHS[0]) & (points <= _IDEOGRAPHS[1])).any():
        width = np.where(is_wide, _IDEOGRAPH_WIDTH, 1)
        points, row = points.repeat(width), row.repeat(width)
    hashed, rows, hashes = np.zeros(len(points), np.uint64), [], []
    for length in range(1, max(lengths) + 1):
        last = points[length - 1 :]
        hashed = (hashed[: len(last)] + last + np.uint64(1)) * MULTIPLIER
        if length in lengths:
            is_whole = row[: len(last)] == row[length - 1 :]
            rows.append(row[: len(last)][is_whole])
            hashes.append(hashed[is_whole])
    return np.concatenate(rows), np.concatenate(hashes)


def words(texts: Sequence[str]) -> tuple[Ints, Hashes]:
    return _listed([text.split() for text in texts])


def numbers(texts: Sequence[str]) -> tuple[Ints, Hashes]:
    """Return the runs of digits, without their leading zeros."""
    return _listed([[digits.lstrip("0") for digits in _NUMBER.findall(text)] for text in texts])


def codes(texts: Sequence[str]) -> tuple[Ints, Hashes]:
    """Return the words that have a digit, such as a model's number, and their runs."""
    found = [_CODE.findall(text) for text in texts]
    row, whole = _listed(found)
    code, parts = runs([code for each in found for code in each], (4,))
    return np.concatenate([row, row[code]]), np.concatenate([whole, parts])


def thinned(terms: Terms, characters: int) -> Terms:
    """Return the same terms, or a fixed sample of them if so much text would fill the memory.

    Every text keeps the same terms, so cosines stay about what they were.
    """
    step = np.uint64(characters // MOST_CHARACTERS + 1)

    def sampled(texts: Sequence[str]) -> tuple[Ints, Hashes]:
        row, hashes = terms(texts)
        kept = (hashes >> np.uint64(20)) % step == 0
        return row[kept], hashes[kept]

    return terms if step == 1 else sampled


def _listed(lists: list[list[str]]) -> tuple[Ints, Hashes]:
    row = np.arange(len(lists)).repeat(np.fromiter(map(len, lists), np.intp))
    sums = (zlib.crc32(term.encode()) for terms in lists for term in terms)
    return row, (np.fromiter(sums, np.uint64, len(row)) + np.uint64(1)) * MULTIPLIER


def incidence(row: Ints, hashes: Hashes, n_rows: int, bits: int) -> sparse.csr_array:
    """Return (n_rows, 2 ** bits) a 1 for each term that a row has."""
    cell = np.sort((row.astype(np.int64) << bits) + (hashes >> np.uint64(64 - bits)).astype(int))
    cell = cell[np.diff(cell, prepend=-1) > 0]
    start = np.searchsorted(cell, np.arange(n_rows + 1) << bits).astype(np.int32)
    column = (cell & (2**bits - 1)).astype(np.int32)
    return sparse.csr_array((np.ones(len(cell), np.float32), column, start), (n_rows, 2**bits))


def vectors(texts: Sequence[str], terms: Terms, bits: int) -> sparse.csr_array:
    """Return the `incidence` of the texts' terms."""
    blocks = (texts[start : start + BLOCK] for start in range(0, len(texts), BLOCK))
    return sparse.vstack([incidence(*terms(block), len(block), bits) for block in blocks], "csr")


def rarity(frequency: Floats | Ints, n_records: int) -> Floats:
    """Return the inverse document frequency of terms that so many records have."""
    return np.log1p(n_records / np.maximum(frequency, 1, dtype=np.float32))


def products(matrix: sparse.csr_array, one: Ints, other: Ints) -> Floats:
    """Return (pairs,) the dot product of each pair of rows."""
    found = np.empty(len(one), np.float32)
    for start in range(0, len(one), BLOCK):
        block = slice(start, start + BLOCK)
        found[block] = matrix[one[block]].multiply(matrix[other[block]]).sum(axis=1)
    return found
