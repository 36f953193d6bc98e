"""Fitting a field's model to answers, and using the fitted model on more of them."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, prefixed, unprefixed
from assignment.beliefs import Beliefs
from assignment.content import Content, check_vectors, disputes
from assignment.errors import InputError
from assignment.field_task import FieldTask
from assignment.kinds.choice.task import as_field
from assignment.model import Model
from assignment.prior import Prior
from assignment.task import Task


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model of any kind, with its beliefs about the questions that it was fitted on."""

    field: FieldTask
    model: Model
    beliefs: Beliefs
    prior: Prior | None = None  # of the same questions
    content: Content | None = None  # where there were vectors
    unaided: Model | None = None  # the model fitted without content, if content changed the workers
    upholds_people: bool = False  # content has yet to earn the right to overturn their answers

    @property
    def task(self) -> Any:
        """The task that the model was built on, which for one label is a `Task`."""
        return self.model.task

    @property
    def threshold(self) -> float | None:
        return self.model.threshold

    @property
    def worker_accuracy(self) -> Floats:
        """The (n_workers,) estimated accuracies. Content can raise one, but never lower it."""
        return np.maximum(self.model.accuracy, (self.unaided or self.model).accuracy)[:-1]

    def infer(self, answers: Answers) -> Beliefs:
        """Return beliefs about any questions, with the workers and the threshold frozen.

        Every belief that is reported, stored or put on a board comes from here, `self.beliefs`
        included. So this is the place for whatever corrects the confidence of every kind.
        """
        beliefs = self.model.infer(answers)
        if self.upholds_people:
            beliefs.overwrite(*self.field.upheld(self.model, beliefs, answers))
        return beliefs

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
            **prefixed("model", self.model.to_arrays()),
        }

    @classmethod
    def from_arrays(cls, task: Task | FieldTask, arrays: Arrays) -> Self:
        """Return the fit that `to_arrays` stored. Its beliefs cover no questions."""
        field = as_field(task, str(arrays["method"]))
        model = field.load_model(unprefixed("model", arrays))
        nothing = model.infer(field.no_answers())
        return cls(field, model, nothing, upholds_people=bool(arrays["upholds_people"]))


def fit(
    task: Task | FieldTask,
    answers: Answers,
    method: str = "auto",
    prior: Prior | ArrayLike | None = None,
    *,
    vectors: ArrayLike | None = None,
) -> Fit:
    """Learn the workers from the answers, and infer every question's result.

    `method` goes with a `Task`, since a `FieldTask` names its own. `prior`, a `Prior` or an
    (n_questions, labels) matrix, takes the place of `answers.prior`. Methods that count votes use
    it only where there are none. With `vectors`, (n_questions, d), it is learnt from them; a row
    of zeros is a question that has no vector.
    """
    field = as_field(task, method)
    field.check(answers.n_questions)
    if prior is not None:
        answers = answers.replace(prior=prior if isinstance(prior, Prior) else Prior.of(prior))
    if vectors is not None and answers.prior is not None:
        raise InputError("Give either a prior or the vectors to learn one from, not both.")
    points = None if vectors is None else check_vectors(vectors, answers.n_questions)

    model, prior, content, unaided = field.learn(answers, points)
    if prior is not answers.prior:
        answers = answers.replace(prior=prior)
    model = model.with_threshold(answers)
    upholds_people = (content is not None and content.is_used) and not disputes.content_does_better(
        field.concord, lambda some: model.infer(some).result, answers
    )
    nothing = model.infer(field.no_answers())
    fitted = Fit(field, model, nothing, prior, content, unaided, upholds_people)
    return replace(fitted, beliefs=fitted.infer(answers))
