"""What `auto` must get right on a taxonomy."""

import numpy as np
import pytest

from assignment import METRICS, POLICIES, Answers, Prior, Task, Tree, fit
from assignment.quality.estimate import estimate
from benchmarks.datasets import load
from benchmarks.taxonomy_crowds import Crowd, grow
from tests.assignment.crowds import listed

TREE = grow((4, 3, 3))
# 0 vehicle > (1 car > 2 taxi, 3 truck), 4 animal > (5 dog, 6 cat)
VEHICLES = Tree([-1, 0, 1, 0, -1, 4, 4])


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("workers", [1, 2, 3])
@pytest.mark.parametrize(
    "said", [[1], [1] * 40, [1, 1, 2, 3, 5] * 8, [1] + [2, 3, 5, 6] * 10], ids=len
)
def test_a_unanimous_inner_label_stays(said, workers, metric):
    answers = listed([(q, w, label) for q, label in enumerate(said) for w in range(workers)])
    result = fit(Task(VEHICLES, metric, 1), answers).beliefs.result
    assert result.tolist() == said


@pytest.mark.parametrize("tree", [VEHICLES, TREE], ids=["small", "large"])
@pytest.mark.parametrize(("leaves", "parents"), [(1, 0), (3, 0), (40, 1), (1, 40), (20, 20)])
def test_lone_answers_stand_however_lopsided_the_labels(tree, leaves, parents):
    leaf = tree.leaves[0]
    said = [leaf] * leaves + [tree.parent[leaf]] * parents
    answers = listed([(q, int(label == leaf), label) for q, label in enumerate(said)])
    assert fit(Task(tree), answers).beliefs.result.tolist() == said


def test_where_every_truth_is_a_leaf_general_answers_are_taken_for_vague():
    data = Crowd(20, exact=0.4, careless=0).answer(TREE, 600, 3)
    assert np.mean(~TREE.is_leaf[data.answers.label]) > 0.2
    assert np.mean(~TREE.is_leaf[fit(data.task, data.answers).beliefs.result]) < 0.01


def fitted_to_stoppers(stop_rates):
    """Nine answers on each of 400 questions. The first 100 have an inner truth."""
    rng = np.random.default_rng(0)
    leaf = rng.choice(TREE.leaves, (400, 1))
    parent, is_inner = TREE.parent[leaf], np.arange(400)[:, None] < 100
    stops = rng.random((400, 9)) < rng.choice(stop_rates, (400, 1))
    said = np.where(stops | is_inner, parent, leaf)
    said = np.where(rng.random(said.shape) < 0.05, rng.choice(TREE.leaves, said.shape), said)
    answers = listed([(q, w, label) for (q, w), label in np.ndenumerate(said)])
    return fit(Task(TREE), answers).model


@pytest.mark.parametrize(("stop_rates", "is_believed"), [([0.05, 0.85], True), ([0.2], False)])
def test_one_specific_answer_beats_many_general_ones_only_where_workers_stop_together(
    stop_rates, is_believed
):
    model = fitted_to_stoppers(stop_rates)
    parents = TREE.parent[TREE.leaves]
    rows = [(q, w, parent) for q, parent in enumerate(parents) for w in range(8)]
    assert model.infer(listed(rows)).result.tolist() == parents.tolist()
    rows += [(q, 8, leaf) for q, leaf in enumerate(TREE.leaves)]
    expected = TREE.leaves if is_believed else parents
    assert model.infer(listed(rows)).result.tolist() == expected.tolist()


def test_recorded_specific_answers_are_believed_and_the_estimate_is_near(recorded_data):
    data = load(recorded_data, "specific")
    fitted = fit(data.task, data.answers)
    accuracy = data.score(fitted.beliefs.result)
    assert accuracy >= 0.79
    assert estimate(fitted, data.answers) == pytest.approx(accuracy, abs=0.08)
    for question, result in enumerate(fitted.beliefs.result):
        said = set(data.answers.label[data.answers.question == question])
        assert len(said) > 1 or said == {result}


@pytest.mark.parametrize("honest", [1, 2])
def test_gold_beats_a_colluding_majority(honest):
    rng, n = np.random.default_rng(0), 300
    truth, agreed = rng.choice(TREE.leaves, (2, n))
    careful = np.where(rng.random((honest, n)) < 0.9, truth, rng.choice(TREE.leaves, (honest, n)))
    said = [*careful, *[agreed] * 4]
    rows = [(q, w, labels[q]) for q in range(n) for w, labels in enumerate(said)]

    def accuracy(n_gold):
        answers = listed(rows, known=np.where(np.arange(n) < n_gold, truth, -1))
        return np.mean(fit(Task(TREE), answers).beliefs.result[20:] == truth[20:])

    assert accuracy(0) < 0.2
    assert accuracy(20) > 0.85


def test_workers_estimated_accuracy_is_within_three_points():
    data = Crowd(12).answer(TREE, 1200, 5)
    right = data.answers.label == data.truth[data.answers.question]
    true = np.bincount(data.answers.worker, right) / np.bincount(data.answers.worker)
    assert fit(data.task, data.answers).worker_accuracy == pytest.approx(true, abs=0.03)


def test_clickers_are_declined_and_honest_workers_are_not():
    crowd, declined = Crowd(25, careless=0, clickers=0.2), []
    for seed in range(5):
        data = crowd.answer(TREE, 500, 3, seed)
        declined += POLICIES["auto"].declined(fit(data.task, data.answers), data.answers)
    assert np.sum(np.array(declined) < crowd.n_bad) == 25
    assert np.sum(np.array(declined) >= crowd.n_bad) <= 3


def test_a_prior_picks_the_leaf_below_a_general_answer_among_20_000_labels():
    tree = Tree((np.arange(20_000) - 1) // 10)
    prior = Prior(np.array([[19_995, 3000]] * 2), np.array([[0.3, 0.5]] * 2))
    answers = Answers([0], [0], [tree.parent[19_995]], n_questions=2, n_workers=1)
    assert fit(Task(tree), answers, prior=prior).beliefs.result.tolist() == [19_995, 3000]
