"""A shortlist for one field of tags, ratings or preferences, ranked by expected gain."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from assignment.arrays import Arrays, Bools, Floats, Ints, prefixed, unprefixed
from assignment.boards.choosing import Choosing, shortlisted
from assignment.boards.listing import Listing
from assignment.model import Estimates, ValueFit
from assignment.policies.policy import Visit, discounted
from assignment.values import Values


class ValueBoard(Listing, Choosing):
    """What `Board` is to one label under the policy `auto`."""

    candidates = 500
    comparisons = 0

    def __init__(
        self, fit: ValueFit, questions: Ints, count: Ints, answers: Values, beliefs: Estimates
    ) -> None:
        super().__init__(questions, count, answers)
        self.fit, self.beliefs, self.priority = fit, beliefs, fit.model.loss(beliefs)

    @classmethod
    def prepare(
        cls, fit: ValueFit, answers: Values, *, open: Bools, count: Ints, r_min: int, size: int
    ) -> Self:
        questions = np.flatnonzero(open)
        if len(questions) > size:
            priority = fit.model.loss(fit.beliefs)[questions]
            kept = shortlisted(priority, count[questions], r_min, size, 0, seed=len(answers))
            questions = questions[kept]
        own = answers.replace(prior=fit.prior).select(questions).compact()
        return cls(fit, questions, count[questions], own, fit.beliefs.select(questions))

    def add(
        self, question: ArrayLike, worker: ArrayLike, given: NDArray[Any], confidence: ArrayLike
    ) -> None:
        """Fold in new answers, whose values are a table. Those off the board are ignored."""
        if len(rows := self._record(question, worker, given, confidence)):
            beliefs = self.fit.infer(self.answers_to(rows))
            self.beliefs.overwrite(rows, beliefs)
            self.priority[rows] = self.fit.model.loss(beliefs)

    def scores(self, visit: Visit) -> Floats:
        gain = self.fit.model.gain(self.beliefs.select(visit.rows), visit.worker)
        return discounted(gain, visit.held)

    def to_arrays(self) -> Arrays:
        return {
            "questions": self.questions,
            "count": self.count,
            **prefixed("fit", self.fit.to_arrays()),
            **prefixed("answers", self.answers.to_arrays()),
            **prefixed("beliefs", self.beliefs.to_arrays()),
        }

    @classmethod
    def from_arrays(cls, task: Any, arrays: Arrays) -> Self:
        """The inverse of `to_arrays`. It copies what `add` changes."""
        beliefs = task.estimates.from_arrays(unprefixed("beliefs", arrays))
        return cls(
            ValueFit.from_arrays(task, unprefixed("fit", arrays)),
            arrays["questions"],
            arrays["count"].copy(),
            Values.from_arrays(unprefixed("answers", arrays)),
            beliefs.select(np.arange(len(beliefs))),
        )
