"""What every inference method provides. A method is a `Model` of one label."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, row_sums
from assignment.beliefs import Beliefs
from assignment.errors import InputError
from assignment.metrics.decisions import Decision
from assignment.model import Model
from assignment.task import Task

# (label, probability), both (n, w), as in `Beliefs`.
Distribution = tuple[Ints, Floats]

MAX_PASSES = 100
# EM has converged once no worker's parameters move by more than this in a pass.
CONVERGED = 1e-4

# Questions are scored in blocks of about this many (question, label) cells.
BLOCK_CELLS = 2_000_000
# One HIT may score this many (question, truth, answer) cells of a short list of labels.
VISIT_CELLS = 20_000
# Otherwise it scores this many questions, and tries this many of each one's labels as the truth,
# the answer and the new result. So its cost does not grow with the tree.
CANDIDATES, GAIN_WIDTH = 100, 6


@dataclass(frozen=True, eq=False)
class Method(Model):
    """A way to infer one label. An instance is the fitted model, frozen."""

    summary: ClassVar[str]
    # How many labels a question keeps in `Beliefs`.
    width: ClassVar[int] = 16
    # Whether `decide` is a published rule that ignores the metric.
    has_own_rule: ClassVar[bool] = False
    # Some methods' probabilities are shares of the votes, so their gains only rank questions.
    foresees_gain = False

    task: Task

    @classmethod
    def for_task(cls, task: Task) -> type["Method"]:
        """Return the class that does the work, for a name that stands for several."""
        return cls

    @classmethod
    def check(cls, task: Task, n_questions: int) -> None:
        """Raise InputError, with the reason, if the method cannot take this task or size."""

    @abstractmethod
    def distribution(self, answers: Answers) -> Distribution:
        """Return each question's labels. A row depends on its own answers only.

        The width must depend on the task alone, and may exceed `width`: `infer` passes few
        enough questions for a dense matrix, cuts it after `decide`, and applies known labels.
        """

    def decide(self, label: Ints, probability: Floats, threshold: float | None) -> Decision:
        return self.task.scoring.decide(label, probability, threshold)

    def likelihood(self, worker: int, said: Ints, truth: Ints) -> Floats:
        """Return P(the worker says `said` | the truth is `truth`). The two broadcast."""
        accuracy = self.accuracy[self.slot(worker)]
        return np.where(said == truth, accuracy, (1 - accuracy) / max(self.task.tree.size - 1, 1))

    def with_threshold(self, answers: Answers) -> Self:
        if self.has_own_rule or not self.task.scoring.needs_target:
            return self
        return replace(self, threshold=self.task.scoring.threshold(self.infer(answers)))

    def infer(self, answers: Answers) -> Beliefs:
        n, step = answers.n_questions, max(BLOCK_CELLS // self.task.tree.size, 1)
        if n > step:
            blocks = (answers.select(np.arange(i, min(i + step, n))) for i in range(0, n, step))
            return Beliefs.concatenate([self.infer(block) for block in blocks])

        label, probability = self.distribution(answers)
        beliefs = Beliefs(label, probability, *self.decide(label, probability, self.threshold))
        if label.shape[1] > self.width:
            beliefs = beliefs.top(self.width)
        return _with_known(beliefs, answers.known)

    def loss(self, beliefs: Beliefs) -> Floats:
        return self.task.scoring.regret(beliefs, self.threshold)

    def gain(self, beliefs: Beliefs, worker: int) -> Floats:
        """Return (n,) the expected rise in each question's payoff from this worker's answer.

        Σ over answers a of: max over results r of Σ_y P(y) P(a | y) (payoff(r, y) − payoff(now, y))
        """
        tree, metric, top = self.task.tree, self.task.scoring, beliefs.top(GAIN_WIDTH)
        label, probability = top.label, top.probability
        joint = self.likelihood(worker, label[:, :, None], label[:, None, :]) * probability[:, None]
        better = metric.payoff(label[:, None, :], label[:, :, None], self.threshold)
        better -= metric.payoff(beliefs.result[:, None], label, self.threshold)[:, :, None]
        listed = row_sums((joint @ better).max(axis=2, initial=0))
        if label.shape[1] == tree.size:
            return listed

        # The worker may also name a label that is not listed, rightly or as a guess.
        accuracy, regret = self.accuracy[self.slot(worker)], self.loss(beliefs)
        on_leaves = probability * tree.is_leaf[label] * better.diagonal(axis1=1, axis2=2)
        unlisted = accuracy * (regret - row_sums(on_leaves)) - (1 - accuracy) * (1 - regret)
        return listed + np.maximum(unlisted, 0)

    def priority(self, beliefs: Beliefs, count: Ints) -> Floats:
        loss = self.loss(beliefs)
        return loss if self.task.tree.is_short_list else loss * self.promise(count)

    def promise(self, count: Ints) -> Floats | float:
        """Return (n,) the share of a gain to believe after `count` answers.

        The model takes all questions to be equally hard. One that many answers have not settled is
        probably harder, and would otherwise draw ever more of them.
        """
        return 1 / (1.0 + count)

    @property
    def candidates(self) -> int:
        tree = self.task.tree
        affordable = VISIT_CELLS // tree.size**2 if tree.is_short_list else CANDIDATES
        return min(affordable, super().candidates)

    @property
    def comparisons(self) -> float:
        return constants.PROBING_SHARE if self.task.tree.is_short_list else 0


def _with_known(beliefs: Beliefs, known: Ints) -> Beliefs:
    """Make each known label its question's certain result, in place."""
    if known.max(initial=-1) < 0:
        return beliefs
    rows = np.flatnonzero(known >= 0)
    label = known[rows]
    unlisted = ~(beliefs.label[rows] == label[:, None]).any(axis=1)
    beliefs.label[rows[unlisted], 0] = label[unlisted]
    beliefs.probability[rows] = beliefs.label[rows] == label[:, None]
    beliefs.result[rows], beliefs.confidence[rows] = label, 1
    return beliefs


def estimate_accuracy(answers: Answers, right: Floats) -> Floats:
    """Return (n_workers + 1,) accuracies, from each answer's chance of being right."""
    slots = answers.n_workers + 1
    weight = constants.NEWCOMER_WEIGHT
    earned = np.bincount(answers.worker, right, slots) + weight * constants.NEWCOMER_ACCURACY
    return earned / (np.bincount(answers.worker, minlength=slots) + weight)


def refuse_above(limit: int, size: int, what: str) -> None:
    if size > limit:
        raise InputError(f"it keeps {what}, and {size:,} is above its limit of {limit:,}")
