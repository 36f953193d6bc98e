"""What the requester wants: the labels, and the metric that results are judged by."""

from dataclasses import dataclass

from assignment.errors import InputError, unknown_name
from assignment.tree import Tree

METRICS = {
    "accuracy": "The share of results that are exactly right.",
    "fscore": "Precision and recall of one target label, weighed together.",
    "coherence": "Like accuracy, with part marks for a label that is right but more general.",
    "hit-rate": "The share of results that are right at any level of the taxonomy.",
}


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
        if self.metric not in METRICS:
            raise unknown_name("metric", self.metric, METRICS)
        if self.metric == "fscore" and self.target is None:
            raise InputError("F-score needs a target label.")
        if self.target is not None and not 0 <= self.target < self.tree.size:
            raise InputError("The target label is not among the labels.")
        for name in ("f_alpha", "sigma", "beta"):
            if not 0 <= getattr(self, name) <= 1:
                raise InputError(f"{name} must be between 0 and 1, not {getattr(self, name)}.")
