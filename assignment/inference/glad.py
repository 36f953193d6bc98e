"""GLAD: workers differ in ability and questions in difficulty (Whitehill et al., 2009)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, softmax, sum_by
from assignment.inference.method import (
    CONVERGED,
    MAX_PASSES,
    Distribution,
    Method,
    estimate_accuracy,
)
from assignment.inference.tally import Tally
from assignment.task import Task

# Ability is normal about 1, and the log of a question's ease is normal about 0, both with
# variance 1. Five quadrature points stand for the second.
_POINTS, _WEIGHTS = np.polynomial.hermite_e.hermegauss(5)
EASE, LOG_PRIOR = np.exp(_POINTS), np.log(_WEIGHTS)
MEAN_ABILITY = 1.0


@dataclass(frozen=True, eq=False)
class Glad(Method):
    """P(right) = sigmoid(ability × ease), and the wrong labels are equally likely.

    Ease is summed out, where the original fits it: a handful of answers cannot pin it down,
    and a new answer can then be folded in without a search.
    """

    summary = "GLAD: learns each worker's ability, and allows for questions that are hard."

    ability: Floats  # (n_workers + 1,)

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        tally, slots = Tally(answers, task.tree.size, answers.prior), answers.n_workers + 1
        ability = np.full(slots, MEAN_ABILITY)
        for _ in range(MAX_PASSES):
            by_ease, ease = _posterior(tally, answers, ability, answers.worker)
            slope, curvature, right = MEAN_ABILITY - ability, np.ones(slots), np.zeros(len(answers))
            for level, probability, of_level in zip(EASE, by_ease, ease.T, strict=True):
                weight, expected = of_level[answers.question], expit(ability * level)
                earned = weight * tally.anchor(probability)[tally.pair]
                given = sum_by(answers.worker, weight, slots)
                slope += level * (sum_by(answers.worker, earned, slots) - given * expected)
                curvature += level**2 * given * expected * (1 - expected)
                right += earned
            # One Newton step a pass, held short because the sigmoid is flat at both ends.
            step = (slope / curvature).clip(-0.5, 0.5)
            ability = ability + step
            if np.abs(step).max() < 10 * CONVERGED:
                break
        return cls(task, estimate_accuracy(answers, right), ability)

    def distribution(self, answers: Answers) -> Distribution:
        tally = Tally(answers, self.task.tree.size, answers.prior)
        by_ease, ease = _posterior(tally, answers, self.ability, self.slot(answers.worker))
        return tally.distribution((by_ease * ease[tally.question].T).sum(axis=0), self.width)


def _posterior(
    tally: Tally, answers: Answers, ability: Floats, slot: Ints
) -> tuple[Floats, Floats]:
    """Return (levels, pairs) P(label | ease), and (n, levels) P(ease)."""
    by_ease = np.empty((len(EASE), len(tally.label)))
    logits = np.empty((answers.n_questions, len(EASE)))
    for level, ease in enumerate(EASE):
        odds = ability * ease + np.log(max(tally.n_labels - 1, 1))
        by_ease[level], normaliser = tally.posterior(tally.total(odds[slot]))
        wrong = -np.logaddexp(0, ability * ease)
        logits[:, level] = normaliser + sum_by(answers.question, wrong[slot], answers.n_questions)
    return by_ease, softmax(logits + LOG_PRIOR)
