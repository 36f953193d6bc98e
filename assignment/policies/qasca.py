"""QASCA's online assignment (Zheng, Wang, Li, Cheng and Feng, SIGMOD 2015).

Imagine the worker's answer to each question, and ask the k that would raise the metric most.
"""

from typing import cast

import numpy as np

from assignment.arrays import TOLERANCE, Floats, Ints, largest, row_maxima, row_sums
from assignment.beliefs import Beliefs
from assignment.errors import InputError
from assignment.fitting import Fit
from assignment.inference.method import Method
from assignment.metrics.decisions import target_probability
from assignment.metrics.expected_fscore import MAX_STEPS, Outside, reported, terms
from assignment.policies.policy import Policy, Visit, discounted
from assignment.policies.shortlist import Shortlist
from assignment.task import Task

# How many (question, label) cells one visit may score: a full board of two labels.
VISIT_CELLS = 20_000


class Qasca(Policy):
    summary = "QASCA: asks what this worker's likely answer would improve accuracy or F-score most."

    def check(self, task: Task) -> None:
        if task.scoring.credits_ancestors and not task.tree.is_flat:
            raise InputError(f"it is defined for accuracy and F-score, not for {task.metric}")

    def priority(self, fit: Fit, beliefs: Beliefs, count: Ints) -> Floats:
        """It is what learning the truth would gain, which bounds an answer's expected gain."""
        if fit.threshold is None:
            return 1 - np.minimum(row_maxima(beliefs.probability), 1)
        return fit.model.loss(beliefs)

    def candidates(self, fit: Fit) -> int:
        return VISIT_CELLS // min(fit.task.tree.size, Method.width)

    def target(self, fit: Fit, beliefs: Beliefs) -> Floats:
        task = fit.task
        if not task.scoring.needs_target:
            return super().target(fit, beliefs)
        return target_probability(task.tree, task.target, beliefs.label, beliefs.probability)

    def outside(self, fit: Fit, questions: Ints) -> Outside:
        task = fit.task
        if not task.scoring.needs_target:
            return super().outside(fit, questions)
        target = np.delete(self.target(fit, fit.posterior), questions)
        chosen = task.tree.covers(task.target, np.delete(fit.beliefs.result, questions))
        return terms(target, chosen, task.f_alpha)

    def scores(self, shortlist: Shortlist, visit: Visit) -> Floats:
        task, now = shortlist.fit.task, shortlist.beliefs.select(visit.rows)
        imagined = imagine_answer(cast(Method, shortlist.fit.model), visit.worker, now, visit.rng)
        if not task.scoring.needs_target:
            return discounted(accuracy_benefit(now.probability, imagined), visit.held)
        after = target_probability(task.tree, task.target, now.label, imagined)
        # Any start reaches the optimum, and the last fit's value is usually a step from it.
        start = (shortlist.fit.threshold or 0) / max(task.f_alpha, TOLERANCE)
        benefit, _ = fscore_benefit(
            shortlist.target, visit.rows, after, task.f_alpha, visit.k, shortlist.outside, start
        )
        return discounted(benefit, visit.held)


def imagine_answer(model: Method, worker: int, now: Beliefs, rng: np.random.Generator) -> Floats:
    """Return Qʷ, (c, w): each row after one answer drawn from what this worker is likely to say.

    Drawing a truth and then an answer given it is the paper's draw, in w steps instead of w².
    """
    label, rows = now.label, np.arange(len(now))
    truth = label[rows, _draw(now.probability, rng)]
    said = label[rows, _draw(model.likelihood(worker, label, truth[:, None]), rng)]
    likelihood = model.likelihood(worker, said[:, None], label)
    joint = now.probability * likelihood
    # A label too unlikely to be listed is taken to explain the answer as badly as any does.
    total = row_sums(joint) - now.unlisted * row_maxima(-likelihood)
    return joint / np.maximum(total, 1e-300)[:, None]


def accuracy_benefit(current: Floats, imagined: Floats) -> Floats:
    """Return (c,) the rise in each row's top probability. The k largest are the best HIT."""
    return row_maxima(imagined) - row_maxima(current)


def fscore_benefit(
    current: Floats,
    rows: Ints,
    imagined: Floats,
    f_alpha: float,
    k: int,
    outside: Outside = (0, 0),
    start: float = 0,
) -> tuple[Floats, float]:
    """Return scores whose k largest are the best HIT, and its F-score* (Algorithms 2 and 3).

    `current` (n,) is each question's chance of being the target, and `imagined` (c,) is the
    same for `rows` after the worker's answer.
    """
    before, value = current[rows], start
    # Under pure precision, reporting nothing is 0 / 0, which would tie with the optimum.
    f_alpha = min(f_alpha, 1 - 1e-7)
    for _ in range(MAX_STEPS):
        chosen = reported(current, value * f_alpha)
        was, would_be = chosen[rows], reported(imagined, value * f_alpha)
        b = imagined * would_be - before * was
        d = f_alpha * (would_be.astype(float) - was) + (1 - f_alpha) * (imagined - before)
        beta, gamma = terms(current, chosen, f_alpha)
        previous, value = value, _best_ratio(b, d, beta + outside[0], gamma + outside[1], k, value)
        if abs(value - previous) < TOLERANCE:
            break
    return b - value * d, value


def _best_ratio(b: Floats, d: Floats, beta: float, gamma: float, k: int, ratio: float) -> float:
    """Maximise (Σb + β) / (Σd + γ) over any k rows, by Dinkelbach's iteration from `ratio`."""
    for _ in range(MAX_STEPS):
        top = largest(b - ratio * d, k)
        previous, ratio = ratio, (b[top].sum() + beta) / max(d[top].sum() + gamma, TOLERANCE)
        if abs(ratio - previous) < TOLERANCE:
            break
    return float(ratio)


def _draw(weights: Floats, rng: np.random.Generator) -> Ints:
    """Draw one column of each row, in proportion to its weight."""
    remaining = rng.random(len(weights)) * row_sums(weights)
    column = np.zeros(len(weights), np.intp)
    for weight in weights.T[:-1]:
        remaining -= weight
        column += remaining >= 0
    return column
