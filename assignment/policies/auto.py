"""The default policy: expected gain in the project's metric, for the worker who asks."""

from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.boards.shortlist import Shortlist
from assignment.fitting import Fit
from assignment.policies import declining, flat_gain, probing, tree_gain
from assignment.policies.policy import Policy, Visit, discounted
from assignment.task import Task


class Auto(Policy):
    summary = "Recommended: asks each worker what is expected to improve the metric most."
    teaches = True
    weighs_fields = True

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        regret = fit.task.scoring.regret(beliefs, fit.threshold)
        return regret if fit.task.tree.is_short_list else regret * tree_gain.promise(count)

    def candidates(self, task: Task) -> int:
        return (
            flat_gain.candidates(task.tree.size)
            if task.tree.is_short_list
            else tree_gain.CANDIDATES
        )

    def comparisons(self, task: Task) -> float:
        return probing.SHARE if task.tree.is_short_list else 0

    def scores(self, shortlist: Shortlist, visit: Visit) -> Floats:
        fit = shortlist.fit
        if fit.has_joint:
            gain = flat_gain.gain(fit, fit.joint(shortlist.answers_to(visit.rows), visit.worker))
            gain += probing.worth(shortlist, visit)
        else:
            gain = tree_gain.gain(fit, shortlist.beliefs.select(visit.rows), visit.worker)
            gain *= tree_gain.promise(shortlist.count[visit.rows])
        return discounted(gain, visit.held)

    def declined(self, fit: Fit, answers: Answers) -> dict[int, str]:
        return declining.declined(fit, answers)
