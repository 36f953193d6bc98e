"""The default policy: expected gain in the project's metric, for the worker who asks."""

from typing import TYPE_CHECKING

from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.fitting import Fit
from assignment.inference.auto_flat import AutoFlat, suits
from assignment.policies import declining, flat_gain, tree_gain
from assignment.policies.policy import Policy, Visit, discounted
from assignment.task import Task

if TYPE_CHECKING:
    from assignment.board import Board

STATES = True


class Auto(Policy):
    summary = "Recommended: asks each worker what is expected to improve the metric most."

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        return tree_gain.regret(fit, beliefs)

    def candidates(self, task: Task) -> int:
        return flat_gain.candidates(task.tree.size) if suits(task.tree) else tree_gain.CANDIDATES

    def scores(self, board: "Board", visit: Visit) -> Floats:
        fit, model = board.fit, board.fit.model
        if isinstance(model, AutoFlat):
            if STATES:
                states = model.states(board.answers_to(visit.rows))
                gain = flat_gain.gain(fit, states, model.channel(visit.worker))
            else:
                import numpy as np

                k = np.arange(len(model.prior))
                channel = model.likelihood(visit.worker, k, k[:, None])
                gain = flat_gain.gain(fit, board.beliefs.probability[visit.rows], channel)
        else:
            gain = tree_gain.gain(fit, board.beliefs.select(visit.rows), visit.worker)
        return discounted(gain, visit.held)

    def declined(self, fit: Fit, answers: Answers) -> dict[int, str]:
        return declining.declined(fit, answers)
