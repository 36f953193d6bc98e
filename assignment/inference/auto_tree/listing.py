"""A posterior over cells as a few labels a question, which is the form that `Beliefs` keeps."""

import numpy as np

from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.beliefs import every_label, likeliest
from assignment.inference.auto_tree.partition import Partition
from assignment.inference.auto_tree.paths import Paths
from assignment.inference.method import Distribution


class Listing:
    """A way to pick the `width` labels that a question's beliefs list.

    `frequency` (nodes,) is how common each subtree is.
    """

    def __init__(self, tree: Paths, frequency: Floats, width: int) -> None:
        self.tree, self.frequency, self.width = tree, frequency, min(width, tree.top)
        ranked = np.argsort(-frequency[tree.end].round(12), kind="stable")
        below = tree.ancestry[tree.end[ranked]].T.tocsr().sorted_indices()
        first, columns = below.indptr[:-1], np.arange(self.width)
        # (nodes,) the commonest label under each node
        self._commonest = ranked[below.indices[first]]

        # (nodes, width) its commonest labels or, if it has too few, all and their neighbours
        in_order = np.argsort(tree.position[tree.end])
        start = np.searchsorted(tree.position[tree.end[in_order]], tree.position)
        start -= (self.width - tree.leaf_count.astype(np.intp)) // 2
        self._near = in_order[start.clip(0, tree.top - self.width)[:, None] + columns]
        wide = tree.leaf_count >= self.width
        self._near[wide] = ranked[below.indices[first[wide, None] + columns]]

    def of(self, cells: Partition, density: Floats, *, with_branches: bool) -> Distribution:
        """Return the likeliest labels. `with_branches` gives inner ones the unlisted below.

        Without that, "some kind of hound" would be lost among a hundred hounds.
        """
        tree, n, width = self.tree, cells.n_questions, self.width
        table = np.zeros((n, tree.size), np.int32)
        table[cells.question, cells.node] = np.arange(len(cells))

        def owner(label: Ints) -> Ints:
            return table[np.arange(n)[:, None], tree.path[:, label]].max(axis=0)

        def probability(label: Ints) -> Floats:
            return density[owner(label)] * self.frequency[tree.end[label]]

        if width == tree.top:
            label = every_label(np.arange(width), n)
            return label, probability(label)

        # The candidates are each leading cell's commonest label, and more of the likeliest branch.
        own, commonest = cells.own_share(self.frequency), self._commonest[cells.node]
        leaders = cells.leading(density * self.frequency[tree.end[commonest]], width)
        branch = cells.leading(np.where(tree.is_leaf[cells.node], -1, density * own), 1)[:, 0]
        label = np.hstack([commonest[leaders], self._near[cells.node[branch]]], dtype=np.int32)
        label.sort(axis=1)
        label, listed = likeliest(label, np.where(_is_first(label), probability(label), -1), width)
        if not with_branches or not tree.is_inner.any():
            return label, listed

        places = width // 3
        label, listed, spare = label[:, :-places], listed[:, :-places], label[:, -places:]
        # The density of the top is left out: `Beliefs` spreads it over every unlisted leaf.
        taken = sum_by(owner(label).ravel(), self.frequency[tree.end[label]].ravel(), len(cells))
        left = np.maximum(density - density[cells.question], 0) * np.maximum(own - taken, 0)
        left[tree.is_leaf[cells.node] | (cells.node == tree.top)] = -1
        chosen = cells.leading(left, places)
        is_branch = left[chosen] > 0
        # The spare labels only fill a row that has too few branches.
        label = np.hstack([label, np.where(is_branch, cells.node[chosen], spare), spare])
        listed = np.hstack([listed, left[chosen] * is_branch, np.zeros(spare.shape)])
        return _merged(label, listed, width)


def _merged(label: Ints, probability: Floats, width: int) -> Distribution:
    """Return the likeliest `width` distinct labels of each row, with their entries summed."""
    rows, order = np.arange(len(label))[:, None], np.argsort(label, axis=1)
    label, probability = label[rows, order], probability[rows, order]
    first = _is_first(label)
    merged = np.full(label.shape, -1.0)
    merged[first] = np.bincount(first.cumsum() - 1, probability.ravel())
    return likeliest(label.astype(np.int32), merged, width)


def _is_first(label: Ints) -> Bools:
    """Return where each label first stands in rows that are sorted."""
    return np.diff(label, axis=1, prepend=-1) > 0
