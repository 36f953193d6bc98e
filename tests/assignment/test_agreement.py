"""The figures of agreement, against the `krippendorff` package, scikit-learn and plain loops."""

from collections import Counter, defaultdict
from itertools import combinations, product

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from assignment import Answers, Task, Tree, krippendorff_alpha
from assignment.agreement import kappa
from assignment.agreement.alpha import Squares
from assignment.agreement.figures import measure
from assignment.agreement.levels import nominal
from assignment.kinds.choice.task import ChoiceTask
from assignment.kinds.multi.model import MultiTask
from assignment.kinds.preference.model import PreferenceTask
from assignment.kinds.rating.model import RatingTask

CHOICE = ChoiceTask(Task(Tree.flat(5)))
SETS = [(), (0,), (1,), (0, 1), (1, 2)]


def simulated(seed=0, workers=6, questions=80, labels=5, skill=0.6, missing=0.4):
    """(workers, questions) of label numbers, with NaN where there is no answer."""
    rng, shape = np.random.default_rng(seed), (workers, questions)
    truth, guess = rng.integers(labels, size=questions), rng.integers(labels, size=shape)
    grid = np.where(rng.random(shape) < skill, truth, guess)
    return np.where(rng.random(shape) < missing, np.nan, grid)


def answers_of(grid, task=CHOICE, values=range(5)):
    worker, question = np.nonzero(~np.isnan(grid))
    coded = Answers(
        question, worker, grid[worker, question], n_questions=grid.shape[1], n_workers=len(grid)
    )
    return task.answers(coded, task.table(list(values)))


def measured(grid, task=CHOICE, values=range(5)):
    return measure(answers_of(grid, task, values), task.levels_of)


def theirs(grid, level="nominal"):
    return pytest.approx(krippendorff.alpha(grid, level_of_measurement=level))


def by_table(distances):
    return lambda v1, v2, i1, i2, n_v, dtype: np.asarray(distances, dtype)[i1, i2]


def test_labels_are_nominal():
    grid = simulated()
    assert measured(grid).overall.alpha == krippendorff_alpha(answers_of(grid)) == theirs(grid)


@pytest.mark.parametrize("lowest", [1, 1e11])
def test_ratings_are_on_an_interval_scale(lowest):
    grid, points = simulated(), np.array([0, 1, 2, 4, 9])
    found = measured(grid, RatingTask(lowest, lowest + 9), lowest + points)
    rated = np.where(np.isnan(grid), np.nan, points[np.nan_to_num(grid).astype(int)])
    assert (found.level, found.overall.alpha) == ("interval", theirs(rated, "interval"))
    assert found.other_levels == {"ordinal": theirs(rated, "ordinal")}
    assert found.labels == found.confused == []


def test_sets_differ_by_their_tags():
    grid = simulated()
    found = measured(grid, MultiTask(Tree.flat(3)), SETS)
    apart = [[len(set(a) ^ set(b)) for a in SETS] for b in SETS]
    assert found.overall.alpha == theirs(grid, by_table(apart))
    assert found.other_levels == {"nominal": theirs(grid)}


def test_a_taxonomy_is_also_measured_in_steps():
    grid, paths = simulated(), [{0}, {0, 1}, {0, 2}, {0, 1, 3}, {4}]
    found = measured(grid, ChoiceTask(Task(Tree([-1, 0, 0, 1, -1]))))
    steps = [[len(a ^ b) for a in paths] for b in paths]
    assert found.other_levels == {"hierarchical": theirs(grid, by_table(steps))}


