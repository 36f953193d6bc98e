"""Learning each question's prior from the answers to other questions. See docs/model.md.

It goes the same way for every kind of field. The field's model says what each example's answers
suggest, and a regression predicts that from the vectors. The predictions become a prior only if
they foretell answers that they never saw. A `Learner` supplies the steps that differ by kind.
"""

from abc import ABC, abstractmethod

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints
from assignment.content.exploration import Exploration
from assignment.content.regression import Design, Regression
from assignment.content.report import Content
from assignment.content.vectors import blocks, is_encoded, rows_of
from assignment.prior import Prior


class Learner(ABC):
    """One field's study of content. `study` comes before `prior` and `foreseen`."""

    answers: Answers

    @abstractmethod
    def examples(self) -> Ints:
        """Return the questions to learn from, sorted."""

    @abstractmethod
    def study(self, examples: Answers, design: Design) -> tuple[Regression, float]:
        """Return the regression, and how much likelier it makes held-out answers, in nats."""

    @abstractmethod
    def prior(self, block: slice, predicted: Floats, lacks_vector: Bools) -> Prior:
        """Return the prior of a run of questions, from the regression's predictions."""

    @abstractmethod
    def foreseen(self, examples: Answers) -> tuple[int, float | None, float | None]:
        """Return `Content.tested`, `agreement` and `chance`."""

    def exploration(
        self, prior: Prior | None, vectors: Floats, novelty: Floats
    ) -> Exploration | None:
        """Return what answers are worth for what content learns from them, if that is known."""
        return None


def learn_from_content(learner: Learner, vectors: Floats) -> tuple[Prior | None, Content]:
    """Return each question's prior, or None if content says too little, and the report."""
    rows = learner.examples()
    rows = rows[is_encoded(rows_of(vectors, rows))]
    if len(rows) < constants.FEWEST_EXAMPLES:
        equally_new = np.concatenate([is_encoded(block) for _, block in blocks(vectors)])
        exploration = learner.exploration(None, vectors, equally_new.astype(np.float32))
        return None, Content(False, 0, None, None, exploration)

    examples = learner.answers.select(rows)
    regression, evidence = learner.study(examples, Design.of(vectors, rows))
    is_used = bool(evidence >= constants.LEAST_EVIDENCE)
    parts, novelty = [], np.empty(len(vectors), np.float32)
    for block, predicted, variance in regression.in_blocks(vectors):
        novelty[block] = variance
        if is_used:
            parts.append(learner.prior(block, predicted, variance == 0))
    prior = Prior.concatenate(parts) if is_used else None
    exploration = learner.exploration(prior, vectors, novelty)
    return prior, Content(is_used, *learner.foreseen(examples), exploration)
