"""Corrections of a confidence by what was seen: an audit's labels, and people's view of content."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, log_odds
from assignment.beliefs import Beliefs
from assignment.content.disputes import Agreement, first_and_witness

# Content is checked on at most this many questions.
MOST_CHECKED = 5_000


def platt(
    claimed: Floats, is_right: Bools | Floats, spreads: tuple[float, float]
) -> tuple[float, float]:
    """Return the slope and shift of the log odds that best foretell which results are right.

    The slope's log and the shift have normal priors about 0 with these `spreads`, so results keep
    their order, and a small sample moves them little. It holds for any sample that was drawn by
    the claims alone. `is_right` may be a chance.
    """
    odds = log_odds(claimed, constants.AUDIT_CERTAINTY)
    weights, precision = np.zeros(2), np.array(spreads) ** -2.0
    # Fisher scoring. Steps are short, since a badly wrong model starts far from the optimum.
    for _ in range(100):
        design = np.array([np.exp(weights[0]) * odds, np.ones(len(odds))])
        chance = expit(design[0] + weights[1])
        gradient = design @ (is_right - chance) - precision * weights
        curvature = (design * chance * (1 - chance)) @ design.T + np.diag(precision)
        step = np.linalg.solve(curvature, gradient)
        weights += 0.5 * step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < 1e-4:
            break
    return float(np.exp(weights[0])), float(weights[1])


def content_shift(
    agreement: Agreement, infer: Callable[[Answers], Beliefs], answers: Answers
) -> float:
    """Return how far content's log odds must fall to be no surer than people bear out.

    Where the first person to answer disagrees with content, one of the two is wrong. A second
    person or a known value shows which. The other disputes are taken to end as those did, and
    evenly until there are any.
    """
    assert answers.prior is not None
    rows = np.flatnonzero((answers.count > 0) & answers.prior.probability.any(axis=1))
    if not len(rows):
        return 0.0
    rows = np.random.default_rng(0).permutation(rows)[:MOST_CHECKED]
    first, witness = first_and_witness(answers.select(rows))
    alone = infer(first.take(slice(0)))
    is_right = (agreement(alone.result, first.given) >= 1).astype(float)

    disputes = np.flatnonzero(is_right == 0)
    heard = disputes[witness[disputes] >= 0]
    testimony = first.values(witness[heard])
    margin = agreement(alone.result[heard], testimony) - agreement(first.given[heard], testimony)
    is_right[disputes] = ((margin > 0).sum() + 1) / ((margin != 0).sum() + 2)
    is_right[heard[margin != 0]] = margin[margin != 0] > 0
    return min(platt(alone.confidence, is_right, (1e-6, constants.SHIFT_SPREAD))[1], 0)
