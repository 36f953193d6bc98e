from dataclasses import replace

import numpy as np
import pytest

from assignment import POLICIES, InputError, Plan, Task, Tree, replay
from assignment.policies.uniform import FewestFirst
from assignment.replays.replay import ORDERS
from tests.assignment.crowds import PETS, listed, simulated

TASK = Task(Tree.flat(3))
RECORD, _ = simulated(TASK.tree, n_questions=20, per_question=5)

every_policy = pytest.mark.parametrize("policy", POLICIES)
both_orders = pytest.mark.parametrize("order", ORDERS)


def plan(z, policy, order="arrival", **options):
    return Plan(z, policy, "one-coin", order, refit_growth=0.5, **options)


@every_policy
@both_orders
@pytest.mark.parametrize("shortlist", [3, 100])
def test_the_whole_budget_is_spent_within_r_min_and_r_max(policy, order, shortlist):
    run = replay(TASK, RECORD, plan(2.65, policy, order, r_min=2, r_max=4, shortlist=shortlist))
    assert len(set(run.bought)) == len(run.bought) == 53
    assert set(run.answers.count) <= {2, 3, 4}


@every_policy
@both_orders
def test_answers_that_were_not_bought_change_nothing(policy, order):
    task = Task(PETS)
    record, _ = simulated(PETS, n_questions=12, per_question=5)
    settings = replace(plan(2.5, policy, order), method="auto")
    first = replay(task, record, settings, seed=3)
    bought = np.isin(np.arange(len(record)), first.bought)
    altered = record.replace(
        label=np.where(bought, record.label, (record.label + 1) % PETS.size),
        confidence=np.where(bought, record.confidence, 0.1),
    )
    second = replay(task, altered, settings, seed=3)
    assert second.bought.tolist() == first.bought.tolist()
    assert (second.fit.beliefs.probability == first.fit.beliefs.probability).all()


@every_policy
@both_orders
def test_no_money_is_kept_for_answers_that_the_record_lacks(policy, order):
    uneven = RECORD.take((RECORD.question >= 10) | (np.arange(100) % 5 == 0))
    assert len(replay(TASK, uneven, plan(2.5, policy, order, r_min=3)).bought) == 50
    assert len(replay(TASK, uneven, plan(9, policy, order, r_min=3)).bought) == 60
    assert len(replay(TASK, uneven, plan(9, policy, order, r_max=2)).bought) == 30


@both_orders
def test_uniform_is_fixed_overlap(order):
    assert set(replay(TASK, RECORD, plan(3, "uniform", order)).answers.count) == {3}
    assert set(replay(TASK, RECORD, plan(3.5, "uniform", order)).answers.count) == {3, 4}


def test_recorded_order_gives_each_question_its_earliest_answers():
    run = replay(TASK, RECORD, plan(3, "askit", "recorded"))
    expected = np.arange(100) % 5 < run.answers.count[RECORD.question]
    assert sorted(run.bought) == np.flatnonzero(expected).tolist()


def test_another_seed_gives_another_run():
    first, second = (replay(TASK, RECORD, plan(2, "qasca"), seed).bought for seed in (0, 1))
    assert first.tolist() != second.tolist()


@both_orders
def test_machines_are_free_and_known_questions_are_not_asked(order):
    known = np.where(np.arange(20) < 5, 0, -1)
    record = RECORD.replace(machine=np.arange(6) == 0, known=known)
    run = replay(TASK, record, plan(1, "exploss", order))
    assert len(run.bought) == 20
    assert len(run.answers) == 20 + (record.worker == 0).sum()
    assert record.worker[run.bought].min() > 0
    assert (run.answers.count > 0).tolist() == (known < 0).tolist()


def test_answers_given_free_count_towards_r_min():
    run = replay(TASK, RECORD, plan(1, "uniform", r_min=2), free=np.arange(100) % 5 == 4)
    assert set(run.answers.count) == {2}


def test_declined_workers_are_served_only_when_nobody_else_can_be(monkeypatch):
    class Picky(FewestFirst):
        def declined(self, fit, answers):
            return {0: "Too slow."}

    monkeypatch.setitem(POLICIES, "picky", Picky())
    assert 0 not in replay(TASK, RECORD, plan(3, "picky")).answers.worker
    assert 0 in replay(TASK, RECORD, plan(3, "picky", decline=False)).answers.worker
    assert len(replay(TASK, RECORD, plan(5, "picky")).bought) == 100


@both_orders
def test_stopping_early_waits_for_r_min(order):
    run = replay(TASK, RECORD, plan(5, "askit", order), stop=lambda *state: True)
    assert run.answers.count.min() >= 1
    assert len(run.bought) < 100


@both_orders
def test_an_empty_record_buys_nothing(order):
    assert len(replay(TASK, listed([], 3), plan(2, "auto", order)).bought) == 0


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"r_min": 3}, "cannot give every question r_min = 3, which takes 60"),
        ({"r_min": 2, "r_max": 1}, "r_max must be"),
        ({"round_alpha": 0}, "round_alpha"),
        ({"hit_size": 0}, "at least one question"),
        ({"order": "random"}, "Choose from: arrival, recorded"),
    ],
)
def test_a_plan_that_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        replay(TASK, RECORD, Plan(2, **settings))
