"""How far workers go wrong together, which a posterior that multiplies their answers ignores.

A question that misleads everyone looks like an easy one, so these cannot be counted. But they are
the far end of the questions that mislead many, and those show: their answers are right or wrong
together more often than the workers' own accuracies explain. Answers are marked against each
plausible truth, by its probability, so a crowd that follows the model shows no correlation.
"""

from typing import NamedTuple, Self

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.field_task import FieldTask

# Of more answers than this, a sample of the questions is marked.
MOST_MARKED = 25_000
# A truth that is less likely than this is not tried.
LEAST_CHANCE = 0.01
# Each wrong value is compared with at most this many others that were given to its question.
MOST_COMPARED = 32


class SharedErrors(NamedTuple):
    """What a crowd's answers show of its errors."""

    seen: float  # the correlation between the marks of two answers to one question
    pairs: float  # how many pairs of answers showed it
    further: float  # how many other answers the question of such a pair has, on average
    variance: float  # of one answer's mark, given its worker and the truth
    alike: float  # the chance that two wrong answers to one question agree

    @classmethod
    def of(cls, field: FieldTask, people: Answers, posterior: Beliefs) -> Self:
        """Measure how far workers err together.

        Known values are left out, as they are no random sample.
        """
        rows = np.random.default_rng(0).permutation(people.n_questions)
        rows = rows[((people.count > 0) & ~people.is_known)[rows]]
        rows = rows[: np.searchsorted(people.count[rows].cumsum(), MOST_MARKED) + 1]
        if not len(rows):
            return cls(0.0, 0.0, 0.0, constants.USUAL_VARIANCE, 0.5)

        # A case is a question with one of its plausible truths, and has the question's answers.
        truths, chances = field.plausible(posterior.select(rows))
        row, place = np.nonzero(chances >= np.minimum(LEAST_CHANCE, chances.max(axis=1)[:, None]))
        truth, chance = truths[row, place], chances[row, place]
        chance = chance / np.bincount(row, chance)[row]
        cases = people.replace(prior=None, distribution=None).select(rows[row])
        case, weight = cases.question, chance[cases.question]

        mark = field.concord(cases.given, truth[case])
        label = field.audited_results(truth, np.ones(len(truth), bool))
        surprise = mark - _usual_mark(mark, weight, cases.worker, label[case])
        squares = float(weight @ surprise**2)
        products = float(chance @ np.bincount(case, surprise) ** 2) - squares
        count = people.count[rows]
        pairs = count * (count - 1)
        return cls(
            seen=products / max(pairs.sum() * squares / count.sum(), 1e-9),
            pairs=pairs.sum() / 2,
            further=float(pairs @ (count - 2)) / max(pairs.sum(), 1),
            variance=(squares + constants.USUAL_VARIANCE) / (count.sum() + 1),
            alike=_alike(field, cases.take(mark < 1), chance),
        )

    @property
    def correlation(self) -> float:
        """The correlation that is believed: the usual one, until the answers can show another.

        A question's first two answers can show none, since they also have to tell its truth.
        """
        weight = self.further / (self.further + 2) * self.pairs / (self.pairs + constants.PAIRS)
        believed = (1 - weight) * constants.USUAL_CORRELATION + weight * max(self.seen, 0)
        return min(believed, constants.HIGHEST_CORRELATION)


def _usual_mark(mark: Floats, weight: Floats, worker: Ints, truth: Ints) -> Floats:
    """Return each answer's worker's mean mark on that truth, drawn towards their overall one."""

    def pooled(group: Ints, start: Floats | float) -> Floats:
        earned = np.bincount(group, weight * mark)[group]
        return (earned + 2 * start) / (np.bincount(group, weight)[group] + 2)

    pair = worker * (truth.max() + 1) + truth
    if pair.max() > len(pair):
        _, pair = np.unique(pair, return_inverse=True)
    return pooled(pair, pooled(worker, float(weight @ mark / weight.sum())))


def _alike(field: FieldTask, wrong: Answers, chance: Floats) -> float:
    """Return how well two wrong answers to one case agree. `chance` (cases,) weighs each case."""
    size = wrong.label.max(initial=0) + 1
    keys, times = np.unique(wrong.question * size + wrong.label, return_counts=True)
    case, label = np.divmod(keys, size)
    later = np.searchsorted(case, case, side="right") - np.arange(len(case)) - 1
    one, gap = np.nonzero(np.arange(min(later.max(initial=0), MOST_COMPARED)) < later[:, None])
    other = one + gap + 1

    same = chance[case] @ (times * (times - 1) / 2)
    different = chance[case[one]] * times[one] * times[other]
    agreed = different @ field.concord(wrong.values(label[one]), wrong.values(label[other]))
    return float((same + agreed + 1) / (same + different.sum() + 2))
