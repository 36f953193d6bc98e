"""Learning from the questions themselves, which come as vectors. See docs/model.md.

`regression` predicts any targets from vectors, with each example and its `duplicates` left out.
`classifier` and `calibration` make a prior of that, `learning` alternates them with the worker
model, and `teaching` guides the policy. `checking` and `judging` keep content from vouching for
itself or condemning a worker, `disputes` from overturning people before it has earned that, and
`report` and `verdicts` say what came of it.
"""

from assignment.content.report import Content
from assignment.content.vectors import check_vectors, similar
from assignment.content.verdicts import DECIDERS, decided_by, disputed, guess

__all__ = ["DECIDERS", "Content", "check_vectors", "decided_by", "disputed", "guess", "similar"]
