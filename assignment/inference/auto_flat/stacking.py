"""What imported models' predictions say of a question, as a regression. See docs/model.md.

    P(truth = y | predictions) ∝ exp(mean over models m of weight × [a = y] + confusion[m, a, y])

Here a is the label that m predicts, and its weight grows with the probability that m stated. A
policy asks people about the predictions that it doubts, so their answers are no fair sample of the
labels. A regression on the predictions is not misled by that, and it counts what models share once.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import Bounds, OptimizeResult, minimize

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, row_sums, softmax, sum_by

# Until answers show that a label stands for another, it leads by this share of its model's weight.
LEAD = 0.1


@dataclass(frozen=True, eq=False)
class Stack:
    """A regression from M models' predictions to the truth among L labels.

    Each array has a last row for a model that the fit has not met.
    """

    models: Ints  # (M,) their numbers as workers
    weight: Floats  # (M + 1,) at the model's usual probability
    slope: Floats  # (M + 1,) of the weight's log, in how much surer than usual the model is
    confusion: Floats  # (M + 1, said, truth)

    @classmethod
    def at_first(cls, answers: Answers, n_labels: int) -> Self:
        """Return the stack by which each model knows the label as often as a newcomer does.

        Like a newcomer, it otherwise guesses by habit, and a guess at a rare label is seldom right.
        So people are first asked about the labels that the models give least.
        """
        models, knows = np.flatnonzero(answers.machine), constants.NEWCOMER_SKILL
        predictions, slots = answers.by_models, len(models) + 1
        habit = sum_by(predictions.label, _shares(predictions), n_labels) + constants.FEWEST_ANSWERS
        right = knows + (1 - knows) * habit / habit.sum()
        weight = np.log1p(n_labels * knows / (1 - knows))
        rarity = np.diag(np.log(right / (1 - right) * (n_labels - 1)) - weight)
        return cls(models, np.full(slots, weight), np.zeros(slots), np.tile(rarity, (slots, 1, 1)))

    def logits(self, predictions: Answers, surer: Floats) -> Floats:
        """Return (n, L). `surer` (predictions,) is each one's `relative_confidence`."""
        slot, share = self._slots(predictions), _shares(predictions)
        terms = self.confusion[slot, predictions.label]
        weight = self.weight[slot] * np.exp(self.slope[slot] * surer)
        terms[np.arange(len(slot)), predictions.label] += weight
        n = predictions.n_questions
        return np.column_stack([sum_by(predictions.question, share * each, n) for each in terms.T])

    def fitted(self, predictions: Answers, surer: Floats, offset: Floats, seen: Floats) -> "Stack":
        """Return the stack that best foretells what was seen, with this one as the prior's mean.

        `seen` (n, L) is the likelihood of each question's known label or people's answers, and
        `offset` (n, L) what its own prior adds to the log odds.
        """
        slot, share = self._slots(predictions), _shares(predictions)
        slots, size = self.confusion.shape[:2]
        said, rows = predictions.label, np.arange(len(slot))
        start = np.concatenate([self.weight, self.slope, self.confusion.ravel()])
        # The models are averaged, so each may stray further the more of them there are.
        spreads = np.array([constants.MODEL_SPREAD, *[constants.WORKER_SPREAD] * 2])
        variance = (spreads**2 * [len(self.models), 1, len(self.models)]).repeat(
            [slots, slots, slots * size**2]
        )
        unit = np.sqrt(variance)

        def moved_by(deviations: Floats) -> Stack:
            weight, slope, confusion = np.split(start + unit * deviations, [slots, 2 * slots])
            confusion = confusion.reshape(slots, size, size)
            return replace(self, weight=weight, slope=slope, confusion=confusion)

        def loss(deviations: Floats) -> tuple[float, Floats]:
            stack = moved_by(deviations)
            chance = softmax(stack.logits(predictions, surer) + offset)
            foreseen = row_sums(chance * seen) + 1e-300
            pull = (chance * seen / foreseen[:, None] - chance)[predictions.question]
            pull *= share[:, None]
            on_label = pull[rows, said] * np.exp(stack.slope[slot] * surer)
            on_cells = [sum_by(slot * size + said, each, slots * size) for each in pull.T]
            gradient = [
                sum_by(slot, on_label, slots),
                sum_by(slot, on_label * surer, slots) * stack.weight,
                np.column_stack(on_cells).ravel(),
            ]
            value = deviations @ deviations / 2 - np.log(foreseen).sum()
            return value, deviations - unit * np.concatenate(gradient)

        def best(reach: float) -> OptimizeResult:
            """No weight is negative, and no confusion is further than `reach` from its start."""
            upper = np.where(np.arange(len(start)) < 2 * slots, np.inf, reach)
            bounds = Bounds(np.append(-self.weight / unit[:slots], -upper[slots:]), upper)
            settings = {"tol": 1e-5, "options": {"maxiter": 30}}
            return minimize(loss, np.zeros(len(start)), jac=True, bounds=bounds, **settings)

        # A confusion can relabel a whole class of predictions, so a few answers must not decide it.
        plain, confused = best(0), best(np.inf)
        stack = moved_by(confused.x)
        if plain.fun - confused.fun < constants.LEAST_EVIDENCE:
            stack = stack._without_relabelling()
        return stack._without_contrary_models()

    def _without_relabelling(self) -> Self:
        """Return the stack in which each model's own label stays ahead of any other."""
        own = np.einsum("maa->ma", self.confusion) + self.weight[:, None] * (1 - LEAD)
        return replace(self, confusion=np.minimum(self.confusion, own[:, :, None]))

    def _without_contrary_models(self) -> Self:
        """Ignore a model that seems worse than chance, since reading it backwards is a gamble."""
        size = self.confusion.shape[1]
        table = self.confusion + self.weight[:, None, None] * np.eye(size)
        is_useful = np.einsum("maa->m", table) > table.sum(axis=(1, 2)) / size
        confusion = self.confusion * is_useful[:, None, None]
        return replace(self, weight=self.weight * is_useful, confusion=confusion)

    def _slots(self, predictions: Answers) -> Ints:
        slot = np.full(max(predictions.n_workers, self.models.max(initial=0) + 1), len(self.models))
        slot[self.models] = np.arange(len(self.models))
        return slot[predictions.worker]


def trust(by_people: Floats, by_models: Floats, truth: Ints) -> Floats:
    """Return the powers of the people's and the models' evidence that best foretell known labels.

    The evidence is in log odds, both (n, L). People who share their mistakes make a better model
    look wrong, which only known labels can show.
    """
    sources, rows = np.stack([by_people, by_models]), np.arange(len(truth))

    def loss(logs: Floats) -> tuple[float, Floats]:
        chance = softmax(np.tensordot(np.exp(logs), sources, 1))
        surprise = sources[:, rows, truth].sum(axis=1) - np.tensordot(sources, chance, 2)
        pull = logs / constants.TRUST_SPREAD**2
        value = logs @ pull / 2 - np.log(chance[rows, truth] + 1e-300).sum()
        return value, pull - np.exp(logs) * surprise

    return np.exp(minimize(loss, np.zeros(2), jac=True, method="L-BFGS-B").x)


def _shares(predictions: Answers) -> Floats:
    """Return (predictions,) shares of one vote for each question."""
    return 1 / np.bincount(predictions.question)[predictions.question]
