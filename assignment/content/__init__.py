"""Learning from the questions themselves, which come as vectors. See docs/model.md.

`learning` is the way that every kind of field takes, and `labels` and `values` supply its steps.
`teaching` says whose answers they learn from, and `predictor` is what labels new questions.
`regression` predicts any targets from vectors, with each example and its `duplicates` left out.
For one label, `classifier` and `calibration` make a prior of that, and `exploration` guides the
policy. `checking` and `judging` keep content from vouching for itself or condemning a worker,
`disputes` from overturning people before it has earned that, and `report` and `verdicts` say what
came of it.
"""

from assignment.content.report import Content
from assignment.content.vectors import check_vectors, similar
from assignment.content.verdicts import DECIDERS, guess

__all__ = ["DECIDERS", "Content", "check_vectors", "guess", "similar"]
