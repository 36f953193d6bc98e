"""Fitting a method to answers, and using the fitted model on more of them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints, prefixed, unprefixed
from assignment.beliefs import Beliefs
from assignment.content import Content, check_vectors, disputes
from assignment.content.judging import comparable
from assignment.content.learning import learn_from_content, learn_from_predictions
from assignment.content.verdicts import agree
from assignment.errors import InputError, unknown_name
from assignment.inference import METHODS
from assignment.inference.frozen import infer, settle
from assignment.inference.method import Method
from assignment.inference.standing import Acquaintance, Standing
from assignment.prior import Prior
from assignment.task import Task


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model, with its beliefs about the questions that it was fitted on."""

    method: str
    model: Method
    threshold: float | None  # under F-score, the probability from which the target is reported
    beliefs: Beliefs
    prior: Prior | None = None  # of the same questions
    content: Content | None = None  # where there were vectors
    unaided: Method | None = None  # the model fitted without content, where content is used
    upholds_people: bool = False  # content has yet to earn the right to overturn their answers

    @property
    def task(self) -> Task:
        return self.model.task

    @property
    def worker_accuracy(self) -> Floats:
        """(n_workers,) estimated. Content can raise it, but never lower it."""
        return np.maximum(self.model.accuracy, (self.unaided or self.model).accuracy)[:-1]

    def accuracy_of(self, worker: int) -> float:
        """Estimated, also for a worker whom the fit has not met."""
        return float(self.model.accuracy[self.model.slot(worker)])

    @property
    def mean_accuracy(self) -> float:
        return float(self.model.accuracy.mean())

    def likelihood(self, worker: int, said: Ints, truth: Ints) -> Floats:
        """P(the worker says `said` | the truth is `truth`). The two broadcast."""
        return self.model.likelihood(worker, said, truth)

    @property
    def has_joint(self) -> bool:
        return self.model.has_joint

    def joint(self, answers: Answers, worker: int) -> Floats:
        """(truth, said, n) P(the truth and the worker's next answer | each question's answers)."""
        return self.model.joint(answers, worker)

    def acquaintance(self, worker: int) -> Acquaintance | None:
        return self.model.acquaintance(worker)

    def standing(self, answers: Answers, optimism: float) -> Standing | None:
        return self.model.standing(answers.replace(prior=self.prior), optimism)

    def without_content(self) -> Self:
        """The fit whose workers were judged by people and known labels alone."""
        return replace(self, model=self.unaided or self.model, prior=None, unaided=None)

    def infer(self, answers: Answers) -> Beliefs:
        """Beliefs about any questions, with the workers and the threshold frozen."""
        return self._upheld(infer(self.model, answers, self.threshold), answers)

    def overturned(self, answers: Answers) -> Bools:
        """(n,) where content would overturn people's answers, whether or not it is allowed to."""
        results = infer(self.model, answers, self.threshold).result
        return disputes.unbacked(self._agreement, results, answers)

    def tried(self, answers: Answers) -> Self:
        """The fit in which people's answers stand, unless content has proved to do better."""
        labels = np.arange(self.task.tree.size)
        if disputes.content_does_better(
            self._agreement, lambda some: self.infer(some).result, answers, labels
        ):
            return self
        fitted = replace(self, upholds_people=True)
        return replace(fitted, beliefs=fitted._upheld(self.beliefs, answers))

    def _upheld(self, beliefs: Beliefs, answers: Answers) -> Beliefs:
        if self.upholds_people:
            rows = np.flatnonzero(disputes.unbacked(self._agreement, beliefs.result, answers))
            if len(rows):
                beliefs.overwrite(rows, disputes.upheld(beliefs.select(rows), answers.select(rows)))
        return beliefs

    def _agreement(self, one: Ints, other: Ints) -> Floats:
        return agree(self.task.tree, one, other).astype(float)

    def to_arrays(self) -> Arrays:
        """The frozen model, without the beliefs, as plain arrays for `np.savez`."""
        threshold = np.nan if self.threshold is None else self.threshold
        own = {"method": np.array(self.method), "threshold": np.array(threshold)}
        own["upholds_people"] = np.array(self.upholds_people)
        return own | prefixed("model", self.model.to_arrays())

    @classmethod
    def from_arrays(cls, task: Task, arrays: Arrays) -> Self:
        """The inverse of `to_arrays`. Its beliefs cover no questions."""
        method, cut = str(arrays["method"]), float(arrays["threshold"])
        model = METHODS[method].for_task(task).from_arrays(task, unprefixed("model", arrays))
        nothing = infer(model, Answers([], [], [], n_questions=0, n_workers=0), None)
        threshold, upholds_people = None if np.isnan(cut) else cut, bool(arrays["upholds_people"])
        return cls(method, model, threshold, nothing, upholds_people=upholds_people)


