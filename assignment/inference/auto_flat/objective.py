"""What is maximised: the log posterior of the effects, with every question's truth summed out.

Σ_i log Σ_y P_i(y) Π_j P(answer_ij | y)^share_ij − ½ Σ precision × (effect − mean)²
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from assignment.arrays import Floats, row_maxima, row_sums, sum_by
from assignment.inference.auto_flat.effects import Effects, log_softmax
from assignment.inference.auto_flat.evidence import Evidence

# A search ends once no parameter is this many of its standard errors from the top.
CONVERGED = 0.02


@dataclass(frozen=True, eq=False)
class Expectation:
    """What some effects make of the evidence: the E-step of Dawid and Skene."""

    log_likelihood: float
    truth: Floats  # (n, L) each question's posterior
    labels: Floats  # (L,) expected truths among those that the frequencies account for
    confusion: Floats  # (S, truth, said)
    counts: Floats  # (S, truth, said) expected answers

    @cached_property
    def fitted(self) -> Floats:
        """The (S, truth, said) counts that the confusion matrices would give on the same truths."""
        return np.einsum("sya->sy", self.counts)[:, :, None] * self.confusion


def expect(evidence: Evidence, effects: Effects) -> Expectation:
    size, log_frequency = len(effects.habit), log_softmax(effects.frequency)
    skill = effects.skill_at(evidence.worker, evidence.relative_confidence)
    log_confusion = effects.log_confusion(evidence.worker, skill)
    logits = evidence.given @ log_confusion.swapaxes(1, 2).reshape(-1, size)
    logits += log_frequency
    tilt = evidence.listed * np.exp(-log_frequency)
    tilt += evidence.rest[:, None] + 1e-300
    logits[evidence.informed] += np.log(tilt)

    highest = row_maxima(logits)
    logits -= highest[:, None]
    truth = np.exp(logits, out=logits)
    total = row_sums(truth)
    truth /= total[:, None]
    informed = truth[evidence.informed]
    listed = np.einsum("iy->y", informed) - evidence.rest @ np.divide(informed, tilt, out=tilt)
    return Expectation(
        float(highest.sum() + np.log(total).sum()),
        truth,
        np.einsum("iy->y", truth) - listed,
        np.exp(log_confusion),
        (evidence.given_by @ truth).reshape(-1, size, size).swapaxes(1, 2),
    )


def gradient(evidence: Evidence, effects: Effects, expected: Expectation) -> Effects:
    """Return the log-likelihood's gradient: expected less fitted counts (Fisher's identity)."""
    size, slots = len(effects.habit), len(effects.skill)
    surplus = (expected.counts - expected.fitted).reshape(-1, size**2)
    by_skill = surplus @ effects.crowd.ravel()
    own = (evidence.of_worker @ surplus).reshape(-1, size, size)
    leaning = np.einsum("jya->ja", own)
    slope = sum_by(evidence.worker, by_skill * evidence.relative_confidence, slots)
    skill = effects.skill_at(evidence.worker, evidence.relative_confidence)
    return Effects(
        frequency=expected.labels - expected.labels.sum() * np.exp(log_softmax(effects.frequency)),
        crowd=(skill @ surplus).reshape(size, size),
        habit=leaning.sum(axis=0),
        common_slope=slope.sum(keepdims=True),
        skill=sum_by(evidence.worker, by_skill, slots),
        slope=slope,
        leaning=leaning,
        own=own,
    )


def curvature(evidence: Evidence, effects: Effects, expected: Expectation) -> Effects:
    """Return the information on each parameter alone, were the truths known."""
    size, slots = len(effects.habit), len(effects.skill)
    cells = (expected.fitted * (1 - expected.confusion)).reshape(-1, size**2)
    by_skill = np.einsum("sya,sya->s", expected.fitted, skill_scores(effects, expected) ** 2)
    own = (evidence.of_worker @ cells).reshape(-1, size, size)
    slope = sum_by(evidence.worker, by_skill * evidence.relative_confidence**2, slots)
    return Effects(
        frequency=expected.labels,
        crowd=own.sum(axis=0),
        habit=own.sum(axis=(0, 1)),
        common_slope=slope.sum(keepdims=True),
        skill=sum_by(evidence.worker, by_skill, slots),
        slope=slope,
        leaning=own.sum(axis=1),
        own=own,
    )


def skill_scores(effects: Effects, expected: Expectation) -> Floats:
    """Return (S, truth, said) the derivative of each log confusion with respect to skill."""
    return effects.crowd - np.einsum("sya,ya->sy", expected.confusion, effects.crowd)[:, :, None]


def maximise(
    evidence: Evidence,
    start: Effects,
    at_start: Expectation,
    mean: Effects,
    precision: Effects,
    steps: int,
) -> tuple[Effects, Expectation]:
    """Climb by L-BFGS, whose line search never lets the objective fall, and return where it ends.

    Each parameter is measured in its own standard errors, since some rest on a million answers
    and some on one.
    """
    origin, centre, stiffness = start.vector(), mean.vector(), precision.vector()
    unit = (stiffness + curvature(evidence, start, at_start).vector()) ** -0.5
    latest = origin, at_start

    def at(vector: Floats) -> tuple[Effects, Expectation]:
        """The search begins and ends at points whose expectation is at hand."""
        nonlocal latest
        effects = start.with_vector(vector)
        if not np.array_equal(vector, latest[0]):
            latest = vector, expect(evidence, effects)
        return effects, latest[1]

    def loss(moved: Floats) -> tuple[float, Floats]:
        vector = origin + unit * moved
        (effects, expected), pull = at(vector), stiffness * (vector - centre)
        value = expected.log_likelihood - float(pull @ (vector - centre)) / 2
        return -value, unit * (pull - gradient(evidence, effects, expected).vector())

    options = {"maxiter": steps, "gtol": CONVERGED, "maxcor": 6}
    found = minimize(loss, np.zeros(len(origin)), jac=True, method="L-BFGS-B", options=options)
    return at(origin + unit * found.x)
