"""The labels: a taxonomy, or a flat list as a forest of depth one."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from assignment.arrays import Bools, Floats, Ints
from assignment.errors import InputError

# A table of confusions for each worker is too much to learn or to keep for a longer list.
SHORT_LIST = 16


class Tree:
    """Labels numbered from 0, each with its parent's number, or -1 for a root.

    A parent may follow its child. Wherever labels tie, the lower number wins.
    Depth (1 at a root), height (0 at a leaf) and specificity are BTSK's Eq. 6 to 8.
    """

    def __init__(self, parent: ArrayLike, names: Sequence[str] | None = None) -> None:
        self.parent: Ints = np.array(parent, dtype=np.intp)
        if self.parent.ndim != 1 or not self.parent.size:
            raise InputError("There must be at least one label.")
        self.size = len(self.parent)
        self.names = tuple(map(str, range(self.size)) if names is None else names)
        if len(self.names) != self.size:
            raise InputError(f"There are {self.size} labels but {len(self.names)} names.")
        if self.parent.min() < -1 or self.parent.max() >= self.size:
            raise InputError("A label's parent is not among the labels.")

        self.is_flat = bool((self.parent < 0).all())
        self.is_short_list = self.is_flat and 2 <= self.size <= SHORT_LIST
        self.preorder = self._walk()
        self.depth, self.height, self.subtree_size = self._measure()
        self.position: Ints = np.argsort(self.preorder)
        self.is_leaf: Bools = self.height == 0
        self.leaves: Ints = np.flatnonzero(self.is_leaf)
        self.specificity: Floats = self.depth / (self.depth + self.height)

    @classmethod
    def flat(cls, names_or_count: Sequence[str] | int) -> Self:
        if isinstance(names_or_count, int | np.integer):
            return cls(np.full(names_or_count, -1))
        return cls(np.full(len(names_or_count), -1), names_or_count)

    def covers(self, upper: ArrayLike, lower: ArrayLike) -> Bools:
        """Return whether `upper` is `lower` or an ancestor of it (BTSK's M). The two broadcast."""
        upper, lower = np.asarray(upper), np.asarray(lower)
        if self.is_flat:
            return upper == lower
        start, position = self.position[upper], self.position[lower]
        return (start <= position) & (position < start + self.subtree_size[upper])

    @cached_property
    def ancestry(self) -> sparse.csr_array:
        """The sparse (size, size) matrix whose row i has a 1 for label i and for its ancestors."""
        lower: list[Ints] = [np.arange(self.size)]
        upper = lower.copy()
        while (above := self.parent[upper[-1]] >= 0).any():
            lower.append(lower[-1][above])
            upper.append(self.parent[upper[-1]][above])
        cells = np.concatenate(lower), np.concatenate(upper)
        return sparse.csr_array((np.ones(len(cells[0])), cells), shape=(self.size, self.size))

    @cached_property
    def leaf_count(self) -> Floats:
        """The (size,) numbers of leaves that each label covers."""
        return self.is_leaf.astype(float) @ self.ancestry

    def _walk(self) -> Ints:
        """Return the labels in depth-first order, in which every subtree is one run."""
        children: list[list[int]] = [[] for _ in range(self.size + 1)]
        for label, parent in enumerate(self.parent.tolist()):
            children[parent].append(label)
        order, stack = [], children[-1][::-1]
        while stack:
            order.append(stack.pop())
            stack.extend(reversed(children[order[-1]]))
        if len(order) < self.size:
            stray = min(set(range(self.size)) - set(order))
            raise InputError(f"The parents of label {self.names[stray]!r} run in a cycle.")
        return np.array(order)

    def _measure(self) -> tuple[Ints, Ints, Ints]:
        parent = self.parent.tolist()
        depth, height, size = [1] * self.size, [0] * self.size, [1] * self.size
        below_roots = [label for label in self.preorder.tolist() if parent[label] >= 0]
        for label in below_roots:
            depth[label] = depth[parent[label]] + 1
        for label in reversed(below_roots):
            height[parent[label]] = max(height[parent[label]], height[label] + 1)
            size[parent[label]] += size[label]
        return np.array(depth), np.array(height), np.array(size)