def fit(
    task: Task,
    answers: Answers,
    method: str = "auto",
    prior: Prior | ArrayLike | None = None,
    *,
    vectors: ArrayLike | None = None,
) -> Fit:
    """Learn the workers from the answers, and infer every question's result.

    `prior`, a `Prior` or an (n_questions, labels) matrix, takes the place of `answers.prior`.
    Methods that count votes use it only where there are none. With `vectors`, (n_questions, d),
    it is learnt from them; a row of zeros is a question that has no vector.
    """
    check_method(task, method, answers.n_questions)
    if prior is not None:
        answers = answers.replace(prior=prior if isinstance(prior, Prior) else Prior.of(prior))
    if answers.prior is not None:
        answers.prior.check(answers.n_questions, task.tree.size)
    if max(answers.label.max(initial=0), answers.known.max(initial=0)) >= task.tree.size:
        raise InputError(f"Labels must be numbered from 0 to {task.tree.size - 1}.")
    if answers.distribution is not None and answers.distribution.shape[1] > task.tree.size:
        raise InputError(f"A distribution has a column for each of the {task.tree.size} labels.")
    answers, content = _with_prior(task, answers, vectors)
    kind = METHODS[method].for_task(task)
    model = kind.fit(task, answers)
    unaided = kind.fit(task, comparable(answers)) if content and content.is_used else None
    beliefs = infer(model, answers, None)
    threshold = None if model.has_own_rule else task.scoring.threshold(beliefs)
    if threshold is not None:
        result, confidence = model.decide(beliefs.label, beliefs.probability, threshold)
        beliefs = settle(replace(beliefs, result=result, confidence=confidence), answers.known)
    fitted = Fit(method, model, threshold, beliefs, answers.prior, content, unaided)
    return fitted.tried(answers) if unaided else fitted


def _with_prior(
    task: Task, answers: Answers, vectors: ArrayLike | None
) -> tuple[Answers, Content | None]:
    """The answers with the prior that vectors and predictions give, unless they have one."""
    prior, content = answers.prior, None
    if vectors is not None:
        if prior is not None:
            raise InputError("Give either a prior or the vectors to learn one from, not both.")
        vectors = check_vectors(vectors, answers.n_questions)
        prior, content = learn_from_content(task, answers, vectors)
    elif prior is None:
        prior = learn_from_predictions(task, answers)
    if prior is answers.prior and answers.distribution is None:
        return answers, content
    return answers.replace(prior=prior, distribution=None), content


def check_method(task: Task, method: str, n_questions: int) -> None:
    if method not in METHODS:
        raise unknown_name("method", method, METHODS)
    if reason := _objection(task, method, n_questions):
        able = ", ".join(name for name in METHODS if not _objection(task, name, n_questions))
        raise InputError(f"The method {method!r} cannot be used: {reason}. Choose from: {able}.")


def _objection(task: Task, method: str, n_questions: int) -> str | None:
    try:
        METHODS[method].for_task(task).check(task, n_questions)
    except InputError as error:
        return str(error)
    return None
