"""Ranking systems from preferences between their outputs (Bradley and Terry, 1952)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, ndtri

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, sum_by

#: What the first system earns for each of `preference.OUTCOMES`: a tie is half a win.
WINS = np.array([1.0, 0.0, 0.5])
# A weak normal prior keeps the score finite for a system that always wins, or always loses.
PRIOR_VARIANCE = 3.0**2
LEVEL = 0.95


#: Of more systems, those in the most questions are ranked.
MOST_SYSTEMS = 500


@dataclass(frozen=True)
class Entry:
    """A difference of scores is the log odds of a win. `low` to `high` is the 95% interval."""

    system: Any
    score: float
    low: float
    high: float
    comparisons: int


class Leaderboard(NamedTuple):
    """Each (systems,). A difference of scores is the log odds of a win, and their mean is 0."""

    score: Floats
    low: Floats
    high: Floats
    comparisons: Ints


def ranking(pairs: Sequence[Sequence[Any]], answers: Answers) -> list[Entry]:
    """Rank the systems, best first. `pairs` names each question's two, and "" is none.

    A known value is its question's one answer, and models count only where no person has answered.
    """
    is_outranked = answers.machine[answers.worker] & (answers.count > 0)[answers.question]
    votes = answers.take(~answers.is_known[answers.question] & ~is_outranked)
    question = np.concatenate([votes.question, np.flatnonzero(answers.is_known)])
    outcome = np.concatenate([votes.given[:, 0], answers.known_values[:, 0]])

    seen = Counter(name for pair in pairs for name in pair if name != "")
    number = {name: at for at, (name, _) in enumerate(seen.most_common(MOST_SYSTEMS))}
    sides = np.array([number.get(name, -1) for pair in pairs for name in pair], int).reshape(-1, 2)
    is_ranked, (first, second) = sides.min(axis=1)[question] >= 0, sides.clip(min=0).T
    board = leaderboard(first, second, question[is_ranked], outcome[is_ranked], len(number) or 1)
    entries = map(Entry, number, *(column.tolist() for column in board))
    return sorted((entry for entry in entries if entry.comparisons), key=lambda entry: -entry.score)


def leaderboard(first: Ints, second: Ints, question: Ints, outcome: Ints, size: int) -> Leaderboard:
    """Score the systems. `first` and `second` (n,) are each question's, below `size`. `question`
    and `outcome` (m,) are the answers.

    Answers to one question judge the same two outputs, so the 95% intervals take the question as
    the unit: they use the sandwich variance where that is wider than the model's own.
    """
    n = len(first)
    count = np.bincount(question, minlength=n) * (first != second)
    wins = sum_by(question, WINS[outcome], n) * (first != second)
    cells = np.tile(np.arange(n), 2), np.concatenate([first, second])
    design = sparse.csr_array((np.repeat([1.0, -1.0], n), cells), shape=(n, size))

    def weighted_square(weight: Floats) -> Floats:
        return (design.T @ (design * weight[:, None])).toarray()

    score, ridge = np.zeros(size), np.eye(size) / PRIOR_VARIANCE
    for _ in range(100):
        chance = expit(design @ score)
        curvature = weighted_square(count * chance * (1 - chance)) + ridge
        step = np.linalg.solve(curvature, design.T @ (wins - count * chance) - ridge @ score)
        score += step.clip(-1, 1)
        if np.abs(step).max(initial=0) < 1e-8:
            break

    centred = np.eye(size) - 1 / max(size, 1)
    inverse = centred @ np.linalg.inv(curvature)
    sandwich = inverse @ weighted_square((wins - count * chance) ** 2) @ inverse.T
    variance = np.maximum(np.diag(inverse @ centred), np.diag(sandwich))
    reach = ndtri((1 + LEVEL) / 2) * np.sqrt(variance)
    comparisons = (abs(design).T @ count).astype(int)
    return Leaderboard(score, score - reach, score + reach, comparisons)
