"""How the arms share HITs, answers and money."""

from collections import Counter
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError

from crowdplatform.exchange.importing import adding, undoing
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.arms import lineup
from crowdplatform.projects.lifecycle import cloning, deleting, setup
from crowdplatform.projects.models import Answer, Arm, Hit, Project, Purchase, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.projects.review import sending_back
from crowdplatform.results.arms import fitting
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.work.assigning import waiting
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.api.client import Api
from tests.arms.scenes import SIX, bought, comparing, crowd, fresh, work_until_done
from tests.exchange.files import load
from tests.panel.scenes import Participant, publish
from tests.work.scenes import HitPage, signed_in
from tests.work.test_concurrency import at_once


def question(project, number):
    return Question.objects.get(project=project, number=number)


def test_six_arms_fill_one_hit_in_equal_parts(requester):
    project = comparing(requester, SIX, questions=300, budget=6000, hit_size=24)
    fitting.refit(project.pk)
    hit = factories.next_hit(*crowd(project, 1))
    chosen = Counter(arm for arms in hit.arms for arm in arms)
    assert len(set(hit.questions)) == 24
    assert chosen.keys() == set(SIX)
    assert max(chosen.values()) - min(chosen.values()) <= 1
    assert [arms[0] for arms in hit.arms[:18]] != [arms[0] for arms in hit.arms[6:]]


@pytest.mark.parametrize("policies", [SIX, ["auto", "qf", "s-weight"]])
def test_each_arm_spends_its_share_within_its_own_limits(requester, policies):
    project = comparing(requester, policies, budget=25 * len(policies), r_min=2, r_max=3)
    project = work_until_done(project, crowd(project, 5))
    assert (project.state, project.ending) == ("finished", "budget")
    for answers in bought(project).values():
        assert len(set(answers)) == len(answers) == 25
        assert sorted(Counter(number for _, number in answers).values()) == [2] * 5 + [3] * 5
    paid = {each for answers in bought(project).values() for each in answers}
    assert project.spent == len(paid) == sum(worker.earned for worker in project.workers.all())
    assert verifying.faults(project) == []


def test_an_arm_buys_stored_answers_from_a_worker_who_has_nothing_left_to_give(requester):
    project = comparing(requester, questions=40, budget=500, r_max=1)
    fitting.refit(project.pk)
    [worker] = crowd(project, 1)
    assert factories.work(worker) == Reason.FINISHED
    assert [len(answers) for answers in bought(project).values()] == [40, 40]
    project = fresh(project)
    assert (project.spent, project.ending) == (40, "r_max")
    assert project.purchases.values("answer__hit").distinct().count() == Hit.objects.count() >= 10


@pytest.mark.django_db(transaction=True)
def test_the_shares_and_limits_hold_when_eight_workers_come_at_once(requester):
    project = comparing(requester, ["auto", "askit", "random"], budget=75, r_min=2, r_max=3)
    fitting.refit(project.pk)
    at_once(factories.work, workers := crowd(project, 8))
    assert verifying.faults(fresh(project)) == []
    work_until_done(project, workers)
    assert [len(set(answers)) for answers in bought(project).values()] == [25] * 3


def test_an_arm_sees_only_what_it_bought_and_what_was_free(requester):
    project = comparing(requester, questions=60, budget=200)
    adding.add_answers(project, requester, [("q0", "old", factories.value(project, "no"), None)])
    fitting.refit(project.pk)
    factories.work(*crowd(project, 1), hits=3)
    for view in lineup.views(fresh(project)):
        own = [number for _, number in bought(project)[view.arm]]
        assert sorted(Evidence.of_project(view).everything.question) == sorted([0, *own])
        assert view.shortfall == 60 - len({0, *own})
        assert len(own) < fresh(project).last_answer


def test_a_late_answer_goes_to_the_arms_that_still_have_room(requester):
    project = comparing(requester, questions=2, r_max=1)
    slow, quick = crowd(project, 2)
    factories.expire(late := factories.next_hit(slow))
    factories.submit(factories.next_hit(quick), lambda q: "yes" if q.number else None)
    assert factories.submit(late).kept == 1
    assert list(bought(project).values()) == [[(quick.name, 1), (slow.name, 0)]] * 2
    assert verifying.faults(fresh(project)) == []


def test_every_arm_buys_the_same_gold_and_has_the_quiz_free(requester):
    project = comparing(requester, questions=30, gold_rate=0.5, start=False)
    gold = {question(project, n).pk: factories.value(project, "yes") for n in range(6)}
    decisions.set_gold(project, requester, gold)
    setup.update(project, requester, quiz_size=2)
    setup.start(project, requester)
    factories.work(*crowd(project, 1), hits=3)
    first, second = ({n for _, n in answers if n < 6} for answers in bought(project).values())
    assert first == second
    assert len(first) == 2
    for view in lineup.views(fresh(project)):
        assert Answer.objects.of(view).filter(question__number__lt=6).count() == 4


