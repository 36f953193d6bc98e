"""A sieve tells, from a few kilobytes, that a long text does not hold a term.

It is a Bloom filter with one hash: a bit is set for each run of four bytes in the text's UTF-8. A
text that holds a term has all of the term's runs, so a sieve never turns away a match.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_RUN, _GOLDEN = 4, np.uint32(2_654_435_769)
#: At least this many bits for each distinct run, which leaves most of the bits unset.
_BITS_A_RUN = 2


def of(text: str) -> bytes:
    hashes = _hashes(text)
    width = max(len(hashes) * _BITS_A_RUN, 7).bit_length()
    bits = np.zeros(1 << width, bool)
    bits[hashes >> 32 - width] = True
    return np.packbits(bits, bitorder="little").tobytes()


def passing(sieves: Iterable[tuple[int, bytes | memoryview]], terms: Iterable[str]) -> list[int]:
    """Return the numbers of those of the numbered sieves whose texts may hold every term."""
    hashes = {each for term in terms for each in _hashes(term).tolist()}
    return [number for number, sieve in sieves if _has_all(bytes(sieve), hashes)]


def _has_all(sieve: bytes, hashes: set[int]) -> bool:
    width = (8 * len(sieve) - 1).bit_length()
    bits = (each >> 32 - width for each in hashes)
    return all(sieve[bit // 8] >> bit % 8 & 1 for bit in bits)


def _hashes(text: str) -> NDArray:
    """Return a hash of each distinct run. Its highest bits are the best mixed."""
    encoded = text.encode(errors="surrogatepass")
    runs = np.ndarray(max(len(encoded) - _RUN + 1, 0), "<u4", encoded, strides=1)
    ordered = np.sort(runs)
    return np.append(ordered[:1], ordered[1:][ordered[1:] != ordered[:-1]]) * _GOLDEN
