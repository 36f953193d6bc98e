"""Fitting a field's model to answers, and using the fitted model on more of them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, prefixed, unprefixed
from assignment.beliefs import Beliefs
from assignment.confidence import checks
from assignment.confidence.calibration import Calibration
from assignment.content import Content, check_vectors, disputes
from assignment.errors import InputError
from assignment.field_task import FieldTask
from assignment.kinds.choice.task import as_field
from assignment.model import Model
from assignment.prior import Prior
from assignment.task import Task

# A refit of fewer answers than this is quick from nothing, and its model may still change much.
FEWEST_FOR_WARM = 20_000
# A warm refit takes a few steps, which are too few once the answers have grown by a larger share.
MOST_WARM_GROWTH = 0.25


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model of any kind, with its beliefs about the questions that it was fitted on."""

    field: FieldTask
    model: Model
    beliefs: Beliefs  # calibrated, as they are reported
    posterior: Beliefs  # the model's own, by which policies choose
    calibration: Calibration
    prior: Prior | None = None  # of the same questions
    content: Content | None = None  # where there were vectors
    unaided: Model | None = None  # the model fitted without content, if content changed the workers
    upholds_people: bool = False  # content has yet to earn the right to overturn their answers
    # The share of answered results that the model takes for right and the calibration does not.
    overrated: float = 0.0

    @property
    def task(self) -> Any:
        """The task that the model was built on, which for one label is a `Task`."""
        return self.model.task

    @property
    def threshold(self) -> float | None:
        return self.model.threshold

    @property
    def worker_accuracy(self) -> Floats:
        """The (n_workers,) estimated accuracies. Content can raise one, but never lower it.

        Where a result is wrong after all, so are those who gave it, and the others may be right.
        """
        accuracy = np.maximum(self.model.accuracy, (self.unaided or self.model).accuracy)[:-1]
        return accuracy + self.overrated * (self.calibration.alike * (1 - accuracy) - accuracy)

    def infer(self, answers: Answers) -> Beliefs:
        """Return the beliefs to report of any questions, with all that was learnt frozen."""
        return self.calibration.applied(self.posterior_of(answers), answers)

    def posterior_of(self, answers: Answers) -> Beliefs:
        """Return the same results as `infer`, with the model's own probabilities."""
        beliefs = self.model.infer(answers)
        if self.upholds_people:
            beliefs.overwrite(*self.field.upheld(self.model, beliefs, answers))
        return beliefs

    def calibrated(self, answers: Answers) -> Self:
        """Return the fit with its calibration learnt. `answers` are what it fitted."""
        field, model, answers = self.field, self.model, answers.replace(prior=self.prior)
        # The published methods keep their own probabilities, until an audit corrects them.
        if field.method != "auto":
            return self.with_calibration(Calibration.neutral(field), answers)
        calibration = Calibration.of(field, model, answers, self.posterior)
        if _is_aided(model, self.content):
            shift = checks.content_shift(field.concord, model.infer, answers)
            calibration = replace(calibration, content_shift=shift)
        return self.with_calibration(calibration, answers)

    def with_calibration(self, calibration: Calibration, answers: Answers) -> Self:
        """Return the fit whose beliefs have this calibration. `answers` are what it fitted."""
        beliefs = calibration.applied(self.posterior, answers.replace(prior=self.prior))
        claimed, kept = (float(answers.count @ b.confidence) for b in (self.posterior, beliefs))
        overrated = max(1 - kept / claimed, 0.0) if claimed else 0.0
        return replace(self, beliefs=beliefs, calibration=calibration, overrated=overrated)

    def audited(self, answers: Answers, claimed: Floats, is_right: Bools | Floats) -> Self:
        """Return the fit corrected by a random sample of its results, checked against the truth.

        `claimed` is their confidence before any audit. Gold and overrules are no such sample.
        Where the audit gives part marks, `is_right` holds those.
        """
        spreads = constants.SLOPE_SPREAD, constants.SHIFT_SPREAD
        slope, shift = checks.platt(claimed, is_right, spreads)
        return self.with_calibration(replace(self.calibration, slope=slope, shift=shift), answers)

    def disputed(self, answers: Answers) -> Bools:
        """Return (n,) where content disagrees with people. `answers` carry its prior, if any."""
        is_disputed = self.field.contested(answers)
        if answers.prior is not None:
            overturned, _ = self.field.upheld(self.model, self.model.infer(answers), answers)
            is_disputed[overturned] = True
        return is_disputed

    def judge(self, answers: Answers) -> "Fit":
        """Return this fit, or one by `auto`, since a share of the votes is no probability."""
        return self if self.field.method == "auto" else fit(self.task, answers)

    def without_content(self) -> Self:
        """Return the fit whose workers were judged by people and known labels alone."""
        return replace(self, model=self.unaided or self.model, prior=None, unaided=None)

    def to_arrays(self) -> Arrays:
        """Return the frozen model, without the beliefs, as plain arrays for `np.savez`."""
        return {
            "method": np.array(self.field.method),
            "upholds_people": np.array(self.upholds_people),
            "overrated": np.array(self.overrated),
            **prefixed("calibration", self.calibration.to_arrays()),
            **prefixed("model", self.model.to_arrays()),
        }

    @classmethod
    def from_arrays(cls, task: Task | FieldTask, arrays: Arrays) -> Self:
        """Return the fit that `to_arrays` stored. Its beliefs cover no questions."""
        field = as_field(task, str(arrays["method"]))
        model = field.load_model(unprefixed("model", arrays))
        nothing = model.infer(field.no_answers())
        calibration = Calibration.from_arrays(field, unprefixed("calibration", arrays))
        fitted = cls(
            field, model, nothing, nothing, calibration, overrated=float(arrays["overrated"])
        )
        return replace(fitted, upholds_people=bool(arrays["upholds_people"]))


