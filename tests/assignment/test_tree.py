import numpy as np
import pytest

from assignment import InputError, Task, Tree, krippendorff_alpha, score
from tests.assignment.crowds import PETS, listed


def test_specificity_is_depth_over_depth_plus_height():
    assert PETS.specificity[:4] == pytest.approx([1 / 3, 2 / 3, 2 / 3, 1])


@pytest.mark.parametrize("seed", range(5))
def test_covers_follows_parents_in_any_order(seed):
    rng = np.random.default_rng(seed)
    order, parent = rng.permutation(30), np.full(30, -1)
    for place in range(3, 30):
        parent[order[place]] = order[rng.integers(place)]
    expected = np.eye(30, dtype=bool)
    for label in order[3:]:
        expected[:, label] |= expected[:, parent[label]]
    tree = Tree(parent)
    assert (tree.covers(np.arange(30)[:, None], np.arange(30)) == expected).all()
    assert (tree.ancestry.toarray() == expected.T).all()


@pytest.mark.parametrize(
    ("parent", "message"),
    [([], "at least one"), ([1, 0], "cycle"), ([-1, 1], "cycle"), ([-1, 2], "not among")],
)
def test_a_broken_tree_is_refused(parent, message):
    with pytest.raises(InputError, match=message):
        Tree(parent)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"metric": "f1"}, "accuracy, fscore, coherence, hit-rate"),
        ({"metric": "fscore"}, "needs a target"),
        ({"target": 8}, "not among"),
        ({"sigma": float("nan")}, "between 0 and 1"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Task(PETS, **settings)


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("accuracy", 1 / 4), ("hit-rate", 2 / 4), ("coherence", (1 + 2 / 3) / 4), ("fscore", 2 / 3)],
)
def test_metrics_skip_unknown_truth_and_miss_truth_outside_the_tree(metric, expected):
    result, truth = [3, 1, 5, 4, 3], [3, 4, 3, PETS.size, -1]
    assert score(Task(PETS, metric, target=1), result, truth) == pytest.approx(expected)


def test_a_metric_with_nothing_to_measure_is_none():
    assert score(Task(PETS), [1], [-1]) is None
    assert score(Task(PETS, "fscore", target=1), [5], [6]) is None


def test_krippendorffs_alpha_matches_a_count_by_hand():
    # Six pairable values, three of each label, and one disagreeing pair: 1 - (2/6) / (18/30).
    rows = [(0, 0, 0), (0, 1, 0), (1, 0, 1), (1, 1, 1), (2, 0, 0), (2, 1, 1), (3, 0, 1)]
    assert krippendorff_alpha(listed(rows)) == pytest.approx(4 / 9)


@pytest.mark.parametrize("rows", [[], [(0, 0, 0), (1, 0, 1)], [(0, 0, 1), (0, 1, 1)]])
def test_agreement_needs_pairs_and_two_labels(rows):
    assert krippendorff_alpha(listed(rows)) is None