def test_a_preference_counts_as_meant_whichever_side_it_was_shown_on():
    grid = simulated(labels=6)
    found = measured(grid, PreferenceTask(), product([0, 2, 1], [False, True]))
    assert found.overall.alpha == theirs(grid // 2)
    assert found.other_levels == {"ordinal": theirs(grid // 2, "ordinal")}


@pytest.mark.parametrize(("task", "weights"), [(CHOICE, None), (RatingTask(0, 4), "quadratic")])
def test_kappa_is_scikit_learns(task, weights):
    grid = simulated()
    pairs = measured(grid, task).pairs
    assert {pair[:2] for pair in pairs} == set(combinations(range(6), 2))
    for first, second, questions, value in pairs:
        both = grid[[first, second]][:, ~np.isnan(grid[first] + grid[second])]
        assert questions == both.shape[1]
        assert value == pytest.approx(cohen_kappa_score(*both, labels=range(5), weights=weights))


def test_a_large_crowd_lists_the_pairs_with_most_in_common():
    grid = simulated(workers=300, questions=40)
    grid[[7, 299]] = 1
    pairs = measured(grid).pairs
    assert len(pairs) == kappa.MOST_PAIRS
    assert pairs[0] == (7, 299, 40, None)


def test_each_label_is_measured_against_the_rest():
    grid = simulated(missing=0)
    labels = measured(grid).labels
    assert len(labels) == 5
    for label, answers, alpha in labels:
        assert (answers, alpha) == ((grid == label).sum(), theirs((grid == label).astype(int)))


@pytest.mark.parametrize(
    ("task", "values", "sets"),
    [(CHOICE, range(5), [{n} for n in range(5)]), (MultiTask(Tree.flat(3)), SETS, SETS)],
)
def test_confused_labels_are_those_that_two_workers_swap(task, values, sets):
    grid, weights, questions = simulated(), Counter(), defaultdict(set)
    for question, column in enumerate(grid.T):
        given = [set(sets[int(value)]) for value in column[~np.isnan(column)]]
        for one, other in combinations(given, 2):
            for swap in map(frozenset, product(one - other, other - one)):
                weights[swap] += 1 / (len(given) - 1)
                questions[swap].add(question)
    found = measured(grid, task, values).confused
    assert [each.share for each in found] == pytest.approx(
        [weight / weights.total() for _, weight in weights.most_common()]
    )
    assert {frozenset(each[:2]): each.questions for each in found} == {
        swap: len(numbers) for swap, numbers in questions.items()
    }


@pytest.mark.parametrize("skill", [0.5, 0.9])
def test_the_interval_holds_the_crowds_true_alpha_19_times_in_20(skill):
    grids = (
        simulated(seed, workers=3, questions=60, skill=skill, missing=0) for seed in range(300)
    )
    samples = map(answers_of, grids)
    found = [Squares(s.question, nominal(s.label, 5)).with_interval() for s in samples]
    assert 0.92 <= np.mean([each.low <= skill**2 <= each.high for each in found]) <= 0.98


def test_the_first_answers_are_free_of_the_bias_from_asking_more_where_people_differ():
    """Half of the questions are plain, and on the rest everyone guesses: alpha is 0.5."""
    grid = simulated(workers=7, questions=3000, skill=np.arange(3000) % 2, missing=0)
    assert measured(grid).balanced is None
    grid[2:, grid[0] == grid[1]] = np.nan
    found = measured(grid)
    assert found.overall.high < 0.35
    assert (found.answers_each, found.balanced.alpha) == (2, theirs(grid[:2]))
    assert found.balanced.low < 0.5 < found.balanced.high


@pytest.mark.parametrize(
    ("task", "values"),
    [
        (CHOICE, range(5)),
        (RatingTask(0, 1), [0.1, 0.3, 0.7]),
        (MultiTask(Tree.flat(3)), SETS),
        (PreferenceTask(), [(0, False), (1, False), (2, False)]),
    ],
)
@pytest.mark.parametrize(
    ("grid", "alpha"),
    [
        ([[np.nan]], None),
        ([[0, 1]], None),
        ([[0, 0], [0, 0]], None),
        ([[1, 1, 1], [1, 1, 1]], None),
        ([[0, 1, 2]] * 3, 1),
        ([[0, 0, 0], [0, 0, 1]], 0),
    ],
)
def test_too_little_variety_gives_no_figure_rather_than_a_wrong_one(task, values, grid, alpha):
    found = measured(np.array(grid, float), task, values).overall
    assert (found.alpha, found.low, found.high) == (pytest.approx(alpha), None, None)
