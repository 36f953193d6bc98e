"""Regions as arrays: how far two overlap, and which of two sets correspond.

A region's *edges* are its low corner and then its high one: (start, end) for a span, and
(left, top, right, bottom) for a box. Regions of different *groups* never meet.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from assignment.arrays import Floats, Ints

#: No edge lies further than this from 0.
FURTHEST = 10**9
#: A region is compared with so many of the nearest, which keeps a crowded question cheap.
NEIGHBOURS = 4


def extents(edges: Floats) -> Floats:
    """Return (n, axes) each region's length, or its width and height."""
    axes = edges.shape[1] // 2
    return edges[:, axes:] - edges[:, :axes]


def overlap(one: Floats, other: Floats) -> Floats:
    """Return (n,) the intersection over union of each pair of rows."""
    axes, (shared, ours, theirs) = one.shape[1] // 2, np.ones((3, len(one)))
    for low in range(axes):
        (start, end), (since, until) = one.T[low::axes], other.T[low::axes]
        shared *= (np.minimum(end, until) - np.maximum(start, since)).clip(0)
        ours *= end - start
        theirs *= until - since
    return shared / (ours + theirs - shared)


def neighbours(
    one: Floats, one_group: Ints, other: Floats, other_group: Ints, most: int = NEIGHBOURS
) -> tuple[Ints, Ints]:
    """Return pairs of rows: each of `one`, with the nearest few of `other` in its group."""
    if not (len(one) and len(other)):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    # The group is one more axis, along which nothing is near. The slight warp breaks ties in
    # distance, which the tree would settle by its shape, and so by what other groups it holds.
    apart = 8.0 * FURTHEST
    points, others = (
        np.column_stack([group * apart, edges + 1e-3 * np.sqrt(np.abs(edges))])
        for edges, group in [(one, one_group), (other, other_group)]
    )
    tree = KDTree(others, balanced_tree=False, compact_nodes=False)
    _, found = tree.query(points, range(1, most + 1), distance_upper_bound=apart / 2)
    row, column = np.nonzero(found < len(other))
    return row, found[row, column]


def matching(
    one: Floats, one_group: Ints, other: Floats, other_group: Ints, least: float
) -> tuple[Ints, Ints]:
    """Return pairs of rows that overlap by `least` or more. The closest are paired first."""
    left, right = neighbours(one, one_group, other, other_group)
    shared = overlap(one[left], other[right])
    close = np.flatnonzero(shared >= least)
    close = close[np.lexsort((right[close], left[close], -shared[close]))]
    kept = close[one_to_one(left[close], right[close])]
    return left[kept], right[kept]


def one_to_one(left: Ints, right: Ints) -> Ints:
    """Return the pairs that are left by taking each in turn, unless one of its ends is taken."""
    left, right = (np.unique(end, return_inverse=True)[1] for end in (left, right))
    ends = np.array([left, right + len(left)])
    waiting, taken = np.arange(len(left)), [np.empty(0, np.intp)]
    first = np.empty(2 * len(left), np.intp)  # Each end's first waiting pair, or -1 once taken.
    while len(waiting):
        first[ends] = len(left)
        for end in ends:
            np.minimum.at(first, end, waiting)
        is_first = (first[ends] == waiting).all(axis=0)
        taken.append(waiting[is_first])
        first[ends[:, is_first]] = -1
        is_free = (first[ends] >= 0).all(axis=0)
        waiting, ends = waiting[is_free], ends[:, is_free]
    return np.concatenate(taken)


def distinct(*columns: NDArray[Any]) -> tuple[Ints, Ints]:
    """Return one row for each distinct combination, in rising order, and each row's number."""
    order = np.lexsort(columns[::-1])
    is_new = np.arange(len(order)) == 0
    for column in columns:
        is_new[1:] |= np.diff(column[order]) != 0
    number = np.empty(len(order), np.intp)
    number[order] = is_new.cumsum() - 1
    return order[is_new], number
