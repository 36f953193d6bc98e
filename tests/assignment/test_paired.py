import numpy as np
import pytest

from assignment import Task, Tree
from assignment.quality import paired
from assignment.quality.paired import Marked, Sample

TREE = Tree.flat(["no", "yes"])
METRICS = {"accuracy": Task(TREE).scoring, "fscore": Task(TREE, "fscore", 1).scoring}
by_metric = pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)


def guesses(rng, truth, accuracy):
    return np.where(rng.random(len(truth)) < accuracy, truth, 1 - truth)


def marked(metric, result, truth):
    return paired.marked(metric, result, truth, result >= 0)


def simple(size, of=10_000):
    return Sample(np.zeros(size, int), np.full(size, of / size))


@by_metric
def test_a_whole_audit_gives_the_metric_itself_and_no_result_is_a_miss(metric):
    truth, result = np.array([1, 1, 1, 0, 0, 0]), np.array([1, 0, -1, 1, 0, -1])
    expected = 2 / 6 if metric is METRICS["accuracy"] else 1 / (0.5 * 2 + 0.5 * 3)
    found = paired.interval(metric, simple(6, of=6), marked(metric, result, truth))
    assert found == pytest.approx([expected] * 3)


def test_each_stratum_counts_by_its_size():
    sample = Sample(np.array([0, 0, 1, 1]), np.array([45, 45, 5, 5]))
    one = Marked(np.zeros(4, int), np.array([1.0, 1, 1, 0]))
    assert paired.score(METRICS["accuracy"], sample, one) == pytest.approx(0.95)


def test_one_stratum_gives_clopper_and_pearsons_interval():
    one = Marked(np.zeros(50, int), (np.arange(50) < 40) * 1.0)
    found = paired.interval(METRICS["accuracy"], simple(50, of=10**7), one)
    assert found == pytest.approx([0.8, 0.663, 0.900], abs=0.006)


@pytest.mark.parametrize(
    ("wins", "among", "is_sure"), [(5, 2, 0), (6, 2, 1), (8, 6, 0), (11, 6, 1)]
)
def test_a_lead_needs_as_many_wins_as_the_sign_test_does(wins, among, is_sure):
    right = Marked(np.zeros(100, int), np.ones(100))
    worse = right._replace(mark=(np.arange(100) >= wins) * 1.0)
    lead = paired.lead(METRICS["accuracy"], simple(100), right, worse, among)
    assert lead.value == pytest.approx(wins / 100)
    assert (lead.low > 0) == is_sure


@by_metric
def test_the_interval_of_a_lead_covers_the_truth(metric, monkeypatch):
    monkeypatch.setattr(paired, "DRAWS", 1000)
    rng = np.random.default_rng(0)
    truth = (rng.random(20_000) < 0.3).astype(int)
    results = guesses(rng, truth, 0.9), guesses(rng, truth, 0.75)
    real = metric.score(results[0], truth) - metric.score(results[1], truth)
    leads = []
    for _ in range(150):
        rows = rng.choice(len(truth), 200, replace=False)
        both = (marked(metric, each[rows], truth[rows]) for each in results)
        leads.append(paired.lead(metric, simple(200, len(truth)), *both, among=2))
    assert np.mean([lead.low <= real <= lead.high for lead in leads]) >= 0.93
    assert np.mean([lead.low > 0 for lead in leads]) >= 0.85


def test_a_saving_compares_where_two_curves_last_cross_the_worse_ones_quality():
    better = [(100, 0.8), (200, 0.6), (300, 0.9), (400, 0.9)]
    worse = [(100, 0.5), (200, 0.6), (300, 0.7), (400, 0.75)]
    assert paired.saving(better, worse) == pytest.approx(1 - 250 / 400)
    assert paired.saving(better, better) == 0
    assert paired.saving(worse, better) is None
