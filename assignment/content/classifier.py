"""A classifier of questions: a regression's scores, and any predictions, made into a prior."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.content import predictions
from assignment.content.calibration import Calibration, doubted
from assignment.content.classes import Classes, prior_over
from assignment.content.predictor import Predictor
from assignment.content.regression import Regression
from assignment.prior import Prior


class Evidence(NamedTuple):
    """What the worker model makes of the m examples."""

    frequency: Floats  # (classes,)
    likelihood: Floats  # (m, classes) of people's answers and known labels; rows sum to 1
    by_models: Floats  # (m, classes) the log-likelihood of machines' answers


@dataclass(frozen=True, eq=False)
class LabelPredictor(Predictor):
    """Its scores are the log odds of `Classes`."""

    labels: Ints
    doubt: float

    def prior(self, model: Any, scores: Floats) -> Prior:
        return prior_over(self.labels, doubted(scores, self.doubt))


@dataclass(frozen=True, eq=False)
class Classifier:
    classes: Classes
    frequency: Floats
    uses_runners_up: bool
    regression: Regression | None = None
    calibration: Calibration | None = None

    @property
    def evidence(self) -> float:
        assert self.calibration
        return self.calibration.evidence

    def scores(self, answers: Answers, predicted: Floats | None) -> tuple[Floats, Floats]:
        """Return the scores (f, n, classes) of these questions, and the weight expected of each.

        A prior that `answers` carry is what content learnt from the models' labels. It is one more
        score, which has to earn its weight.
        """
        shape = answers.n_questions, len(self.classes)
        scores = [(np.broadcast_to(np.log(self.frequency), shape), 1.0)]
        if self.uses_runners_up:
            scores.append(
                (predictions.runners_up(answers, self.classes), constants.RUNNERS_UP_WEIGHT)
            )
        if self.regression and predicted is not None:
            lift = (predicted - self.regression.mean) / self.regression.spread
            scores.append((lift, 0))
            if not self.classes.tree.is_flat:
                scores.append((self.classes.of_relatives(lift), 0))
            if answers.prior is not None:
                taught = self.classes.of_prior(answers.prior, self.frequency)
                scores.append((np.log(taught / self.frequency), 0))
        values, expected = zip(*scores, strict=True)
        return np.stack(values), np.array(expected)

    def calibrated(self, examples: Answers, evidence: Evidence, share: Floats) -> "Classifier":
        scores = self.scores(examples, self.regression.left_out if self.regression else None)
        calibration = Calibration.fit(*scores, evidence.likelihood, share, evidence.by_models)
        return replace(self, calibration=calibration)

    def prior(self, answers: Answers, predicted: Floats | None) -> Prior:
        assert self.calibration
        scores, _ = self.scores(answers, predicted)
        return self.classes.as_prior(self.calibration.probabilities(scores))

    def predictor(self) -> LabelPredictor:
        """Return the classifier as one linear map. It must read nothing but the vectors."""
        assert self.calibration
        assert self.regression
        size = len(self.classes)
        # The log odds are linear in the predictions, so none and one of each show the whole map.
        nothing = Answers([], [], [], n_questions=size + 1, n_workers=0)
        logits = self.calibration.logits(self.scores(nothing, np.eye(size + 1, size))[0])
        slopes, (weights, bias) = logits[:-1] - logits[-1], self.regression.as_linear()
        return LabelPredictor(
            (weights @ slopes).astype(np.float32),
            bias @ slopes + logits[-1],
            self.classes.labels,
            self.calibration.doubt,
        )
