"""Content's prior is made no surer than second opinions and known labels bear out."""

import numpy as np
import pytest

from assignment import Prior, Tree, constants
from assignment.content.checking import checked_prior
from tests.assignment.crowds import listed

N, DISPUTED = 100, 40


@pytest.mark.parametrize(
    ("witness", "says", "lost"),
    [(None, None, None), ("person", 0, 0), ("person", 1, 40), ("known", 1, 40), ("model", 1, None)],
)
def test_a_second_opinion_decides_whether_content_or_the_first_person_was_wrong(
    witness, says, lost
):
    """Content gives label 0 a chance of 0.99 everywhere, and 40 first answers in 100 say 1."""
    rows = [(question, 0, int(question < DISPUTED)) for question in range(N)]
    known, machine = np.full(N, -1), [False]
    if witness == "known":
        known[:DISPUTED] = says
    elif witness:
        rows += [(question, 1, says) for question in range(DISPUTED)]
        machine = [False, witness == "model"]
    prior = Prior.of(np.tile([0.99, 0.01], (N, 1)))
    checked = checked_prior(Tree.flat(2), listed(rows, known=known, machine=machine, prior=prior))

    def rate(hits, tries):
        return (hits + constants.NEIGHBOUR_WEIGHT / 2) / (tries + constants.NEIGHBOUR_WEIGHT)

    error = rate(DISPUTED, N) * (0.5 if lost is None else rate(lost, DISPUTED))
    np.testing.assert_allclose(checked.probability, np.tile([1 - error, error], (N, 1)), rtol=1e-4)