def test_leaving_out_and_deleting_give_no_money_back_but_reopen_questions(requester):
    project = comparing(requester, questions=4, budget=8)
    factories.work(*crowd(project, 1))
    correcting.delete(project, requester, [question(project, 0).pk])
    members.change(project.workers.get(), requester, left_out=True)
    assert list(project.arms.values_list("spent", "shortfall")) == [(4, 3), (4, 3)]
    assert "raise the budget to 14" in waiting.waiting_for(fresh(project))[0]
    assert verifying.faults(fresh(project)) == []
    deleting.delete(project, owed_at_most=Decimal(8))
    assert not Purchase.objects.exists()


def test_an_import_stays_if_an_arm_could_not_reach_r_min_without_it(requester):
    project = comparing(requester, questions=1, budget=2, hit_size=1, start=False)
    job = load(project, "question,worker,label\nq0,old,yes\n", "answers")
    setup.start(project, requester)
    factories.work(*crowd(project, 1))
    project.purchases.filter(arm="random").update(answer=None)  # As if it had bought another.
    with pytest.raises(ValidationError, match="too small for 2 arms"):
        undoing.undo(job, requester)


def test_a_worker_is_told_nothing_of_the_arms(requester):
    project = comparing(requester, ["maxmargin", "exploss"])
    worker = factories.worker(project, "worker-1")
    reply = Api.of(worker.user, project).send("POST", "hits/").text
    shown = reply + HitPage(signed_in(worker.user), project).html
    assert "Question " in reply
    assert not [word for word in (*project.compare, '"arms"', '"policy"') if word in shown]


def test_a_panels_rewards_come_equally_out_of_the_shares(requester):
    project = comparing(requester, labels=["Cat", "Dog"], questions=4, budget=13)
    study = publish(project, reward="5", quota="2")
    first = Participant(project, study)
    assert "no places left" in Participant(project, study).text
    assert first.answer().codes_shown
    assert verifying.faults(fresh(project)) == []


def test_ending_keeps_every_answer_and_frees_the_money_that_sharing_saved(requester):
    project = comparing(requester, budget=40, r_max=2)
    workers = crowd(project, 3)
    project = work_until_done(project, workers[:2])
    before = bought(project)
    assert (project.state, project.spent) == ("finished", 20)
    assert "the budget has 20.00 left" in waiting.waiting_for(project)[0]
    setup.update(project, requester, compare=[], policy="uniform", r_max=3)
    assert factories.work(workers[2]) == Reason.FINISHED
    assert (Answer.objects.count(), bought(project)) == (30, before)
    assert Hit.objects.last().policy == "uniform"
    assert verifying.faults(fresh(project)) == []
    with pytest.raises(ValidationError, match="before a project starts"):
        setup.update(project, requester, compare=["auto", "random"])


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"compare": ["auto"]}, "2 to 6"),
        ({"compare": ["auto", "auto"]}, "each once"),
        ({"compare": [*SIX, "auto"]}, "2 to 6"),
        ({"compare": ["auto", "best"]}, "no policy “best”"),
        ({"settle_at": 0}, "cannot settle"),
        ({"target_quality": 0.9}, "cannot stop at a target"),
        ({"stop_when_no_gain": True}, "cannot stop when"),
        ({"budget": 19}, "Raise the budget to 20.00,"),
        ({"compare": ["auto", "qasca"], "specs": [{"key": "n", "kind": "rating"}]}, "'qasca'"),
    ],
)
def test_what_cannot_work_is_refused(requester, settings, reason):
    with pytest.raises(ValidationError, match=reason):
        factories.project(requester, **{"compare": ["auto", "random"]} | settings)


def test_reviewers_cannot_buy_answers_and_a_clone_has_arms_of_its_own(requester):
    project = comparing(requester)
    assert "only they choose" in sending_back.obstacle(project, question(project, 0))
    assert bought(cloning.clone(project, requester)) == {"uniform": [], "random": []}


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda: Purchase.objects.filter(number=1).delete(), "no arm bought it"),
        (lambda: Arm.objects.update(bought=9), "bought 9 answers"),
        (lambda: Arm.objects.update(spent=99), "of a share of 50"),
        (lambda: Arm.objects.update(shortfall=99), "to reach r_min"),
        (lambda: Arm.objects.update(with_room=1), "with_room 1"),
        (lambda: Arm.objects.last().delete(), "its arms are"),
        (lambda: Project.objects.update(r_max=1), "has 2 answers"),
    ],
)
def test_verify_finds_damage(requester, damage, fault):
    project = comparing(requester, questions=4, r_max=2)
    work_until_done(project, crowd(project, 2))
    damage()
    assert fault in " ".join(verifying.faults(fresh(project)))
