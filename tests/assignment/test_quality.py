"""The estimate, audits and early stopping, on simulated crowds."""

import numpy as np
import pytest
from scipy.stats import binomtest

from assignment import InputError, Plan, Task, Tree, fit, replay
from assignment.quality.audit import Audit, measure, verdicts
from assignment.quality.estimate import estimate
from assignment.quality.finishing import exhausted, reached
from assignment.task import score
from benchmarks.datasets import FLAT, load
from tests.assignment.crowds import PETS, simulated

TASKS = {
    "accuracy": Task(Tree.flat(3)),
    "fscore": Task(Tree.flat(8), "fscore", 0),
    "coherence": Task(PETS, "coherence"),
    "hit-rate": Task(PETS, "hit-rate"),
}
each_metric = pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)


def fitted(task, n_questions=2000):
    answers, truth = simulated(task.tree, n_questions, 3, accuracy=[0.7, 0.6, 0.6, 0.5, 0.5, 0.4])
    return fit(task, answers), answers, truth


@each_metric
def test_where_errors_are_independent_the_estimate_errs_low(task):
    model, answers, truth = fitted(task)
    true = score(task, model.beliefs.result, truth)
    assert true - 0.15 < estimate(model, answers) < true + 0.02


def test_on_recorded_crowds_the_estimate_is_near_the_truth(recorded_data):
    def error(data):
        model = fit(data.task, data.answers)
        return estimate(model, data.answers) - data.score(model.beliefs.result)

    assert np.mean([abs(error(load(recorded_data, name))) for name in FLAT]) <= 0.05


@each_metric
def test_with_one_answer_a_question_there_is_an_estimate_only_with_gold(task):
    answers, truth = simulated(task.tree, 200, 1)
    assert estimate(fit(task, answers), answers) is None
    answers = answers.replace(known=np.where(np.arange(200) < 50, truth, -1))
    assert 0 < estimate(fit(task, answers), answers) < 1


def test_without_answers_there_is_no_estimate():
    answers = simulated(PETS)[0].take(slice(0))
    assert estimate(fit(Task(PETS), answers), answers) is None


@each_metric
def test_an_audits_interval_holds_the_true_value(task):
    model, _, truth = fitted(task)
    true, rng = score(task, model.beliefs.result, truth), np.random.default_rng(0)
    samples = [rng.choice(len(truth), 100, replace=False) for _ in range(200)]
    audits = [measure(task, model.beliefs, sample, truth[sample]) for sample in samples]
    assert np.mean([audit.low <= true <= audit.high for audit in audits]) >= 0.9
    assert np.mean([audit.value for audit in audits]) == pytest.approx(true, abs=0.04)


def test_a_small_share_of_a_large_project_gives_clopper_and_pearsons_interval():
    model, _, truth = fitted(TASKS["accuracy"], 20_000)
    audit = measure(model.task, model.beliefs, np.arange(100), truth[:100])
    exact = binomtest(round(100 * audit.value), 100).proportion_ci()
    assert (audit.low, audit.high) == pytest.approx(exact, abs=0.004)


@each_metric
def test_an_audit_of_everything_is_exact(task):
    model, _, truth = fitted(task, 200)
    audit = measure(task, model.beliefs, np.arange(200), truth)
    true = score(task, model.beliefs.result, truth)
    assert (audit.low, audit.value, audit.high) == pytest.approx((true, true, true))


def test_a_question_cannot_be_audited_twice():
    model, _, _ = fitted(TASKS["accuracy"], 20)
    with pytest.raises(InputError, match="distinct"):
        measure(model.task, model.beliefs, [3, 3], [0, 0])


def test_an_audit_lowers_the_confidence_of_a_crowd_that_is_wrong_together():
    model, answers, truth = fitted(TASKS["accuracy"])
    truth[::2] = (truth[::2] + 1) % 3
    beliefs = model.beliefs
    checked = verdicts(model.task, beliefs, np.arange(200), truth[:200])
    after = model.audited(answers, *checked).beliefs.confidence
    right = np.mean(beliefs.result == truth)
    assert beliefs.confidence.mean() > right + 0.2
    assert after.mean() == pytest.approx(right, abs=0.07)
    assert (np.diff(after[np.argsort(beliefs.confidence)]) >= 0).all()


@pytest.mark.parametrize(
    ("claimed", "measured", "stops"),
    [
        (0.9, None, True),
        (0.8, None, False),
        (None, None, False),
        (0.95, 0.8, False),
        (0.95, 0.9, True),
    ],
)
def test_a_target_is_reached_only_if_no_audit_says_otherwise(claimed, measured, stops):
    assert reached(0.9, claimed, Audit(measured, 0, 1, 100)) is stops


@pytest.mark.parametrize(("accuracy", "stops"), [(0.97, True), (0.3, False)])
def test_a_job_stops_early_only_when_answers_no_longer_help(accuracy, stops):
    task = TASKS["accuracy"]
    answers, truth = simulated(task.tree, 400, 10, accuracy=[accuracy] * 10)
    plan = Plan(6, hit_size=10, decline=False)
    run = replay(task, answers, plan, stop=exhausted)
    assert (len(run.bought) < plan.budget(400)) == stops
    assert (score(task, run.fit.beliefs.result, truth) > 0.99) == stops
