"""BTSK's rounds and inference, by hand on small cases and against its published table."""

import numpy as np
import pytest

from assignment import POLICIES, Plan, Task, Tree, fit, replay
from benchmarks.datasets import load
from benchmarks.published import TABLE_1
from tests.assignment.crowds import PETS, listed, simulated

TASK = Task(PETS)
DOG, CAT, BEAGLE, PUG, SIAMESE = 1, 2, 3, 4, 5


@pytest.mark.parametrize(
    ("policy", "expected"),
    [
        ("s-weight", 2 / 3 + 1 + 1),
        ("c-weight", 0.6 + 1 + 0.2),
        ("sc-weight", 0.4 + 1 + 0.2),
        ("qf", 0.4**2 + 1 + 0.2**2 + 0.4 * 1),
    ],
)
def test_quality_of_one_questions_answers(policy, expected):
    answers = listed([(0, 0, DOG, 0.6), (0, 1, BEAGLE, 1), (0, 2, SIAMESE, 0.2)])
    assert POLICIES[policy].quality(PETS, answers) == pytest.approx([expected])


def test_the_quadratic_form_is_the_sum_over_ordered_pairs():
    answers, _ = simulated(PETS, per_question=6)
    weight = (PETS.specificity[answers.label] * answers.confidence).reshape(-1, 6)
    label = answers.label.reshape(-1, 6)
    covers = PETS.covers(label[:, :, None], label[:, None, :])
    expected = np.einsum("qi,qij,qj->q", weight, covers, weight)
    assert POLICIES["qf"].quality(PETS, answers) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("eligible", "round_alpha", "affordable", "expected"),
    [
        ([1, 1, 1, 1], 0.5, 9, [1, 3]),
        ([1, 1, 1, 1], 0.6, 9, [1, 3, 0]),
        ([1, 0, 1, 1], 0.01, 9, [3]),
        ([1, 1, 1, 1], 1, 1, [1]),
        ([0, 0, 0, 0], 1, 9, []),
    ],
)
def test_a_round_takes_the_worst_eligible_questions(eligible, round_alpha, affordable, expected):
    answers = listed([(0, 0, PUG), (1, 0, DOG), (2, 0, PUG), (3, 0, CAT)])
    chosen = POLICIES["qf"].next_round(
        TASK, answers, np.array(eligible, bool), round_alpha, affordable
    )
    assert chosen.tolist() == expected


@pytest.mark.parametrize(
    ("method", "beta", "expected"),
    [
        ("mv", 0.8, DOG),
        ("mww", 0.8, DOG),
        ("mwk", 0, PUG),
        ("mwk-plus", 0.8, PUG),
        ("mwk-plus", 0, DOG),
    ],
)
def test_knowledge_passes_votes_down_to_labels_that_someone_gave(method, beta, expected):
    answers = listed([(0, 0, DOG), (0, 1, DOG), (0, 2, PUG)])
    assert fit(Task(PETS, beta=beta), answers, method).beliefs.result.tolist() == [expected]


def test_mwc_weighs_by_confidence_and_specificity():
    answers = listed([(0, 0, DOG, 1), (0, 1, PUG, 0.8), (1, 0, DOG, 1), (1, 1, PUG, 0.6)])
    assert fit(TASK, answers, "mwc").beliefs.result.tolist() == [PUG, DOG]


@pytest.mark.parametrize(("sigma", "expected"), [(0.3, BEAGLE), (0.8, DOG)])
def test_profull_climbs_until_it_is_sure_enough(sigma, expected):
    answers = listed([(0, 0, DOG), (0, 1, DOG)])
    assert fit(Task(PETS, sigma=sigma), answers, "profull").beliefs.result.tolist() == [expected]


def test_profulls_posterior_is_the_product_of_its_likelihoods():
    tree = Tree([-1, 0, 0, 1, 1, 3, 3, 2, 0, 0, 0, 0])
    answers, _ = simulated(tree, n_questions=5)
    model = fit(Task(tree), answers, "profull").model
    expected = np.ones((5, len(tree.leaves)))
    for question, worker, label in zip(
        answers.question, answers.worker, answers.label, strict=True
    ):
        expected[question] *= model.likelihood(worker, label, tree.leaves)
    assert model.distribution(answers)[1] == pytest.approx(expected / expected.sum(1)[:, None])


@pytest.mark.parametrize("policy", ["uniform", "qf"])
def test_the_published_table_reproduces(recorded_data, policy):
    breeds = load(recorded_data, "breeds")
    plan = Plan(10, policy, "mv", "recorded", r_min=5, r_max=15)
    answers = replay(breeds.task, breeds.answers, plan).answers
    for method, metrics in TABLE_1.items():
        result = fit(breeds.task, answers, method).beliefs.result
        for metric, row in metrics.items():
            assert breeds.score(result, metric) == pytest.approx(row.value(policy), abs=0.003)
