"""What each worker's answers are worth, judged by the other answers and the known labels."""

from dataclasses import replace

import numpy as np

from assignment.arrays import Floats
from assignment.inference.auto_tree.odds import Odds, Said
from assignment.inference.auto_tree.paths import Rooted
from assignment.inference.auto_tree.walks import SKILL_SPREAD, Walks

# How much better, in log-odds, a worker is supposed to be in turn, to see what answers rule out.
BETTER = np.array([0, 0.01, 0.25, 0.75, 2]) * SKILL_SPREAD
# Worth is averaged over this many true leaves, which stand for equal shares of the prior.
TRUTHS = 32
# With fewer answers that could be compared with anything, a worker may yet be perfect.
FEWEST_CHECKED = 4


def if_better(tree: Rooted, said: Said, stray: Odds, stop: Odds, by_others: Floats) -> Floats:
    """(steps of BETTER, answers) log P(answer), given its `partings` by all other evidence."""
    supposed = (replace(stray, worker=stray.worker - step) for step in BETTER)
    likelihoods = (Walks(tree, said, odds, stop).likelihood for odds in supposed)
    return np.log([(likelihood * by_others).sum(axis=0) for likelihood in likelihoods])


def leeway(fit: Floats, optimism: float) -> Floats:
    """(workers,) how much better each may be, within `optimism` standard deviations.

    `fit` (workers, steps of BETTER) is the log-likelihood of their answers. The bound is where the
    log-posterior has fallen by optimism² / 2. At the estimate, the prior's slope cancels the fit's.
    """
    slope = (fit[:, [1]] - fit[:, [0]]) / BETTER[1]
    fallen = fit[:, [0]] + slope * BETTER - fit + 0.5 * (BETTER / SKILL_SPREAD) ** 2
    deviations = np.sqrt(2 * np.maximum.accumulate(fallen, axis=1))
    before, after = deviations[:, :-1], deviations[:, 1:]
    return np.clip((optimism - before) / np.maximum(after - before, 1e-9), 0, 1) @ np.diff(BETTER)


def worth(tree: Rooted, prior: Floats, stray: Odds, stop: Odds, exact: bool) -> Floats:
    """(workers + 1,) the marks that one answer earns by itself, beyond those of a blind guess.

    Where results must be `exact`, knowing the truth's branch earns the chance of guessing the leaf
    within it. Otherwise it earns the branch's specificity.
    """
    shares = prior[tree.leaves_in_order].cumsum()
    truths = tree.leaves_in_order[np.searchsorted(shares, (np.arange(TRUTHS) + 0.5) / TRUTHS)]
    worker = np.arange(len(stray.worker))
    total = np.zeros(len(worker))
    for leaf in truths:
        path = tree.path[: tree.depth[leaf], [leaf]]
        marks = prior[leaf] / prior[path] if exact else np.linspace(0, 1, len(path))[:, None]
        said = Said(path, worker, np.zeros(len(worker)), marks)
        total += (Walks(tree, said, stray, stop).reach[1:] * np.diff(marks, axis=0)).sum(axis=0)
    return total / TRUTHS
