"""What must hold for every policy, as the site uses it."""

import numpy as np
import pytest

from assignment import METHODS, POLICIES, Board, InputError, Task, Tree, check, fit
from assignment.metrics.expected_fscore import best_fscore
from tests.assignment.crowds import PETS, listed, simulated

TWO = Task(Tree.flat(2))
every_policy = pytest.mark.parametrize("policy", POLICIES)


def board_of(task, answers, policy, method="auto", r_min=0, **options):
    fitted, everything = fit(task, answers, method), np.ones(answers.n_questions, bool)
    return Board.prepare(
        fitted, answers, policy, open=everything, count=answers.count, r_min=r_min, **options
    )


def choose(board, k, worker=99, seed=0, **options):
    defaults = {
        "allowed": ~board.answered_by(worker),
        "held": np.zeros_like(board.count),
        "r_min": 0,
        "spare": k,
    }
    return board.choose(worker, k, rng=np.random.default_rng(seed), **defaults | options).tolist()


@every_policy
@pytest.mark.parametrize("task", [TWO, Task(PETS), Task(PETS, "fscore", target=1)])
def test_a_new_project_hands_out_work_under_every_method(policy, task):
    for method in METHODS:
        assert len(set(choose(board_of(task, listed([], 6), policy, method), 4))) == 4


@every_policy
def test_only_allowed_questions_are_offered_and_a_short_hit_is_fine(policy):
    board = board_of(TWO, simulated(TWO.tree)[0], policy)
    assert sorted(choose(board, 10, allowed=np.arange(40) < 3)) == [0, 1, 2]
    assert choose(board, 10, allowed=np.zeros(40, bool)) == []
    assert len(set(choose(board, 4, reserves=6))) == 10


@every_policy
@pytest.mark.parametrize(("spare", "size"), [(-3, 2), (0, 2), (1, 3), (3, 4)])
def test_money_needed_for_r_min_is_not_spent_beyond_it(policy, spare, size):
    doubtful = [(question, worker, worker) for question in range(5) for worker in range(2)]
    board = board_of(TWO, listed([*doubtful, (5, 0, 0), (6, 0, 0), (7, 0, 0)]), policy)
    hit = choose(board, 4, r_min=2, spare=spare, held=(np.arange(8) == 7).astype(int))
    assert len(hit) == size
    assert len(set(hit) - {5, 6}) <= max(spare, 0)


@every_policy
def test_workers_who_arrive_together_are_spread_out(policy):
    board = board_of(TWO, simulated(TWO.tree, per_question=2)[0], policy)
    held = np.zeros(40, int)
    for worker in range(20):
        held[choose(board, 1, worker=50 + worker, seed=worker, held=held)] += 1
    assert held.max() <= 5


@pytest.mark.parametrize("policy", ["cdas", "askit", "maxmargin", "exploss", "qasca"])
def test_adaptive_policies_ask_the_doubtful_question(policy):
    settled = [(question, worker, question % 2) for question in range(6) for worker in range(4)]
    answers = listed([*settled, *((6, worker, worker % 2) for worker in range(4))])
    assert choose(board_of(TWO, answers, policy, "one-coin"), 1) == [6]


def test_maxmargin_is_the_expected_rise_of_the_top_probability():
    task = Task(Tree.flat(4))
    board = board_of(task, simulated(task.tree, per_question=2)[0], "maxmargin", "one-coin")
    accuracy, now = board.fit.model.accuracy.mean(), board.beliefs.probability
    confusion = np.where(np.eye(4), accuracy, (1 - accuracy) / 3)
    expected = (now[:, :, None] * confusion).max(axis=1).sum(axis=1) - now.max(axis=1)
    assert board.priority == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("task", [Task(Tree.flat(3), "fscore", target=0), Task(PETS)])
def test_adding_answers_equals_rescoring_with_the_frozen_model(method, task):
    answers, _ = simulated(task.tree, n_questions=10)
    early, late = answers.take(answers.worker < 4), answers.take(answers.worker >= 4)
    board = board_of(task, early.replace(machine=np.zeros(4, bool)), "exploss", method)
    for part in (late.take(slice(5)), late.take(slice(5, None))):
        board = Board.from_arrays(task, board.to_arrays())
        board.add(part.question, part.worker, part.label, part.confidence)
    expected = board.fit.posterior_of(answers)
    assert board.count.tolist() == answers.count.tolist()
    assert board.beliefs.confidence == pytest.approx(expected.confidence, abs=1e-5)
    assert board.priority == pytest.approx(1 - expected.probability.max(axis=1), abs=1e-5)
    assert board.answered_by(5).sum() == (answers.worker == 5).sum()


def test_machines_and_questions_off_the_board_are_not_counted():
    answers = listed([(0, 0, 0), (1, 1, 0)], n_questions=3, machine=[False, True])
    fitted, first_two = fit(TWO, answers, "mv"), np.arange(3) < 2
    board = Board.prepare(fitted, answers, "askit", open=first_two, count=answers.count, r_min=0)
    board.add([0, 1, 2], [1, 0, 0], [1, 1, 1], [1, 1, 1])
    assert board.count.tolist() == [1, 1]


def test_a_shortlist_keeps_the_doubtful_and_shares_places_with_those_under_r_min():
    doubtful = [(question, worker, worker) for question in range(10) for worker in range(2)]
    single = [(question, 2, 0) for question in range(10, 20)]
    board = board_of(TWO, listed(doubtful + single), "exploss", "mv", r_min=2, size=6)
    assert (board.questions < 10).tolist() == [True] * 3 + [False] * 3


def test_a_shortlist_remembers_what_fscore_needs_of_the_rest():
    task = Task(TWO.tree, "fscore", target=1)
    board = board_of(task, simulated(task.tree)[0], "qasca", "one-coin", size=5)
    assert best_fscore(board.target, 0.5, board.outside) * 0.5 == pytest.approx(board.fit.threshold)


@pytest.mark.parametrize(
    ("task", "policy", "method", "message"),
    [
        (TWO, "best", "auto", "no policy 'best'. Choose from: auto, qasca, qf"),
        (TWO, "auto", "ds", "no method 'ds'. Choose from: auto, mv, mww"),
        (Task(PETS, "coherence"), "qasca", "auto", "not for coherence. Choose from: auto, qf"),
    ],
)
def test_an_unknown_name_or_unfit_pairing_lists_the_choices(task, policy, method, message):
    with pytest.raises(InputError, match=message):
        check(task, policy, method)
