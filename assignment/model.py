"""What the model of a field provides, where a value is more than one label."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints
from assignment.content import Content, disputes
from assignment.prior import Prior
from assignment.values import Values


@dataclass(frozen=True, eq=False)
class Estimates:
    """What is believed of each question, as `Beliefs` is for one label.

    A subclass adds arrays with one row a question, among them `result` and `confidence`.
    """

    result: NDArray[Any]
    confidence: Floats

    def __len__(self) -> int:
        return len(self.confidence)

    def select(self, questions: Ints) -> Self:
        return type(self)(*(array[questions] for array in vars(self).values()))

    def overwrite(self, questions: Ints, newer: Self) -> None:
        for name, array in vars(self).items():
            array[questions] = getattr(newer, name)

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)))

    def to_arrays(self) -> Arrays:
        return dict(vars(self))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(*(arrays[field.name] for field in fields(cls)))


@dataclass(frozen=True, eq=False)
class ValueModel(ABC):
    """A fitted model of one field, frozen. A subclass adds its parameters as dataclass fields.

    Per-worker arrays have one more entry than there are workers: the last stands for anyone whom
    the fit has not met.
    """

    task: Any
    accuracy: Floats  # (n_workers + 1,) the mean mark expected; NaN where nothing is known

    @classmethod
    @abstractmethod
    def fit(cls, task: Any, answers: Values) -> Self:
        """Learn the workers, anchored by the known values. There may be no answers at all."""

    @abstractmethod
    def infer(self, answers: Values) -> Any:
        """`Estimates` for any questions. A row depends on its own answers only."""

    @abstractmethod
    def loss(self, estimates: Any) -> Floats:
        """(n,) the expected squared error, scaled so that an unanswered question has about 1."""

    @abstractmethod
    def gain(self, estimates: Any, worker: int) -> Floats:
        """(n,) how much of the loss one answer by this worker is expected to remove."""

    def slot(self, worker: Ints | int) -> Ints:
        return np.minimum(worker, len(self.accuracy) - 1)

    def to_arrays(self) -> Arrays:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)[1:]}

    @classmethod
    def from_arrays(cls, task: Any, arrays: Arrays) -> Self:
        return cls(task, **{field.name: arrays[field.name][()] for field in fields(cls)[1:]})


class LearningModel(ValueModel):
    """A model that can take a prior from the questions' content: see `fields.content`."""

    @property
    @abstractmethod
    def n_targets(self) -> int: ...

    @abstractmethod
    def targets(self, examples: Values) -> Floats:
        """(n, n_targets) what each question's answers suggest, for content to predict."""

    @abstractmethod
    def calibrated(self, examples: Values, left_out: Floats, share: Floats) -> tuple[Self, float]:
        """The model that trusts such predictions as far as they deserve, and how much likelier they
        make the examples' answers, in nats. `share` (n,) is how much of one example each is."""

    @abstractmethod
    def prior_from(self, predicted: Floats) -> Prior: ...


@dataclass(frozen=True, eq=False)
class ValueFit:
    """A fitted model with its beliefs about the questions that it was fitted on, as `Fit` is."""

    model: ValueModel
    beliefs: Any
    prior: Prior | None = None
    content: Content | None = None
    upholds_people: bool = False  # content has yet to earn the right to overturn their answers

    @property
    def task(self) -> Any:
        return self.model.task

    @property
    def worker_accuracy(self) -> Floats:
        return self.model.accuracy[:-1]

    def infer(self, answers: Answers) -> Any:
        assert isinstance(answers, Values)
        estimates = self.model.infer(answers)
        if self.upholds_people:
            estimates.overwrite(*self._without_content(estimates, answers))
        return estimates

    def overturned(self, answers: Answers) -> Bools:
        """(n,) where content would overturn people's answers, whether or not it is allowed to."""
        assert isinstance(answers, Values)
        rows, _ = self._without_content(self.model.infer(answers), answers)
        return np.isin(np.arange(answers.n_questions), rows)

    def tried(self, answers: Values) -> Self:
        """The fit in which people's answers stand, unless content has proved to do better."""
        if disputes.content_does_better(
            self.task.marks,
            lambda some: self.task.results(self.infer(some)),
            answers,
            answers.table,
        ):
            return self
        fitted = replace(self, upholds_people=True)
        return replace(fitted, beliefs=fitted.infer(answers))

    def _without_content(self, estimates: Any, answers: Values) -> tuple[Ints, Any]:
        """The rows in which content overturns the answers, and their estimates without it."""
        task, results = self.task, self.task.results(estimates)
        rows = np.flatnonzero(disputes.unbacked(task.marks, results, answers))
        answers = answers.select(rows)
        unaided = self.model.infer(answers.replace(prior=None))
        # A result that blends several answers may agree with none of them, with or without content.
        is_blend = disputes.unbacked(task.marks, task.results(unaided), answers)
        is_same = task.marks(task.results(unaided), results[rows]) == 1
        differs = np.flatnonzero(~(is_blend & is_same))
        return rows[differs], unaided.select(differs)

    def to_arrays(self) -> Arrays:
        return self.model.to_arrays() | {"upholds_people": np.array(self.upholds_people)}

    @classmethod
    def from_arrays(cls, task: Any, arrays: Arrays) -> Self:
        """Its beliefs cover no questions."""
        model = task.model.from_arrays(task, arrays)
        upholds_people = bool(arrays["upholds_people"])
        return cls(model, model.infer(task.no_answers()), upholds_people=upholds_people)
