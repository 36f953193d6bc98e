"""A sweep: labelling just enough results that at most a given number of mistakes can be left.

It passes over the results from the surest to the least sure, and draws each at random. The chance
starts low, and steps up with every mistake that is caught. After the last step it is 1, so all the
remaining results are labelled.

Only mistakes move the steps. So, wherever the mistakes lie, the number that escape before the j-th
catch is at most a geometric variable with that step's chance, independent of the others. The steps
are set so that the sum of these exceeds the allowance with no more than the accepted risk. That is
exact, and rests on nothing but the draw: a bad ranking costs labels, never validity.

Each result gets its random number at the start. Chances only rise, so a result that is due stays
due, the labels can come in any order, and looking at them changes nothing.
"""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np
from scipy.signal import lfilter
from scipy.special import gammaincinv

from assignment.arrays import Arrays, Bools, Floats, Ints

#: The numbers of steps that a design tries, and the powers by which its first steps are longer.
STEPS = (1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 50, 70, 100, 140, 200)
POWERS = (0.0, 0.25, 0.5, 0.75, 1.0)
#: A design should be cheap whichever of these is true: each result's doubt is multiplied by the
#: first number, and the second times the share of mistakes allowed is added to it.
SCENARIOS = ((1 / 3, 0.0), (1.0, 0.0), (2.0, 0.2))
#: A normal variable's values at the middles of five equal slices of its probability.
_SLICES = np.array([-1.28, -0.52, 0.0, 0.52, 1.28])


@dataclass(frozen=True, eq=False)
class Sweep:
    """The design, which is fixed before any label is seen. Its m results are in order."""

    #: (m,) question numbers, surest first.
    questions: Ints
    #: (m,) the model's chance that each is a mistake, and each one's random number from 0 to 1.
    doubt: Floats
    ticket: Floats
    #: The chance of being drawn after 0, 1, 2, … catches. The last is 1.
    chances: Floats
    #: The most mistakes that escape, but for the risk.
    allowance: int

    @classmethod
    def draw(
        cls, questions: Ints, doubt: Floats, allowance: int, risk: float, rng: np.random.Generator
    ) -> Self:
        order = np.lexsort((rng.random(len(doubt)), doubt))
        chances = design(doubt[order], allowance, risk)
        return cls(questions[order], doubt[order], rng.random(len(order)), chances, allowance)

    def due(self, is_mistake: Bools) -> Bools:
        """Return (m,) which results are drawn, given (m,) those known to be mistakes."""
        catches: list[int] = []
        chances, places = self.chances.tolist(), np.flatnonzero(is_mistake)
        for place, ticket in zip(places.tolist(), self.ticket[places].tolist(), strict=True):
            if len(catches) == len(chances) - 1:
                break
            if ticket < chances[len(catches)]:
                catches.append(place)
        lengths = np.diff([-1, *catches, len(self.ticket) - 1])
        return self.ticket < self.chances[: len(lengths)].repeat(lengths)

    def to_arrays(self) -> Arrays:
        return {name: np.asarray(value) for name, value in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        questions, doubt, ticket = arrays["questions"], arrays["doubt"], arrays["ticket"]
        return cls(questions, doubt, ticket, arrays["chances"], int(arrays["allowance"]))


def design(doubt: Floats, allowance: int, risk: float) -> Floats:
    """Return the chances that keep the allowance with the fewest labels, if `doubt` is about right.

    `doubt` is sorted. A step is described by the mean number of mistakes that escape during it.
    """
    if allowance >= len(doubt):
        return np.array([0.0, 1.0])
    if not allowance:
        return np.ones(1)  # Leaving a few in a hundred unlabelled is not worth the risk.
    share = (allowance + 1) / len(doubt)
    curves = [np.minimum(times * doubt + more * share, 1).cumsum() for times, more in SCENARIOS]
    shapes = (_shape(steps, power) for steps, power in product(STEPS, POWERS))
    shape = min(shapes, key=lambda each: _cost(_roughly_scaled(each, allowance, risk), curves))
    low, high = 0.0, 2.0 * (allowance + 1)
    for _ in range(20):
        middle = (low + high) / 2
        is_safe = risk_of(1 / (1 + middle * shape), allowance) <= risk
        low, high = (middle, high) if is_safe else (low, middle)
    return np.append(1 / (1 + low * shape), 1.0)


def risk_of(chances: Floats, allowance: int) -> float:
    """Return the probability that more mistakes than that escape, if there is no end of them."""
    escaped = np.eye(1, allowance + 1)[0]
    for chance in chances:
        # This filter adds a geometric variable to the distribution.
        escaped = lfilter([chance], [1, chance - 1], escaped)
    return float(1 - escaped.sum())


def _shape(steps: int, power: float) -> Floats:
    step = np.arange(steps)
    shape = (1 - step / steps) / (step + 1.0) ** power
    return shape / shape.sum()


def _roughly_scaled(shape: Floats, allowance: int, risk: float) -> Floats:
    """Return the mean escapes of each step, taking their sum to have a gamma distribution."""
    total = allowance + 0.5
    for _ in range(4):
        spread = (shape**2).sum() + 1 / total
        total = (allowance + 0.5) / (spread * gammaincinv(1 / spread, 1 - risk))
    return total * shape


def _cost(escapes: Floats, curves: list[Floats]) -> float:
    """Return about how many are labelled. A curve counts the mistakes up to each result."""
    chances = np.append(1 / (1 + escapes), 1)
    mean, variance = (escapes + 1).cumsum(), (escapes * (escapes + 1)).cumsum()
    passed = mean[:, None] + np.sqrt(variance)[:, None] * _SLICES
    later = np.mean([len(curve) - np.searchsorted(curve, passed) for curve in curves], axis=(0, 2))
    return float(chances[0] * len(curves[0]) + np.diff(chances) @ later)
