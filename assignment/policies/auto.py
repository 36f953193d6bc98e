"""The default policy: expected gain in the project's metric, for the worker who asks."""

from typing import TYPE_CHECKING

from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.fitting import Fit
from assignment.inference.auto_flat import AutoFlat, suits
from assignment.policies import declining, flat_gain, probing, tree_gain
from assignment.policies.policy import Policy, Visit, discounted
from assignment.task import Task

if TYPE_CHECKING:
    from assignment.board import Board


class Auto(Policy):
    summary = "Recommended: asks each worker what is expected to improve the metric most."

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        regret = tree_gain.regret(fit, beliefs)
        return regret if suits(fit.task.tree) else regret * tree_gain.promise(count)

    def candidates(self, task: Task) -> int:
        return flat_gain.candidates(task.tree.size) if suits(task.tree) else tree_gain.CANDIDATES

    def comparisons(self, task: Task) -> float:
        return probing.SHARE if suits(task.tree) else 0

    def scores(self, board: "Board", visit: Visit) -> Floats:
        fit, model = board.fit, board.fit.model
        if isinstance(model, AutoFlat):
            states = model.states(board.answers_to(visit.rows))
            gain = flat_gain.gain(fit, states, model.channel(visit.worker))
            gain += probing.worth(model, board, visit)
        else:
            gain = tree_gain.gain(fit, board.beliefs.select(visit.rows), visit.worker)
            gain *= tree_gain.promise(board.count[visit.rows])
        return discounted(gain, visit.held)

    def declined(self, fit: Fit, answers: Answers) -> dict[int, str]:
        return declining.declined(fit, answers)
