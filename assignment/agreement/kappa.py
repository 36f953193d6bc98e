"""Cohen's kappa for pairs of workers, over the questions that both have answered.

It is weighted by the squared distance, which makes it the plain kappa for nominal labels, and the
quadratic one for numbers.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from assignment.agreement.alpha import NEGLIGIBLE
from assignment.agreement.levels import Points, nominal
from assignment.answers import Answers
from assignment.arrays import Ints

# Pairs grow with the square of the crowd, so only the busiest workers are paired.
MOST_WORKERS, MOST_PAIRS = 200, 1000


class Pair(NamedTuple):
    first: int
    second: int
    questions: int
    #: None where both always gave the same one value.
    kappa: float | None


def pairs(answers: Answers, points: Points) -> list[Pair]:
    """Return the pairs of workers with the most questions in common. A pair needs two."""
    if not len(answers):
        return []
    # One more than each answer's row, since a sparse array keeps no zero.
    cells = np.arange(1, len(answers) + 1), (answers.worker, answers.question)
    rows = sparse.csr_array(cells, shape=(answers.n_workers, answers.n_questions))
    first, second = _closest(rows)
    ours, theirs = rows[first], rows[second]
    ours, theirs = ours * theirs.sign(), theirs * ours.sign()
    ours.sort_indices()
    theirs.sort_indices()

    n = np.diff(ours.indptr)
    by_pair = nominal(np.arange(len(n)).repeat(n), len(n)).T.tocsr()
    x, y = points[ours.data - 1], points[theirs.data - 1]
    squares = by_pair @ (x.power(2) + y.power(2)).sum(axis=1)
    observed = by_pair @ (x - y).power(2).sum(axis=1)
    by_chance = squares - 2 * ((by_pair @ x) * (by_pair @ y)).sum(axis=1) / n
    kappas = [
        float(1 - seen / expected) if expected > NEGLIGIBLE * scale else None
        for seen, expected, scale in zip(observed, by_chance, squares, strict=True)
    ]
    return list(map(Pair, first.tolist(), second.tolist(), n.tolist(), kappas))


def _closest(rows: sparse.csr_array) -> tuple[Ints, Ints]:
    busiest = np.sort(np.argsort(-np.diff(rows.indptr), kind="stable")[:MOST_WORKERS])
    answered = rows[busiest].sign()
    shared = np.triu((answered @ answered.T).toarray(), 1)
    first, second = np.nonzero(shared > 1)
    kept = np.argsort(-shared[first, second], kind="stable")[:MOST_PAIRS]
    return busiest[first[kept]], busiest[second[kept]]
