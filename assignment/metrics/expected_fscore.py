"""QASCA's F-score*, the ratio of expectations that stands in for the expected F-score.

`target` is always (n,): each question's probability of being the target label.
"""

import numpy as np

from assignment.arrays import TOLERANCE, Bools, Floats

# Dinkelbach's iteration needs a handful of steps; the cap only guards against rounding.
MAX_STEPS = 100

# F-score*'s numerator and denominator over questions that a caller has left out.
Outside = tuple[float, float]


def reported(target: Floats, threshold: float) -> Bools:
    """Return which questions are reported as the target (Theorem 2), of those that can be it."""
    return target >= max(threshold - TOLERANCE, TOLERANCE)


def terms(target: Floats, chosen: Bools, f_alpha: float) -> tuple[float, float]:
    """Return F-score*'s numerator and denominator when `chosen` are reported as the target."""
    size = np.count_nonzero(chosen)
    return float(target @ chosen), float(f_alpha * size + (1 - f_alpha) * target.sum())


def fscore_star(target: Floats, chosen: Bools, f_alpha: float, outside: Outside = (0, 0)) -> float:
    numerator, denominator = terms(target, chosen, f_alpha)
    return (numerator + outside[0]) / max(denominator + outside[1], TOLERANCE)


def best_fscore(target: Floats, f_alpha: float, outside: Outside = (0, 0)) -> float:
    """Return λ*, the highest F-score* of any results (Algorithm 1). The cut is λ* × f_alpha."""
    best = 0.0
    for _ in range(MAX_STEPS):
        previous = best
        best = fscore_star(target, reported(target, best * f_alpha), f_alpha, outside)
        if abs(best - previous) < TOLERANCE:
            break
    return best
