"""What the requester wants: the labels, and the metric that results are judged by."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from assignment.errors import InputError, unknown_name
from assignment.metrics import METRIC_TYPES
from assignment.metrics.metric import Metric
from assignment.tree import Tree


@dataclass(frozen=True)
class Task:
    """`target` is the label (with its subtree) that F-score is about, and `f_alpha` the weight
    of precision in it. `sigma` is how sure a result must be under hit rate and ProFull.
    `beta` is the share of a vote that MWK+ passes down the taxonomy.
    """

    tree: Tree
    metric: str = "accuracy"
    target: int | None = None
    f_alpha: float = 0.5
    sigma: float = 0.5
    beta: float = 0.8

    def __post_init__(self) -> None:
        if self.metric not in METRIC_TYPES:
            raise unknown_name("metric", self.metric, METRIC_TYPES)
        if self.scoring.needs_target and self.target is None:
            raise InputError(f"{self.scoring.title} needs a target label.")
        if self.target is not None and not 0 <= self.target < self.tree.size:
            raise InputError("The target label is not among the labels.")
        for name in ("f_alpha", "sigma", "beta"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be between 0 and 1, not {getattr(self, name)}.")

    @cached_property
    def scoring(self) -> Metric:
        """The metric that `metric` names, with this task's settings."""
        return METRIC_TYPES[self.metric](self.tree, self.target, self.f_alpha, self.sigma)


def score(task: Task, result: ArrayLike, truth: ArrayLike) -> float | None:
    """Return the metric over the questions whose truth is not -1, or None if it has no value.

    A truth of `tree.size` stands for a label outside the tree, which no result can match.
    """
    result, truth = np.asarray(result, dtype=np.intp), np.asarray(truth, dtype=np.intp)
    return task.scoring.score(result[truth >= 0], truth[truth >= 0])
