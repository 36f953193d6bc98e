"""What every inference method provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import ClassVar, Self

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Arrays, Floats, Ints
from assignment.errors import InputError
from assignment.inference.standing import Acquaintance, Standing
from assignment.metrics.decisions import Decision
from assignment.task import Task

# (label, probability), both (n, w), as in `Beliefs`.
Distribution = tuple[Ints, Floats]

# What is assumed of a worker who has not answered yet, and how many answers that is worth.
NEWCOMER_ACCURACY = 0.7
NEWCOMER_WEIGHT = 2.0

MAX_PASSES = 100
# EM has converged once no worker's parameters move by more than this in a pass.
CONVERGED = 1e-4


@dataclass(frozen=True, eq=False)
class Method(ABC):
    """A way to infer results. An instance is the fitted model, frozen.

    A subclass adds its parameters as dataclass fields, each an array or a number, which is
    all that storing it takes. Per-worker arrays have one more entry than there are workers:
    the last stands for anyone whom the fit has not met.
    """

    summary: ClassVar[str]
    # How many labels a question keeps in `Beliefs`.
    width: ClassVar[int] = 16
    # Whether `decide` is a published rule that ignores the metric.
    has_own_rule: ClassVar[bool] = False
    # Whether it provides `joint`.
    has_joint: ClassVar[bool] = False

    task: Task
    accuracy: Floats  # (n_workers + 1,)

    @classmethod
    def for_task(cls, task: Task) -> type["Method"]:
        """The class that does the work, for a name that stands for several."""
        return cls

    @classmethod  # noqa: B027
    def check(cls, task: Task, n_questions: int) -> None:
        """Raise InputError, with the reason, if the method cannot take this task or size."""

    @classmethod
    @abstractmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        """Learn the workers, anchored by `answers.known`. There may be no answers at all."""

    @abstractmethod
    def distribution(self, answers: Answers) -> Distribution:
        """Each question's labels with the model frozen; a row depends on its own answers only.

        The width must depend on the task alone, and may exceed `width`: the caller passes few
        enough questions for a dense matrix, cuts it after `decide`, and applies known labels.
        """

    def decide(self, label: Ints, probability: Floats, threshold: float | None) -> Decision:
        return self.task.scoring.decide(label, probability, threshold)

    def likelihood(self, worker: int, said: Ints, truth: Ints) -> Floats:
        """P(the worker says `said` | the truth is `truth`). The two broadcast."""
        accuracy = self.accuracy[self.slot(worker)]
        return np.where(said == truth, accuracy, (1 - accuracy) / max(self.task.tree.size - 1, 1))

    def joint(self, answers: Answers, worker: int) -> Floats:
        """(truth, said, n) P(the truth and the worker's next answer | each question's answers)."""
        raise NotImplementedError("This method keeps no table over all labels.")

    def acquaintance(self, worker: int) -> Acquaintance | None:
        """None if the method does not know how sure it is of a worker."""
        return None

    def standing(self, answers: Answers, optimism: float) -> Standing | None:
        """None if the method cannot judge workers."""
        return None

    def slot(self, worker: Ints | int) -> Ints:
        """Where a worker's entry is in the per-worker arrays."""
        return np.minimum(worker, len(self.accuracy) - 1)

    def to_arrays(self) -> Arrays:
        return {field.name: np.asarray(getattr(self, field.name)) for field in fields(self)[1:]}

    @classmethod
    def from_arrays(cls, task: Task, arrays: Arrays) -> Self:
        return cls(task, **{field.name: arrays[field.name][()] for field in fields(cls)[1:]})


def estimate_accuracy(answers: Answers, right: Floats) -> Floats:
    """(n_workers + 1,) from each answer's chance of being right, starting from a newcomer's."""
    slots = answers.n_workers + 1
    earned = np.bincount(answers.worker, right, slots) + NEWCOMER_WEIGHT * NEWCOMER_ACCURACY
    return earned / (np.bincount(answers.worker, minlength=slots) + NEWCOMER_WEIGHT)


def refuse_above(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise InputError(f"it keeps {what}, and {size:,} is above its limit of {limit:,}")
