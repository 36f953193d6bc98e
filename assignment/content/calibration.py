"""From scores to probabilities that best predict answers which the scores have not seen.

    prior(y) = (1 − doubt) softmax(Σ_f weight_f score_f(y) + bias(y)) + doubt / labels

Weights, biases and doubt maximise Σ_i log Σ_y prior_i(y) P(question i's answers | y), under normal
priors. A weight is an inverse temperature, so scores that say nothing get none.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from assignment import constants
from assignment.arrays import Floats, row_sums, softmax


@dataclass(frozen=True, eq=False)
class Calibration:
    weights: Floats  # (f,)
    bias: Floats  # (c,)
    doubt: float
    evidence: float  # the objective at its highest, in nats

    @classmethod
    def fit(
        cls, scores: Floats, expected: Floats, likelihood: Floats, share: Floats, offset: Floats
    ) -> Self:
        """Fit it to scores (f, m, c), the weights `expected` (f,) of them, and each example's
        likelihood (m, c) and `share` (m,) of a vote.

        `offset` (m, c) is the log-likelihood of the models' predictions. They are counted
        elsewhere, so the scores earn weight only for what they add to them.
        """
        f, _, c = scores.shape
        sizes, total = [f, c, 1], max(len(share), 1)
        precision = (
            np.repeat(
                [constants.WEIGHT_SPREAD, constants.BIAS_SPREAD, constants.DOUBT_SPREAD], sizes
            )
            ** -2.0
        )
        start = np.concatenate([expected, np.zeros(c), [logit(constants.LEAST_DOUBT)]])
        if_doubted = row_sums(softmax(offset) * likelihood)

        def loss(parameters: Floats) -> tuple[float, Floats]:
            weights, bias, doubt = parameters[:f], parameters[f:-1], expit(parameters[-1])
            chance = softmax(np.tensordot(weights, scores, 1) + bias + offset)
            joint = chance * likelihood
            if_trusted = row_sums(joint)
            foreseen = (1 - doubt) * if_trusted + doubt * if_doubted
            slope = (1 - doubt) * share / foreseen
            pull = (joint - chance * if_trusted[:, None]) * slope[:, None]
            by_doubt = doubt * slope @ (if_doubted - if_trusted)
            gradient = np.concatenate([np.tensordot(scores, pull, 2), pull.sum(axis=0), [by_doubt]])
            moved = parameters - start
            value = share @ np.log(foreseen) - precision @ moved**2 / 2
            return -value / total, (precision * moved - gradient) / total

        bounds = [(0, None)] * f + [(None, None)] * c + [(start[-1], None)]
        best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6)
        return cls(best.x[:f], best.x[f:-1], float(expit(best.x[-1])), -best.fun * total)

    def probabilities(self, scores: Floats) -> Floats:
        """Return (m, c) probabilities from scores (f, m, c)."""
        return doubted(self.logits(scores), self.doubt)

    def logits(self, scores: Floats) -> Floats:
        return np.tensordot(self.weights, scores, 1) + self.bias


def doubted(logits: Floats, doubt: float) -> Floats:
    """Return (m, c) probabilities, of which the share `doubt` is spread evenly."""
    return (1 - doubt) * softmax(logits) + doubt / logits.shape[1]
