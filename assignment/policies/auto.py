"""The default policy: expected gain in the project's metric, for the worker who asks."""

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints
from assignment.beliefs import Beliefs
from assignment.fitting import Fit
from assignment.policies import declining, probing
from assignment.policies.policy import Policy, Visit, discounted
from assignment.policies.shortlist import Shortlist


class Auto(Policy):
    summary = "Recommended: asks each worker what is expected to improve the metric most."
    explores = True
    weighs_fields = True

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        return fit.model.priority(beliefs, count)

    def candidates(self, fit: Fit) -> int:
        return fit.model.candidates

    def comparisons(self, fit: Fit) -> float:
        return fit.model.comparisons

    def passes_over(self, fit: Fit) -> Bools:
        return fit.model.follows(fit.posterior)

    def scores(self, shortlist: Shortlist, visit: Visit) -> Floats:
        model, beliefs = shortlist.fit.model, shortlist.beliefs.select(visit.rows)
        gain = model.gain(beliefs, visit.worker) * model.promise(shortlist.count[visit.rows])
        return discounted(gain + probing.worth(shortlist, visit), visit.held)

    def declined(self, fit: Fit, answers: Answers) -> dict[int, str]:
        return declining.declined(fit, answers)
