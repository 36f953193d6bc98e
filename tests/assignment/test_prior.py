"""A prior for each question: Bayes' rule holds, and the prior stays with its question."""

import numpy as np
import pytest

from assignment import Answers, Board, InputError, Prior, Task, Tree, fit

METHODS = ["auto", "one-coin", "dawid-skene", "glad", "minimax-entropy", "profull"]
TASK = Task(Tree.flat(3))
N = 60


def crowd():
    """Three answers to each question but the last."""
    rng = np.random.default_rng(0)
    question, worker = np.divmod(np.arange(3 * (N - 1)), 3)
    label = np.where(rng.random(len(worker)) < 0.6, question % 3, rng.integers(3, size=len(worker)))
    return Answers(question, worker, label, n_questions=N, n_workers=3)


def matrix():
    return np.random.default_rng(1).dirichlet(np.ones(3), N)


def dense(beliefs):
    return np.take_along_axis(beliefs.probability, beliefs.label.argsort(axis=1), axis=1)


@pytest.mark.parametrize("method", METHODS)
def test_the_prior_replaces_the_frequencies_in_bayes_rule(method):
    answers = crowd()
    fitted = fit(TASK, answers, method)
    without = dense(fitted.posterior)
    expected = without / without[-1] * matrix()
    expected /= expected.sum(axis=1, keepdims=True)
    found = dense(fitted.posterior_of(answers.replace(prior=Prior.of(matrix()))))
    # Minimax entropy also refits each question's own confusions.
    assert found == pytest.approx(expected, abs=0.02 if method == "minimax-entropy" else 1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_a_row_of_zeros_says_nothing(method):
    plain, blank = (fit(TASK, crowd(), method, prior) for prior in (None, np.zeros((N, 3))))
    assert dense(blank.beliefs) == pytest.approx(dense(plain.beliefs), abs=1e-6)


@pytest.mark.parametrize("method", ["one-coin", "glad", "profull"])
def test_a_long_list_needs_only_the_labels_that_the_prior_names(method):
    answers = Answers([0], [0], [7], n_questions=2, n_workers=1)
    prior = Prior(np.array([[7], [19_999]]), np.array([[0.5], [0.8]]))
    beliefs = fit(Task(Tree.flat(20_000)), answers, method, prior).beliefs
    assert beliefs.result.tolist() == [7, 19_999]
    assert beliefs.confidence[1] == pytest.approx(0.8, abs=1e-4)


def test_a_stored_board_rescores_a_question_with_its_own_prior():
    answers = crowd()
    fitted = fit(TASK, answers, prior=matrix())
    board = Board.prepare(
        fitted, answers, "auto", open=np.arange(N) % 2 == 1, count=answers.count, r_min=1
    )
    board = Board.from_arrays(TASK, board.to_arrays())
    board.add([N - 1], [0], [2], [1.0])
    alone = Answers([0], [0], [2], n_questions=1, n_workers=3, prior=Prior.of(matrix()[-1:]))
    assert dense(board.beliefs)[-1] == pytest.approx(dense(fitted.posterior_of(alone))[0])


@pytest.mark.parametrize(
    "prior", [np.ones(3), np.ones((N, 3)), np.zeros((2, 3)), np.zeros((N, 4)), [[np.nan] * 3] * N]
)
def test_a_malformed_prior_is_refused(prior):
    with pytest.raises(InputError, match="prior"):
        fit(TASK, crowd(), prior=prior)
