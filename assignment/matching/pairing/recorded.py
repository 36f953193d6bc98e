"""Pairs that somebody else chose, where each question shows two records and names neither."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from assignment.errors import unknown_name
from assignment.matching.pairing.proposing import given_pairs
from assignment.matching.pairing.records import Records
from assignment.matching.pairs import Pairs

MATCHES = ("within", "between")
#: Two records, each {column: cell}.
Shown = tuple[Mapping[str, Any], Mapping[str, Any]]


def recorded_pairs(shown: Sequence[Shown], match: str, one_each: bool = False) -> Pairs:
    """Return the pairs in their order. Records of one table are the same if all their cells are.

    A column named `id` tells records apart, and is not compared.
    """
    if match not in MATCHES:
        raise unknown_name("match", match, MATCHES)
    numbers: dict[tuple[bool, frozenset[tuple[str, str]]], int] = {}
    rows: list[dict[str, Any]] = []

    def number(row: Mapping[str, Any], is_right: bool) -> int:
        key = is_right, frozenset((name, str(cell)) for name, cell in row.items())
        if key not in numbers:
            numbers[key] = len(rows)
            rows.append({name: cell for name, cell in row.items() if name != "id"})
        return numbers[key]

    ends = [(number(one, False), number(other, match == "between")) for one, other in shown]
    is_right = [side for side, _ in numbers] if match == "between" else None
    return given_pairs(Records(rows, is_right, one_each), *np.array(ends, int).reshape(-1, 2).T)
