"""The one-coin model: QASCA's "worker probability", learnt by EM."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats
from assignment.inference.method import (
    CONVERGED,
    MAX_PASSES,
    Distribution,
    Method,
    estimate_accuracy,
)
from assignment.inference.tally import Tally
from assignment.task import Task


@dataclass(frozen=True, eq=False)
class OneCoin(Method):
    """Worker j is right with probability a_j, and otherwise picks any other of the L labels.

    P(truth = y | answers) ∝ Π over those who said y of a_j (L - 1) / (1 - a_j)

    Labels are taken to be equally common. A model that cannot see a worker's bias would
    otherwise put that bias into the prior, and with few answers runs off to a single label.
    """

    summary = "One-coin: learns a single accuracy for each worker."

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        tally = Tally(answers, task.tree.size, answers.prior)
        model = cls(task, np.full(answers.n_workers + 1, constants.NEWCOMER_ACCURACY))
        for _ in range(MAX_PASSES):
            probability = tally.anchor(model._posterior(tally, answers))
            previous, model = model, cls(task, estimate_accuracy(answers, probability[tally.pair]))
            if np.abs(model.accuracy - previous.accuracy).max() < CONVERGED:
                break
        return model

    def distribution(self, answers: Answers) -> Distribution:
        tally = Tally(answers, self.task.tree.size, answers.prior)
        return tally.distribution(self._posterior(tally, answers), self.width)

    def _posterior(self, tally: Tally, answers: Answers) -> Floats:
        weight = np.log(self.accuracy * max(tally.n_labels - 1, 1) / (1 - self.accuracy))
        return tally.posterior(tally.total(weight[self.slot(answers.worker)]))[0]
