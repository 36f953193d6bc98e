"""Content for a field whose own model turns predictions into a prior, such as tags or a rating."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints
from assignment.content.examples import choose_examples, witnesses
from assignment.content.learning import Learner
from assignment.content.predictor import Predictor
from assignment.content.regression import Design, Regression
from assignment.model import Model
from assignment.prior import Prior


class LearningModel(Model):
    """A model that can take a prior from the questions' content."""

    @property
    @abstractmethod
    def n_targets(self) -> int: ...

    @abstractmethod
    def targets(self, examples: Answers) -> Floats:
        """Return (n, n_targets) what each question's answers suggest, for content to predict."""

    @abstractmethod
    def calibrated(self, examples: Answers, left_out: Floats, share: Floats) -> tuple[Self, float]:
        """Return the model that trusts such predictions as far as they deserve, and how much
        likelier they make the examples' answers, in nats. `share` (n,) weighs each example.
        """

    @abstractmethod
    def prior_from(self, predicted: Floats) -> Prior: ...


@dataclass(frozen=True, eq=False)
class ValuePredictor(Predictor):
    """Its scores are predictions of the model's `targets`."""

    def prior(self, model: LearningModel, scores: Floats) -> Prior:
        return model.prior_from(scores)


class ValueLearner(Learner):
    def __init__(self, model: LearningModel, answers: Answers) -> None:
        self.blind = self.sighted = model
        self.answers = answers.by_people.replace(prior=None)

    def examples(self) -> Ints:
        alike = self.answers.replace(label=np.zeros_like(self.answers.label))
        return choose_examples(alike, self.blind.n_targets)

    def study(self, examples: Answers, design: Design) -> tuple[Regression, float]:
        regression = design.regress(self.blind.targets(examples))
        self.sighted, evidence = self.blind.calibrated(examples, regression.left_out, design.share)
        self._held_out = self.sighted.prior_from(regression.left_out)
        return regression, evidence

    def prior(self, block: slice, predicted: Floats, lacks_vector: Bools) -> Prior:
        prior = self.sighted.prior_from(predicted)
        prior.probability[lacks_vector] = 0
        return prior

    def foreseen(self, examples: Answers) -> tuple[int, float | None, float | None]:
        def mean_mark(model: Model, prior: Prior | None) -> float:
            unanswered = examples.unanswered(examples.n_questions).replace(prior=prior)
            results = model.infer(unanswered).result
            return float(model.task.marks(examples.given, results[examples.question]).mean())

        if not len(examples):
            return 0, None, None
        return len(examples), mean_mark(self.sighted, self._held_out), mean_mark(self.blind, None)

    def predictor(self, regression: Regression) -> ValuePredictor:
        weights, bias = regression.as_linear()
        return ValuePredictor(weights.astype(np.float32), bias)

    def marks(self, examples: Answers, prior: Prior) -> Floats:
        unanswered = examples.unanswered(examples.n_questions).replace(prior=prior)
        results, (question, said) = self.sighted.infer(unanswered).result, witnesses(examples)
        return np.asarray(self.sighted.task.marks(examples.values(said), results[question]))
