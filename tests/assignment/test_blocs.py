"""Gold against workers who collude or copy."""

import numpy as np
import pytest

from assignment import POLICIES, Task, Tree, fit
from assignment.inference.blocs import ALONE, find_blocs
from tests.assignment.crowds import listed

N, GOLD = 400, 40


def noisy(source, accuracy, n_labels, rng):
    other = (source + rng.integers(1, n_labels, len(source))) % n_labels
    return np.where(rng.random(len(source)) < accuracy, source, other)


def answered(columns, truth, gold=GOLD):
    rows = [(q, worker, column[q]) for q in range(N) for worker, column in enumerate(columns)]
    return listed(rows, known=np.where(np.arange(N) < gold, truth, -1))


@pytest.mark.parametrize("n_labels", [2, 4])
@pytest.mark.parametrize(
    ("source", "faithful"),
    [(0.0, 1.0), (0.25, 1.0), (0.5, 1.0), (0.5, 0.9)],
    ids=["always wrong", "mostly wrong", "copying", "copying loosely"],
)
@pytest.mark.usefixtures("no_shared_errors")
def test_gold_beats_a_majority_that_errs_together(n_labels, source, faithful):
    rng, task = np.random.default_rng(0), Task(Tree.flat(n_labels))
    truth = rng.integers(n_labels, size=N)
    copied = noisy(truth, source, n_labels, rng)
    columns = [noisy(copied, faithful, n_labels, rng) for _ in range(5)]
    columns += [noisy(truth, 0.92, n_labels, rng) for _ in range(2)]
    assert np.mean(fit(task, answered(columns, truth, gold=0)).beliefs.result == truth) < 0.6

    answers = answered(columns, truth)
    fitted = fit(task, answers)
    assert np.mean((fitted.beliefs.result == truth)[GOLD:]) > 0.88
    assert fitted.worker_accuracy == pytest.approx(np.mean(columns == truth, axis=1), abs=0.05)
    assert set(POLICIES["auto"].declined(fitted, answers)) <= set(range(5))


@pytest.mark.parametrize("gold", [1, 5, GOLD])
def test_gold_that_is_hard_or_mislabelled_joins_no_careful_workers(gold):
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=N)
    columns = [noisy(truth, 0.97, 2, rng) for _ in range(8)]
    claimed = np.where(np.arange(N) % 2, truth, 1 - truth)
    assert (find_blocs(Tree.flat(2), answered(columns, claimed, gold)) == ALONE).all()


def test_poor_workers_who_err_independently_are_not_joined():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=N)
    columns = [noisy(truth, accuracy, 2, rng) for accuracy in [0.65] * 6 + [0.95] * 2]
    assert (find_blocs(Tree.flat(2), answered(columns, truth)) == ALONE).all()
