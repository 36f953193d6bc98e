"""The chance that a result is right, from its posterior. See docs/model.md.

    tempered   = expit(logit(posterior) / (1 + overlap × (witnesses − 1)))
    confidence = (1 − misleading) × tempered + misleading × the chance of being right blindly

The divisor is Kish's design effect, so evidence saturates as answers are added. On a misleading
question the answers say nothing of the truth, so there is a ceiling that no agreement passes.
"""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from scipy.special import expit

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints, log_odds
from assignment.beliefs import Beliefs
from assignment.confidence.shared_errors import SharedErrors
from assignment.field_task import FieldTask
from assignment.model import Model
from assignment.tables import Table


@dataclass(frozen=True, eq=False)
class Calibration:
    """What turns one field's posterior into its confidence, frozen."""

    field: FieldTask
    blind: Floats  # as `FieldTask.blind` gives it
    alike: float = 0.0  # as in `SharedErrors`
    overlap: float = 0.0  # the share of one witness's evidence that another repeats
    misleading: float = 0.0  # the share of the questions
    content_shift: float = 0.0  # in the log odds of a result that content alone decided
    # An audit's correction, by Platt's method: log odds = slope × log odds + shift.
    slope: float = 1.0
    shift: float = 0.0

    @classmethod
    def neutral(cls, field: FieldTask) -> Self:
        """Return the calibration that changes nothing."""
        return cls(field, np.zeros(1))

    @classmethod
    def of(cls, field: FieldTask, model: Model, answers: Answers, posterior: Beliefs) -> Self:
        """Return the calibration for these answers.

        Errors do harm as far as they are correlated and fall on the same value.
        """
        if not len(posterior):
            return cls.neutral(field)
        if own := model.shared_errors:
            return cls(field, field.blind(posterior), 0.0, *own)
        errors = SharedErrors.of(field, model.independent(answers), posterior)
        sharing = errors.correlation * np.sqrt(errors.alike)
        overlap = constants.OVERLAP_PER_SHARING * sharing
        misleading = constants.MISLEADING_PER_SHARING * sharing * np.sqrt(errors.variance)
        return cls(field, field.blind(posterior), errors.alike, overlap, misleading)

    def applied(self, posterior: Beliefs, answers: Answers) -> Beliefs:
        """Return the beliefs to report. `answers` are those behind the posterior, with their prior.

        Each person is a witness, all the imported models are one, and the prior is one.
        """
        n, prior = answers.n_questions, answers.prior
        if not any([self.overlap, self.misleading, self.content_shift, self.is_audited]):
            return posterior.select(np.arange(n))
        has_prior = np.zeros(n, bool) if prior is None else prior.probability.any(axis=1)
        witnesses = answers.count + answers.is_predicted
        claimed = posterior.confidence
        if self.content_shift:
            claimed = expit(log_odds(claimed) + self.content_shift * (has_prior & (witnesses == 0)))
        confidence = self._confidence(claimed, posterior.result, witnesses + has_prior)
        return self.field.with_confidence(posterior, np.where(answers.is_known, 1, confidence))

    def ceiling(self, results: Table) -> Floats:
        """Return (n,) the confidence that no number of answers would lift these results above."""
        return self._confidence(np.ones(len(results)), results, np.ones(len(results), int))

    @property
    def is_audited(self) -> bool:
        return (self.slope, self.shift) != (1, 0)

    def is_exhausted(
        self, results: Table, confidence: Floats, count: Ints, is_last: Bools, target: float
    ) -> Bools:
        """Return (n,) where no answer beyond these `count` would reach the target, or is to be had.

        `is_last` marks the questions that every worker has answered. The first few answers are
        waited for even so, since more workers may join, and since those answers are what shows how
        far the workers err together. An audit has shown it already.
        """
        worth = (1 - self.overlap) / (self._design_effect(count) * self._design_effect(count + 1))
        is_spent = (count >= constants.FEWEST_TO_EXHAUST) & (
            is_last | (worth < constants.LEAST_WORTH)
        )

        clear = self._confidence(np.full(len(results), constants.CLEAR_VERDICT), results, count)
        fewest = 2 if self.is_audited else np.where(is_last, 3, constants.FEWEST_TO_EXHAUST)
        is_final = (count >= fewest) & (is_last | (confidence >= clear))
        return (confidence < target) & (is_spent | is_final & (self.ceiling(results) < target))

    def to_arrays(self) -> Arrays:
        return {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)[1:]}

    @classmethod
    def from_arrays(cls, field: FieldTask, arrays: Arrays) -> Self:
        stored: dict[str, Any] = {name: array[()] for name, array in arrays.items()}
        return cls(field, **stored)

    def _confidence(self, posterior: Floats, results: Table, witnesses: Ints) -> Floats:
        label = self.field.audited_results(results, np.ones(len(results), bool))
        chance = self.field.tempered(posterior, self._design_effect(witnesses))
        chance += self.misleading * (self.blind.take(label, mode="clip") - chance)
        if not self.is_audited:
            return chance
        return expit(self.slope * log_odds(chance, constants.AUDIT_CERTAINTY) + self.shift)

    def _design_effect(self, witnesses: Ints) -> Floats:
        return 1 + self.overlap * np.maximum(witnesses - 1, 0)
