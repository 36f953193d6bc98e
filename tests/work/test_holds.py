"""What a hold promises, and what becomes of a HIT after its time."""

from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError

from crowdplatform.exchange.importing import adding
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project
from crowdplatform.projects.people import members
from crowdplatform.work import intake
from crowdplatform.work.assigning import handout
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.factories import crowd, expire, next_hit, submit, work


@pytest.fixture(autouse=True)
def verified_at_the_end(db):
    yield
    assert [fault for each in Project.objects.all() for fault in verifying.faults(each)] == []


def expired_hit(worker):
    hit = next_hit(worker)
    expire(hit)
    return hit


def earned(worker):
    worker.refresh_from_db()
    return worker.earned


@pytest.mark.parametrize("limit", [{"r_max": 1}, {"budget": 6}])
def test_a_workers_own_new_hold_does_not_block_their_late_submit(requester, limit):
    (worker,) = crowd(factories.project(requester, questions=6, hit_size=6, **limit), 1)
    old, new = expired_hit(worker), next_hit(worker)
    assert sorted(old.questions) == sorted(new.questions)
    assert submit(old).kept == earned(worker) == 6
    assert next_hit(worker) == Reason.FINISHED


def test_the_new_hit_keeps_what_the_late_one_did_not_cover(requester):
    project = factories.project(requester, questions=3, r_max=1)
    worker, other = crowd(project, 2)
    old, new = expired_hit(worker), next_hit(worker)
    answer, skip = intake.Response({"label": project.labels.ids[0]}), intake.Response(None)
    intake.submit(old, {old.keys[0]: answer, old.keys[1]: skip})
    rest = old.questions[2]
    asked = {key: question.number for key, question in handout.asked(next_hit(worker)).items()}
    assert asked == {new.keys[new.questions.index(rest)]: rest}
    assert next_hit(other).questions == [old.questions[1]]
    assert submit(new).kept == 1


@pytest.mark.parametrize("limit", [{"budget": 4}, {"worker_cap": 4}])
def test_answers_given_come_before_the_workers_hold_on_other_questions(requester, limit):
    project = factories.project(requester, questions=6, r_min=0, **limit)
    (worker,) = crowd(project, 1)
    old = expired_hit(worker)
    adding.add_answers(
        project,
        requester,
        [(f"q{n}", "old", factories.value(project, "no"), None) for n in old.questions],
    )
    assert not set(next_hit(worker).questions) & set(old.questions)
    assert submit(old).kept == 3
    assert len(handout.asked(next_hit(worker))) == 1


@pytest.mark.parametrize("through_the_earlier_hit", [False, True])
def test_a_hold_is_paid_though_an_import_fills_r_max(requester, through_the_earlier_hit):
    project = factories.project(requester, questions=3, r_max=1)
    (worker,) = crowd(project, 1)
    old, new = expired_hit(worker), next_hit(worker)
    adding.add_answers(
        project,
        requester,
        [(f"q{n}", "old", factories.value(project, "no"), None) for n in range(3)],
    )
    assert submit(old if through_the_earlier_hit else new).kept == earned(worker) == 3


def test_a_hold_is_paid_though_r_max_is_lowered(requester):
    project = factories.project(requester, questions=1, r_max=3)
    *holders, latecomer = crowd(project, 3)
    hits = [next_hit(worker) for worker in holders]
    setup.update(project, requester, r_max=1)
    assert next_hit(latecomer) == Reason.HELD
    assert [submit(hit).kept for hit in hits] == [1, 1]


@pytest.mark.parametrize("change", ["blocked", "left_out"])
@pytest.mark.parametrize(("is_late", "kept"), [(False, 3), (True, 0)])
def test_a_blocked_worker_is_paid_for_what_they_hold(requester, worker, change, is_late, kept):
    hit = next_hit(worker)
    members.change(worker, requester, **{change: True})
    assert next_hit(worker) == Reason.BLOCKED
    if is_late:
        expire(hit)
    assert submit(hit).kept == earned(worker) == kept


def test_expired_hits_cannot_be_stockpiled(requester):
    project = factories.project(requester, questions=15)
    (worker,) = crowd(project, 1)
    stock = []
    for _ in range(5):
        stock.append(hit := expired_hit(worker))
        others = [(f"q{n}", "old", factories.value(project, "no"), None) for n in hit.questions]
        adding.add_answers(project, requester, others)  # So that the next HIT has other questions.
    next_hit(worker)
    assert [submit(hit).kept for hit in reversed(stock)] == [3, 0, 0, 0, 0]


def test_a_new_price_must_also_cover_the_holds_that_may_come_back(requester):
    project = factories.project(requester, questions=4, budget=7)
    hit = next_hit(*crowd(project, 1))
    with pytest.raises(ValidationError, match="Raise the budget to 8"):
        setup.update(project, requester, price=2)
    setup.update(project, requester, price=2, budget=8)
    expire(hit)


def test_a_higher_r_min_must_also_cover_the_holds_that_may_come_back(requester):
    project = factories.project(requester, questions=3, budget=3, r_min=0)
    next_hit(*crowd(project, 1))
    setup.update(project, requester, price=2)
    with pytest.raises(ValidationError, match="Raise the budget to 6"):
        setup.update(project, requester, r_min=1)


def test_a_late_hit_at_an_old_high_price_leaves_enough_for_r_min(requester):
    project = factories.project(requester, questions=4, budget=8, price=2)
    late, other = crowd(project, 2)
    hit = expired_hit(late)
    setup.update(project, requester, price=1, budget=Decimal(5))
    assert submit(hit).kept == 1
    assert work(other) == Reason.FINISHED
    assert Project.objects.get().shortfall == 0
