"""Learning each question's prior from the answers to other questions. See docs/model.md.

It goes the same way for every kind of field. The field's model says what each example's answers
suggest, and a regression predicts that from the vectors. The predictions become a prior only if
they foretell answers that they never saw. A `Learner` supplies the steps that differ by kind.
"""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints
from assignment.content.exploration import Exploration
from assignment.content.predictor import Predictor
from assignment.content.regression import Design, Regression
from assignment.content.vectors import blocks, is_encoded, rows_of
from assignment.prior import Prior


class Learner(ABC):
    """One field's study of content. `study` comes before all that follows it here."""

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

    @abstractmethod
    def predictor(self, regression: Regression) -> Predictor | None:
        """Return what gives a new question its prior, or None if that needs its predictions."""

    @abstractmethod
    def marks(self, examples: Answers, prior: Prior) -> Floats:
        """Return the mark that the prior's own result earns against each answer and known value."""

    def without_content(self) -> Prior | None:
        """Return the prior that the models' predictions give on their own, if they give one."""
        return None

    def exploration(
        self, prior: Prior | None, vectors: Floats, novelty: Floats
    ) -> Exploration | None:
        """Return what answers are worth for what content learns from them, if that is known."""
        return None


class Lesson(NamedTuple):
    """What one learner made of the vectors."""

    learner: Learner
    novelty: Floats  # (n,) as in `Regression.in_blocks`
    foreseen: tuple[int, float | None, float | None] = 0, None, None
    # Both are None if content says too little.
    prior: Prior | None = None
    predictor: Predictor | None = None


def lesson_of(learner: Learner, vectors: Floats) -> Lesson:
    rows = learner.examples()
    rows = rows[is_encoded(rows_of(vectors, rows))]
    if len(rows) < constants.FEWEST_EXAMPLES:
        equally_new = np.concatenate([is_encoded(block) for _, block in blocks(vectors)])
        return Lesson(learner, equally_new.astype(np.float32))

    examples = learner.answers.select(rows)
    regression, evidence = learner.study(examples, Design.of(vectors, rows))
    is_used = bool(evidence >= constants.LEAST_EVIDENCE)
    parts, novelty = [], np.empty(len(vectors), np.float32)
    for block, predicted, variance in regression.in_blocks(vectors):
        novelty[block] = variance
        if is_used:
            parts.append(learner.prior(block, predicted, variance == 0))
    lesson = Lesson(learner, novelty, learner.foreseen(examples))
    if not is_used:
        return lesson
    return lesson._replace(prior=Prior.concatenate(parts), predictor=learner.predictor(regression))
