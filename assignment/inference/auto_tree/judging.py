"""What each worker's answers are worth."""

import numpy as np

from assignment.arrays import Floats
from assignment.inference.auto_tree.odds import Odds, Said
from assignment.inference.auto_tree.paths import Paths
from assignment.inference.auto_tree.walks import Walks

# Worth is averaged over this many true labels, which stand for equal shares of the questions.
TRUTHS = 32


def worth(tree: Paths, frequency: Floats, stray: Odds, stop: Odds, exact: bool) -> Floats:
    """Return (workers + 1,) the marks that one answer earns beyond those of a blind guess.

    Where results must be `exact`, knowing the truth's branch earns the chance of guessing the label
    within it. Otherwise it earns the branch's specificity.
    """
    in_order = np.argsort(tree.position[tree.end])
    shares = frequency[tree.end[in_order]].cumsum()
    truths = in_order[np.searchsorted(shares, (np.arange(TRUTHS) + 0.5) / TRUTHS)]
    worker = np.arange(len(stray.worker))
    total = np.zeros(len(worker))
    for label in truths:
        path = tree.path[:, [label]]
        depth = tree.depth[path] - 1
        marks = frequency[path[-1]] / frequency[path] if exact else depth / depth[-1]
        said = Said(path, worker, np.zeros_like(worker), np.zeros(len(worker)), marks)
        total += (Walks(tree, said, stray, stop).reach[1:] * np.diff(marks, axis=0)).sum(axis=0)
    return total / TRUTHS
