"""Tables: arrays that hold one value of a field in each row.

A table is (n,) where a value is one number, and (n, w) where it is a few, with -1 as padding.
Where a value is a list of any length, such as of boxes, the table is *ragged*: an (n,) array of
objects, each of them an array with a row for each item. NumPy selects, overwrites and joins the
rows of all three alike, and a long value takes no room from the short ones.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assignment.arrays import Arrays, Bools, Ints

Table = NDArray[Any]


def ragged(items: NDArray[Any], sizes: ArrayLike) -> Table:
    """Return the table whose row i holds the next `sizes[i]` of the items."""
    bounds = [0, *np.cumsum(sizes, dtype=np.intp).tolist()]
    rows = (items[start:stop] for start, stop in pairwise(bounds))
    return np.fromiter(rows, object, len(bounds) - 1)


def items_of(table: Table) -> tuple[NDArray[Any], Ints]:
    """Return the `items` and `sizes` of a ragged table. If it has no items, their shape is (0,)."""
    sizes = np.fromiter(map(len, table), np.intp, len(table))
    return np.concatenate(table[sizes > 0]) if sizes.any() else np.empty(0), sizes


def blank(like: Table, n_rows: int) -> Table:
    """Return a table of the same form whose rows hold no value: they are -1, or have no items."""
    if like.dtype == object:
        return ragged(np.empty(0), [0]).repeat(n_rows)
    return np.full((n_rows, *like.shape[1:]), -1, like.dtype)


def clear(table: Table, rows: Ints | Bools) -> None:
    """Make these rows blank, in place."""
    table[rows] = blank(table, 1)


def put(table: Table, rows: Ints, values: Table) -> None:
    """Overwrite these rows in place, with the values padded or cut to the table's width."""
    if table.ndim > 1:
        values = stacked(table[:0], values)[:, : table.shape[1]]
    table[rows] = values


def stacked(first: Table, second: Table) -> Table:
    """Return the rows of both tables, with the narrower one padded."""
    if first.shape[1:] == second.shape[1:]:
        return np.concatenate([first, second])
    both = blank(max(first, second, key=lambda table: table.shape[1]), len(first) + len(second))
    both[: len(first), : first.shape[1]], both[len(first) :, : second.shape[1]] = first, second
    return both


def distinct(table: Table) -> tuple[Table, Ints]:
    """Return a table's distinct rows, and each row's place among them. Ragged rows all differ."""
    if table.dtype == object:
        return table, np.arange(len(table))
    rows, which = np.unique(table, axis=0 if table.ndim > 1 else None, return_inverse=True)
    return rows, which.ravel()


def differ(first: Table, second: Table) -> Bools:
    """Return (n,) whether the two tables' rows hold different values, beyond rounding."""
    if first.dtype == object:
        pairs = zip(first, second, strict=True)
        return np.array([a.size != b.size or differ(a, b).any() for a, b in pairs], bool)
    if not first.size:
        return np.zeros(len(first), bool)
    both = stacked(first, second).reshape(2, len(first), -1)
    return (np.abs(both[0] - both[1]) > 1e-6).any(axis=1)


def flattened(tables: Arrays) -> Arrays:
    """Return the tables as plain arrays for `np.savez`, in which a ragged one becomes two."""
    arrays = {}
    for name, table in tables.items():
        if table.dtype == object:
            arrays[name], arrays[f"{name}:sizes"] = items_of(table)
        else:
            arrays[name] = table
    return arrays


def unflattened(arrays: Arrays) -> Arrays:
    """Return the tables that `flattened` was given."""
    return {
        name: ragged(array, arrays[f"{name}:sizes"]) if f"{name}:sizes" in arrays else array
        for name, array in arrays.items()
        if not name.endswith(":sizes")
    }
