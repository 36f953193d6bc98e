"""The worked examples of QASCA's slides, and its two assignment algorithms against brute force."""

from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pytest

from assignment import Beliefs, Board, Fit, Task, Tree, score
from assignment.arrays import largest
from assignment.confidence.calibration import Calibration
from assignment.inference.one_coin import OneCoin
from assignment.kinds.choice.task import ChoiceTask
from assignment.metrics.decisions import by_threshold, likeliest_label
from assignment.metrics.expected_fscore import best_fscore, fscore_star
from assignment.policies.qasca import accuracy_benefit, fscore_benefit, imagine_answer
from tests.assignment.crowds import listed

TWO = Task(Tree.flat(2))
CURRENT = np.array([0.8, 0.6, 0.25, 0.5, 0.9, 0.3])
OFFERED = np.array([0, 1, 3, 5])
IMAGINED = np.array([0.923, 0.818, 0.75, 0.125])


def matrix(first_column):
    first_column = np.asarray(first_column)
    return np.column_stack([first_column, 1 - first_column])


def beliefs(first_column):
    label = np.tile([0, 1], (len(first_column), 1))
    return Beliefs(label, matrix(first_column), *likeliest_label(label, matrix(first_column)))


def expectation(first_column, metric):
    rows = matrix(first_column)
    return sum(
        rows[np.arange(len(rows)), truth].prod() * (metric(np.array(truth)) or 0)
        for truth in product([0, 1], repeat=len(rows))
    )


def test_expected_accuracy_is_the_mean_confidence():
    rows = beliefs([0.8, 0.4])
    assert rows.result.tolist() == [0, 1]
    assert rows.confidence.mean() == pytest.approx(0.70)
    assert expectation([0.8, 0.4], lambda truth: score(TWO, [0, 1], truth)) == pytest.approx(0.70)


def test_starred_metrics_of_the_first_label_everywhere():
    accuracy = expectation(CURRENT, lambda truth: score(TWO, [0] * 6, truth))
    assert accuracy == pytest.approx(0.5583, abs=1e-4)
    assert fscore_star(CURRENT, np.ones(6, bool), 0.5) == pytest.approx(0.7166, abs=1e-4)


@pytest.mark.parametrize(("result", "expected"), [([1, 0], 0.4858), ([0, 0], 0.5358)])
def test_exact_expected_fscore(result, expected):
    value = expectation(
        [0.35, 0.55], lambda truth: score(Task(TWO.tree, "fscore", 0), result, truth)
    )
    assert value == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("column", "f_alpha", "expected"),
    [
        ([0.35, 0.55], 0.5, 0.6207),
        ([0.35, 0.9], 0.5, 0.8),
        (CURRENT, 0.25, 0.8349),
        (CURRENT, 0.5, 0.7619),
        (CURRENT, 0.75, 0.7449),
    ],
)
def test_best_fscore(column, f_alpha, expected):
    assert best_fscore(np.array(column), f_alpha) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(("column", "expected"), [([0.35, 0.55], [0, 0]), ([0.35, 0.9], [1, 0])])
def test_a_result_under_fscore_depends_on_the_other_questions(column, expected):
    rows, threshold = beliefs(column), best_fscore(np.array(column), 0.5) * 0.5
    task = Task(TWO.tree, "fscore", target=0)
    assert (
        by_threshold(task.tree, task.target, rows.label, rows.probability, threshold)[0].tolist()
        == expected
    )


def test_benefits_for_accuracy():
    benefit = accuracy_benefit(matrix(CURRENT[OFFERED]), matrix(IMAGINED))
    assert benefit == pytest.approx([0.123, 0.218, 0.25, 0.175])
    assert set(OFFERED[largest(benefit, 2)]) == {1, 3}


@pytest.mark.parametrize(
    ("f_alpha", "hit", "expected"),
    [(0.25, {1, 3}, 0.8750), (0.5, {1, 3}, 0.8360), (0.75, {0, 1}, 0.8324)],
)
def test_best_hit_for_fscore(f_alpha, hit, expected):
    benefit, value = fscore_benefit(CURRENT, OFFERED, IMAGINED, f_alpha, k=2)
    assert set(OFFERED[largest(benefit, 2)]) == hit
    assert value == pytest.approx(expected, abs=1e-4)


def test_two_workers_who_disagree():
    model = OneCoin(TWO, np.array([0.8, 0.6, 0.7]))
    _, probability = model.distribution(listed([(0, 0, 0), (0, 1, 1)]))
    assert probability[0] == pytest.approx([0.727, 0.273], abs=1e-3)


def test_an_imagined_answer_is_drawn_from_what_the_worker_would_say():
    model = OneCoin(TWO, np.array([0.6]))
    after = imagine_answer(model, 0, beliefs([0.8] * 20_000), np.random.default_rng(0))[:, 0]
    assert set(after.round(3)) == {0.857, 0.727}
    assert (after < 0.8).mean() == pytest.approx(0.44, abs=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_the_threshold_beats_every_other_choice_of_results(seed):
    rng = np.random.default_rng(seed)
    target, f_alpha = rng.random(6), rng.random()
    choices = map(np.array, product([False, True], repeat=6))
    best = max(fscore_star(target, chosen, f_alpha) for chosen in choices)
    assert best_fscore(target, f_alpha) == pytest.approx(best)


@pytest.mark.parametrize("metric", ["accuracy", "fscore"])
@pytest.mark.parametrize("seed", range(40))
def test_the_boards_hit_is_the_best_of_all_subsets(metric, seed):
    rng = np.random.default_rng(seed)
    n, k, f_alpha = 9, rng.integers(1, 5), rng.choice([0.1, 0.25, 0.5, 0.75, 1])
    task = Task(TWO.tree, metric, target=0, f_alpha=f_alpha)
    current, model = beliefs(rng.random(n)), OneCoin(task, rng.uniform(0.55, 0.95, 1))
    # A threshold that has gone stale must not matter.
    model = replace(model, threshold=rng.random() if metric == "fscore" else None)
    field = ChoiceTask(task, "one-coin")
    fitted = Fit(field, model, current, current, Calibration.neutral(field))
    offered, none = np.sort(rng.choice(n, 6, replace=False)), np.zeros(n, int)
    board = Board.prepare(fitted, listed([], n), "qasca", open=none == 0, count=none, r_min=0)
    allowed = np.isin(np.arange(n), offered)
    hit = board.choose(
        0, k, allowed=allowed, held=none, r_min=0, spare=k, rng=np.random.default_rng(seed)
    )

    imagined = current.probability.copy()
    imagined[offered] = imagine_answer(
        model, 0, current.select(offered), np.random.default_rng(seed)
    )

    def quality(subset):
        rows = np.where(np.isin(np.arange(n), subset)[:, None], imagined, current.probability)
        return rows.max(axis=1).mean() if metric == "accuracy" else best_fscore(rows[:, 0], f_alpha)

    assert len(hit) == k
    assert quality(hit) == pytest.approx(max(map(quality, combinations(offered, k))))
