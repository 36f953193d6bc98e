"""The regression and the calibration, against slow and obvious versions."""

import numpy as np
import pytest
from scipy.special import expit, logit, softmax

from assignment import constants
from assignment.content import similar, vectors
from assignment.content.calibration import Calibration
from assignment.content.duplicates import group_duplicates
from assignment.content.regression import Design


def ridge(points, targets, penalty):
    origin, mean = points.mean(axis=0), targets.mean(axis=0)
    gram = (points - origin).T @ (points - origin) + penalty * np.eye(points.shape[1])
    weights = np.linalg.solve(gram, (points - origin).T @ (targets - mean))
    return lambda others: mean + (others - origin) @ weights


@pytest.mark.parametrize("dimensions", [12, 90])
def test_predictions_are_those_of_refitting_without_each_group(dimensions, monkeypatch):
    monkeypatch.setattr(vectors, "BLOCK_CELLS", 7 * dimensions)
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(60, dimensions)) * rng.uniform(0.5, 2, dimensions) + 3
    rows[:6] = rows[6:12] + 0.03 * rng.normal(size=(6, dimensions))
    targets = rows[:40, :2] + 0.5 * rng.normal(size=(40, 2))
    design = Design.of(rows, np.arange(40))
    assert (design.group[:6] == design.group[6:12]).all()
    assert design.group.max() == 33

    regression = design.regress(targets)
    predicted = np.concatenate([block for _, block, _ in regression.in_blocks(rows)])
    points = design.stretch.applied(rows) / design.scale
    centres, pooled = design.averaging @ points[:40], design.averaging @ targets
    everyone = ridge(centres, pooled, regression.penalty)
    assert predicted[40:] == pytest.approx(everyone(points[40:]), abs=5e-3)
    for row, group in enumerate(design.group):
        others = np.arange(34) != group
        without = ridge(centres[others], pooled[others], regression.penalty)
        assert predicted[row] == pytest.approx(without(points[row]), abs=5e-3)


def test_the_penalty_follows_the_noise():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 30))
    design, signal, noise = Design.of(rows, np.arange(300)), rows[:, :1], rng.normal(size=(300, 1))
    penalties = [design.regress(signal + size * noise).penalty for size in (0.1, 2, 50)]
    assert penalties[0] < penalties[1] < penalties[2]


def test_novelty_is_highest_where_no_example_has_been_and_nil_without_a_vector():
    rows = np.random.default_rng(0).normal(size=(200, 10))
    rows[:198, 5:], rows[199] = 0, 0
    regression = Design.of(rows, np.arange(100)).regress(rows[:100, :1])
    ((_, predicted, novelty),) = regression.in_blocks(rows)
    assert novelty.argmax() == 198
    assert (novelty[199], predicted[199]) == (0, regression.mean)


def test_duplicates_are_found_across_blocks_and_large_groups_are_cut():
    rng = np.random.default_rng(0)
    points = np.tile(rng.normal(size=(100, 200)), (6, 1)) + 0.1 * rng.normal(size=(600, 200))
    points = points.astype(np.float32)
    assert group_duplicates(points, 6).tolist() == list(range(100)) * 6
    assert np.bincount(group_duplicates(points, 2)).tolist() == [2] * 300


def test_the_calibration_maximises_its_stated_objective():
    rng = np.random.default_rng(0)
    scores, offset = rng.normal(size=(2, 400, 3)), rng.normal(size=(400, 3))
    said = (2 * scores[0] + offset + rng.gumbel(size=(400, 3))).argmax(axis=1)
    said[:80] = rng.integers(3, size=80)
    likelihood, share = 0.01 + np.eye(3)[said], rng.uniform(0.5, 1, 400)

    def objective(x):
        chance = softmax(x[0] * scores[0] + x[1] * scores[1] + x[2:5] + offset, axis=1)
        prior = (1 - expit(x[5])) * chance + expit(x[5]) * softmax(offset, axis=1)
        penalty = (x[:2] ** 2).sum() / constants.WEIGHT_SPREAD**2
        penalty += (x[2:5] ** 2).sum() / constants.BIAS_SPREAD**2
        penalty += (x[5] - logit(constants.LEAST_DOUBT)) ** 2 / constants.DOUBT_SPREAD**2
        return share @ np.log((prior * likelihood).sum(axis=1)) - penalty / 2

    found = Calibration.fit(scores, np.zeros(2), likelihood, share, offset)
    best = np.concatenate([found.weights, found.bias, [logit(found.doubt)]])
    assert found.evidence == pytest.approx(objective(best))
    assert found.weights[0] > 1 > 0.3 > found.weights[1]
    assert found.doubt > 2 * constants.LEAST_DOUBT
    for step in np.vstack([np.eye(6), -np.eye(6)[[0, 2, 3, 4, 5]]]):
        assert objective(best + 0.1 * step) < objective(best) + 1e-3


def test_similar_questions_come_nearest_first_without_the_question_or_the_unencoded():
    rows = np.array([[1, 0], [0, 1], [9, 1], [0, 0], [1, 1]], np.float16)
    assert similar(rows, 0, 10).tolist() == [2, 4, 1]
    assert similar(rows, 3, 10).tolist() == []
