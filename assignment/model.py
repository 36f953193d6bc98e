"""What the model of every kind of field provides: beliefs, gains, and each worker's worth."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints
from assignment.beliefs import Beliefs


class Standing(NamedTuple):
    """What a model can tell of the workers, by which `policies.declining` judges them."""

    information: Floats  # (n_workers,) what one of their answers tells, in the model's own unit
    at_best: Floats  # (n_workers,) the same, were their skill as high as it may plausibly be
    # (answers,) log P(answer | the question's other answers and known value) / P(answer | none)
    support: Floats
    # A worker who may tell this much is kept, however much better the others are.
    enough: float


class Acquaintance(NamedTuple):
    """How well a model knows one worker, for deciding whether to learn more of them."""

    given: int  # answers
    variance: float  # of their skill
    frequency: Floats  # (labels,) what an answer to an unknown question is compared with
    stake: float = 1.0  # how much rests on each of their answers


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A fitted model of one field, frozen.

    A subclass adds its parameters as dataclass fields, each an array or a number, which is all
    that storing it takes. Per-worker arrays have one more entry than there are workers: the last
    stands for anyone whom the fit has not met.
    """

    #: Whether `gain` can show that more answers are not worth buying. See `quality.finishing`.
    foresees_gain: ClassVar[bool] = True
    #: Whether it weighs content against people itself, so that `fit` has no need to.
    weighs_content: ClassVar[bool] = False

    task: Any
    accuracy: Floats  # (n_workers + 1,) the mean mark expected, or NaN where nothing is known
    #: The probability from which a label is reported, under a metric that needs one cut for all.
    threshold: float | None = field(default=None, kw_only=True)

    # Beliefs

    @classmethod
    @abstractmethod
    def fit(cls, task: Any, answers: Answers) -> Self:
        """Learn the workers, anchored by the known values. There may be no answers at all."""

    def refit(self, answers: Answers) -> Self:
        """Learn from the answers that this model was fitted on and some more, starting from it.

        A model whose fit takes many passes overrides this, to get as far in a few.
        """
        return self.fit(self.task, answers)

    def with_threshold(self, answers: Answers) -> Self:
        """Return the model with the `threshold` that suits these questions, if it needs one."""
        return self

    @abstractmethod
    def infer(self, answers: Answers) -> Beliefs:
        """Return beliefs about any questions. A row depends on its own answers and prior only."""

    # The worth of one more answer

    @abstractmethod
    def loss(self, beliefs: Any) -> Floats:
        """Return (n,) what knowing each truth would gain: about 1 for an unanswered question."""

    @abstractmethod
    def gain(self, beliefs: Any, worker: int) -> Floats:
        """Return (n,) how much of the loss one answer by this worker is expected to remove."""

    def follows(self, beliefs: Any) -> Bools:
        """Return (n,) the questions that follow from others, and so are not to be asked."""
        return np.zeros(len(beliefs), bool)

    def priority(self, beliefs: Beliefs, count: Ints) -> Floats:
        """Return (n,) how much questions that have `count` answers deserve one more from anyone."""
        return self.loss(beliefs)

    def promise(self, count: Ints) -> Floats | float:
        """Return (n,) the factor by which a policy discounts the gain of a question with `count`
        answers.
        """
        return 1.0

    @property
    def candidates(self) -> int:
        """The number of questions whose `gain` one HIT can afford to work out."""
        return 500

    @property
    def comparisons(self) -> float:
        """The share of the candidates that are there to compare workers on."""
        return 0

    # The workers

    def independent(self, answers: Answers) -> Answers:
        """Return the answers that the model counts as people's separate opinions."""
        return answers.by_people

    @property
    def shared_errors(self) -> tuple[float, float] | None:
        """`Calibration`'s overlap and misleading, if the model knows them better than whole
        answers can show. A value that has many parts is never wholly right or wrong.
        """
        return None

    def acquaintance(self, worker: int) -> Acquaintance | None:
        """Return None if the model does not know how sure it is of a worker."""
        return None

    def standing(self, answers: Answers, optimism: float) -> Standing:
        """Return each worker's worth, as their gain on a question that nobody has answered.

        A model that knows the error in a worker's skill adds `optimism` standard deviations for
        `at_best`. Without that, a worker has the benefit of the doubt until they have given many
        answers, and so have two others to compare them with.
        """
        given = np.bincount(answers.worker, minlength=answers.n_workers) * ~answers.machine
        is_measured = (given >= constants.FEWEST_TO_MEASURE) & ~np.isnan(self.accuracy[:-1])
        at_best, usual = np.full(answers.n_workers, np.inf), 1.0
        if len(measured := np.flatnonzero(is_measured)) >= 3:
            unanswered = self.infer(answers.unanswered(1))
            at_best[measured] = [self.gain(unanswered, each)[0] for each in measured.tolist()]
            usual = float(np.median(at_best[measured]))
        information = np.where(np.isinf(at_best), usual, at_best)
        return Standing(information, at_best, np.zeros(len(answers)), constants.ENOUGH_GAIN * usual)

    def slot(self, worker: Ints | int) -> Ints:
        """Return where a worker's entry is in the per-worker arrays."""
        return np.minimum(worker, len(self.accuracy) - 1)

    def slots(self, answers: Answers) -> Ints:
        """Return (n_workers + 1,) the `slot` of each worker of later answers, and a newcomer's."""
        return self.slot(np.arange(answers.n_workers + 1))

    def to_arrays(self) -> Arrays:
        parameters = {each.name: getattr(self, each.name) for each in fields(self)[1:]}
        return {name: np.asarray(each) for name, each in parameters.items() if each is not None}

    @classmethod
    def from_arrays(cls, task: Any, arrays: Arrays) -> Self:
        parameters: dict[str, Any] = {name: array[()] for name, array in arrays.items()}
        return cls(task, **parameters)
