"""Empirical Bayes: how far workers differ, and how well each one's skill is known.

The posterior of a worker's effects is taken to be normal about its peak (Laplace's approximation).
"""

import numpy as np

from assignment import constants
from assignment.arrays import Bools, Floats, sum_by
from assignment.inference.auto_flat.effects import Effects, Spreads
from assignment.inference.auto_flat.evidence import Evidence
from assignment.inference.auto_flat.objective import Expectation, skill_scores


def observed_information(evidence: Evidence, effects: Effects, expected: Expectation) -> Floats:
    """Return (S,) the information on each source's skill, less what unknown truths lose of it.

    The loss is the variance of each answer's score over its question's posterior (Louis, 1982).
    It leaves nothing of an answer that cannot be compared.
    """
    size, scores = len(effects.habit), skill_scores(effects, expected)
    question, column = evidence.given.coords
    by_truth = scores.swapaxes(0, 1).reshape(size, -1)
    mean = sum(expected.truth[:, y][question] * by_truth[y][column] for y in range(size))
    lost = np.einsum("sya,sya->s", expected.counts, scores**2)
    lost -= sum_by(column // size, evidence.given.data * mean**2, len(scores))
    return np.maximum(np.einsum("sya,sya->s", expected.fitted, scores**2) - lost, 0)


def updated(
    evidence: Evidence,
    effects: Effects,
    mean: Effects,
    expected: Expectation,
    observed: Floats,
    spreads: Spreads,
    people: Bools,
) -> Spreads:
    """Make MacKay's update: a variance is the squared effects over how many are determined.

    An effect with information h and prior variance v is determined to the share h v / (1 + h v).
    `observed` is the `observed_information`. Only the workers marked in `people` (W,) count
    towards how far workers differ.
    """
    size, slots = len(effects.habit), len(effects.skill)
    cells = _cell_information(evidence, effects, expected, observed)
    # What a cell says of the other effects passes through the noise of its own confusion.
    cells /= 1 + cells * spreads.own**2
    # A row's logits are free up to a constant, which takes its share of the information.
    part = cells / cells.sum(axis=2, keepdims=True)
    free = cells * (1 - part)
    pattern = effects.crowd - np.einsum("jya,ya->jy", part, effects.crowd)[:, :, None]

    def determined(information: Floats, spread: float) -> Floats:
        return information / (information + spread**-2)

    on_skill, on_leaning = cells * pattern**2, free.sum(axis=1)
    skill = determined(on_skill.sum(axis=(1, 2)), spreads.skill)
    # One of each L leanings, and of each row of the crowd's matrix, follows from the others.
    rank = (size - 1) / size
    leaning = rank * determined(on_leaning / rank, spreads.leaning)
    crowd = rank * determined(free.sum(axis=0) / rank, spreads.crowd)
    slope = determined(
        sum_by(evidence.worker, observed * evidence.relative_confidence**2, slots), spreads.slope
    )
    # Own confusions are left with what skill and leaning have not taken from each cell.
    taken = on_skill * (skill / (on_skill.sum(axis=(1, 2)) + 1e-300))[:, None, None]
    taken += free * (leaning / on_leaning)[:, None]
    own = (free - cells * taken).clip(0) * spreads.own**2

    shares = crowd, skill[people], slope, leaning[people], own[people]
    deviations = (
        effects.crowd - mean.crowd,
        (effects.skill - mean.skill)[people],
        effects.slope,
        effects.leaning[people],
        effects.own[people],
    )
    return Spreads(*map(_spread, deviations, shares, Spreads.at_first()))


def _cell_information(
    evidence: Evidence, effects: Effects, expected: Expectation, observed: Floats
) -> Floats:
    """Return (W, truth, said) fitted counts, cut in the same ratio as the information on skill."""
    size = len(effects.habit)
    complete = np.einsum("sya,sya->s", expected.fitted, skill_scores(effects, expected) ** 2)
    kept = np.minimum(observed / (complete + 1e-9), 1)
    cells = evidence.of_worker @ (expected.fitted.reshape(-1, size**2) * kept[:, None])
    return np.reshape(cells, (-1, size, size)) + 1e-12


def _spread(deviations: Floats, determined: Floats, at_first: float) -> float:
    weight = constants.SPREAD_WEIGHT
    squares = np.vdot(deviations, deviations) + weight * at_first**2
    return float(np.sqrt(squares / (determined.sum() + weight)))