def may_be_warm(fitted: int, now: int) -> bool:
    """Return whether a fit of `fitted` answers is a good `start` for one of `now` answers."""
    return now >= FEWEST_FOR_WARM and fitted <= now <= fitted * (1 + MOST_WARM_GROWTH)


def fit(
    task: Task | FieldTask,
    answers: Answers,
    method: str = "auto",
    prior: Prior | ArrayLike | None = None,
    *,
    vectors: ArrayLike | None = None,
    start: Fit | None = None,
    calibrate: bool = True,
) -> Fit:
    """Learn the workers from the answers, and infer every question's result.

    `method` goes with a `Task`, since a `FieldTask` names its own. `prior`, a `Prior` or an
    (n_questions, labels) matrix, takes the place of `answers.prior`. Methods that count votes use
    it only where there are none. With `vectors`, (n_questions, d), it is learnt from them; a row
    of zeros is a question that has no vector.

    `start` is a fit of the same task to the same answers, before the latest of them came. Learning
    then goes on from its model, which takes a fraction of the time: that is a warm refit. It is not
    used where there are predictions.
    Without `calibrate` the beliefs are the posterior, which is enough to choose questions by.
    """
    field = as_field(task, method)
    field.check(answers.n_questions)
    if prior is not None:
        answers = answers.replace(prior=prior if isinstance(prior, Prior) else Prior.of(prior))
    if vectors is not None and answers.prior is not None:
        raise InputError("Give either a prior or the vectors to learn one from, not both.")
    points = None if vectors is None else check_vectors(vectors, answers.n_questions)

    if start and answers.machine[answers.worker].any():
        # One model may answer every question. A chain of warm refits then lags behind as its
        # predictions come in, and drifts from the best results once they are all there.
        start = None
    model, prior, content, unaided = field.learn(answers, points, start.model if start else None)
    if prior is not answers.prior:
        answers = answers.replace(prior=prior)
    model = model.with_threshold(answers)
    upholds_people = _is_aided(model, content) and not disputes.content_does_better(
        field.concord, lambda some: model.infer(some).result, answers
    )
    nothing, calibration = model.infer(field.no_answers()), Calibration.neutral(field)
    fitted = Fit(
        field, model, nothing, nothing, calibration, prior, content, unaided, upholds_people
    )
    posterior = fitted.posterior_of(answers)
    fitted = replace(fitted, beliefs=posterior, posterior=posterior)
    return fitted.calibrated(answers) if calibrate else fitted


def _is_aided(model: Model, content: Content | None) -> bool:
    return content is not None and content.is_used and not model.weighs_content
