"""Studies from the requester's link to the payment, against a stand-in for Prolific."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta
from decimal import Decimal
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Hit, Participation, Project
from crowdplatform.projects.money import payouts
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.projects.panels import participations
from crowdplatform.projects.people import members
from tests import factories
from tests.api.client import Api
from tests.console.page_forms import press
from tests.exchange.files import export, exported, load
from tests.panel.prolific import Study
from tests.panel.scenes import ACTIONS, CONSENT, Participant, add_quiz, publish
from tests.work.scenes import HitPage, running, signed_in

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _the_books_hold(db):
    yield
    assert [fault for project in Project.objects.all() for fault in verifying.faults(project)] == []


def money(project):
    """Spent, and held for rewards."""
    project.refresh_from_db()
    return project.spent, Ledger.read(project, timezone.now()).held_rewards


def test_a_participant_meets_the_quota_and_is_paid_the_reward_and_a_bonus():
    project = running(rows=9, hit_size=3, price=Decimal("0.05"))
    study = publish(project, quota=5, reward="1.50")
    one = Participant(project, study)
    assert "After 5 answers" in one.welcome.text
    assert "finishing is 1.50" in one.welcome.text
    assert "0 of 5 answered" in one.text
    assert money(project) == (0, Decimal("1.5"))
    assert "2 of 5 answered" in one.answer("Cat", "skip", "Dog").text
    assert "4 of 5 answered" in one.answer("Cat", "Cat").text
    assert "Question 1 of 1" in one.text
    assert not one.codes_shown
    assert one.answer().reload().go_back() == "APPROVED"
    assert money(project) == (study.rewards_paid + Decimal("0.25"), 0)

    payout = payouts.draw(project, project.owner, "bonuses", for_prolific=True)
    address = reverse("admin:payout-list", args=[project.pk, payout.pk])
    study.pay_bonuses(signed_in(project.owner).get(address).getvalue().decode())
    assert one.submission.bonus == Decimal("0.25")


def test_each_ending_has_its_own_code_and_only_finishing_costs_the_reward():
    project = running(rows=4, consent=CONSENT)
    add_quiz(project)
    study = publish(project, quota=2, reward=5)
    crowd = [
        Participant(project, study).press("I agree").answer("Cat").answer(),
        Participant(project, study).press("I agree").answer("Dog"),
        Participant(project, study).press("I do not agree"),
    ]
    assert [one.go_back() for one in crowd] == ["APPROVED", "SCREENED OUT", "RETURNED"]
    assert [one.codes_shown for one in crowd] == [[code] for code in study.actions]
    assert money(project) == (7, 0)
    assert [
        (row["worker"], row["study_id"], row["session_id"], row["outcome"], row["answers"])
        for row in exported(project, "participants")
    ] == [
        (one.submission.participant, study.id, one.submission.id, *ending)
        for one, ending in zip(
            crowd, [("finished", "2"), ("screened_out", "0"), ("no_consent", "0")], strict=True
        )
    ]


def test_a_return_address_with_the_completion_code_is_only_for_those_who_finish():
    project = running(consent=CONSENT)
    study = publish(project, completion_url="https://panel.example/done?code=PAY")
    assert "code=PAY" not in Participant(project, study).press("I do not agree").page.text
    assert "code=PAY" in Participant(project, study).press("I agree").answer().page.text


@pytest.mark.parametrize("terms", [{}, {"quota": 4, "reward": 2}])
def test_no_code_is_shown_during_a_pause(terms):
    project = running(rows=4, hit_size=2)
    one = Participant(project, publish(project, **terms))
    first = HitPage(one.client, project)
    setup.pause(project, project.owner)
    first.submit("Cat", "Cat")
    assert "not over yet" in one.reload().text
    assert not one.codes_shown
    assert money(project) == (2, terms.get("reward", 0))
    second = HitPage(one.client, setup.start(project, project.owner))
    second.submit("Cat", "Cat")
    assert one.reload().go_back() == "APPROVED"


def test_a_quota_that_is_met_during_a_pause_gives_the_code_at_once():
    project = running()
    one = Participant(project, publish(project, quota=2))
    setup.pause(project, project.owner)
    assert one.answer().go_back() == "APPROVED"


def test_one_who_waits_for_anothers_hit_gets_the_code_when_the_work_runs_out():
    project = running(rows=4, hit_size=2, r_max=1)
    study = publish(project, quota=4, reward=1)
    first, second = Participant(project, study), Participant(project, study)
    assert "held by others" in first.answer().text
    assert not first.codes_shown
    assert second.answer().go_back() == first.reload().go_back() == "APPROVED"
    latecomer = Participant(project, study)
    assert "return the study" in latecomer.text
    assert not latecomer.codes_shown
    assert money(project) == (6, 0)


def test_held_rewards_are_not_spent_on_answers_and_make_nobody_wait():
    project = running(rows=9, r_min=0, budget=13, hit_size=2)
    study = publish(project, quota=9, reward=5)
    first, second, third = (Participant(project, study) for _ in range(3))
    assert "no places left" in third.text
    first.answer()
    assert second.answer().go_back() == first.reload().go_back() == "APPROVED"
    assert money(project) == (13, 0)
    assert project.state == "finished"


def test_a_reward_never_takes_the_money_for_r_min():
    project = running(rows=4, budget=9)
    study = publish(project, quota=1, reward=3)
    assert Participant(project, study).answer().go_back() == "APPROVED"
    assert "no places left" in Participant(project, study).text


def test_one_who_comes_back_after_their_reward_has_gone_gets_no_code_until_there_is_money():
    project = running(rows=9, r_min=0, budget=8, hit_size=1)
    study = publish(project, quota=2, reward=5)
    absent = Participant(project, study).answer()
    Participation.objects.update(reward_held_until=timezone.now() - timedelta(seconds=1))
    factories.expire(Hit.objects.get(state="open"))
    assert Participant(project, study).answer().answer().go_back() == "APPROVED"
    assert "about the work that you did" in absent.reload().text
    assert not absent.codes_shown
    setup.update(project, project.owner, budget=14)
    assert absent.answer().go_back() == "APPROVED"
    assert money(project) == (14, 0)


def test_a_blocked_participant_gets_no_code_and_frees_their_reward():
    project = running(rows=4, hit_size=2)
    one = Participant(project, publish(project, quota=4, reward=5)).answer()
    members.change(project.workers.get(), project.owner, blocked=True)
    assert not one.reload().codes_shown
    assert money(project) == (2, 0)


@pytest.mark.django_db(transaction=True)
def test_a_rush_holds_no_more_rewards_than_the_budget_has_and_pays_each_once():
    project = running(rows=9, r_min=0, budget=18)
    link = members.invite(project, project.owner, for_panel=True, quota=1, reward=Decimal(5))
    crowd = [members.admit_participant(link, f"p{number}") for number in range(6)]
    for worker in crowd:
        participations.begin(link, worker)

    def take_part(worker):
        with closing(connection):
            factories.work(worker, "Cat")

    with ThreadPoolExecutor(12) as two_tabs_each:
        list(two_tabs_each.map(take_part, crowd * 2))
    for worker in crowd:
        factories.work(worker, "Cat")
    assert Participation.objects.finished().count() == 3
    assert money(project) == (18, 0)


def test_a_late_hit_cannot_go_past_the_quota():
    project = running(rows=9)
    one = Participant(project, publish(project, quota=2))
    late = Hit.objects.get()
    factories.expire(late)
    one.answer()
    assert factories.submit(late, "Cat").kept == 0


def test_the_same_submission_resumes_and_another_has_its_own_quota_ids_and_code():
    project = running(rows=9, hit_size=1)
    pilot = publish(project, quota=2, reward=1)
    first = Participant(project, pilot).answer()
    resumed = Participant(project, pilot, submission=first.submission)
    assert "1 of 2 answered" in resumed.text
    assert resumed.answer().go_back() == "APPROVED"
    main = publish(project, quota=1, reward=3)
    second = Participant(project, main, first.submission.participant)
    assert "0 of 1 answered" in second.text
    assert second.answer().go_back() == "APPROVED"
    assert Participant(project, pilot, submission=first.submission).codes_shown
    assert money(project) == (7, 0)

    ids = [(pilot.id, first.submission.id), (main.id, second.submission.id)]
    for table, expected in {"answers": [ids[0], *ids], "workers": ids[1:]}.items():
        found = [(row["study_id"], row["session_id"]) for row in exported(project, table)]
        assert found == expected
    assert [row["answers"] for row in exported(project, "participants")] == ["2", "1"]


def test_answers_with_the_panels_ids_import_again():
    project = running()
    Participant(project, publish(project)).answer()
    copy = running()
    load(copy, export(project, "answers").decode(), kind="answers")
    assert [row["label"] for row in exported(copy, "answers")] == ["Cat"] * 3
    assert "study_id" not in exported(copy, "answers")[0]


def test_a_link_whose_placeholders_are_unfilled_stores_no_ids():
    project = running()
    Client().post(publish(project).external_study_url, {"participant": "tester"})
    assert [(go.study_id, go.session_id) for go in Participation.objects.all()] == [("", "")]


def test_deleting_an_account_deletes_its_session_id():
    project = running()
    Participant(project, publish(project, quota=1, reward=1)).answer()
    members.remove_user(project.workers.get().user, project.owner)
    assert [row["session_id"] for row in exported(project, "participants")] == [""]


def test_a_link_without_terms_gives_the_completion_code_only_for_finishing():
    project = running(rows=5, hit_size=2)
    add_quiz(project)
    link = Api.of(project.owner, project).post("invitations/", {"for_panel": True}, 201)
    codes = [link["completion_code"], link["screened_out_code"], link["no_consent_code"]]
    actions = dict(zip(codes, ACTIONS, strict=True))
    study = Study(link["url"] + "?PROLIFIC_PID={{%PROLIFIC_PID%}}", actions, Decimal(0))
    assert Participant(project, study).answer("Dog").go_back() == "SCREENED OUT"
    blocked = Participant(project, study).answer("Cat").answer()
    worker = project.workers.get(name=blocked.submission.participant)
    members.change(worker, project.owner, blocked=True)
    assert not blocked.reload().codes_shown


def test_an_upgrade_gives_a_panel_link_the_codes_that_it_lacks():
    project = running()
    link = members.invite(project, project.owner, for_panel=True, no_consent_code="KEPT")
    project.invitations.update(screened_out_code="")
    migration = import_module("crowdplatform.projects.migrations.0021_three_codes")
    migration.add_codes(apps, SimpleNamespace(connection=connection))
    link.refresh_from_db()
    assert (len(link.screened_out_code), link.no_consent_code) == (8, "KEPT")


def test_a_second_submission_with_no_work_earns_no_second_code():
    project = running()
    study = publish(project)
    first = Participant(project, study).answer()
    assert first.go_back() == "APPROVED"
    assert not Participant(project, study, first.submission.participant).codes_shown


def test_each_study_gets_its_own_bonus_list_and_other_panels_none():
    project = running(rows=9, hit_size=1)
    pilot, main = publish(project, quota=1), publish(project, quota=2)
    early = Participant(project, pilot).answer()
    late = Participant(project, main).answer().answer()
    elsewhere = Client()
    elsewhere.post(main.external_study_url.partition("?")[0], {"participant": "A1B2"})
    HitPage(elsewhere, project).submit("Cat")

    console = signed_in(project.owner)
    page = console.get(reverse("admin:payouts", args=[project.pk]))
    assert "1 ticked worker is left off" in press(console, page, "Make Prolific").text
    for study in pilot, main:
        payout = project.payouts.get(study=study.id)
        address = reverse("admin:payout-list", args=[project.pk, payout.pk])
        study.pay_bonuses(console.get(address).text)
        payouts.void(payout, project.owner)
    assert (early.submission.bonus, late.submission.bonus) == (1, 2)

    api = Api.of(project.owner, project)
    named = api.post("payouts/", {"key": "a", "study": main.id}, 201)
    other = api.post("payouts/", {"key": "b", "for_prolific": True}, 201)
    assert [(each["study"], each["total"]) for each in (named, other)] == [
        (main.id, "2.0000"),
        (pilot.id, "1.0000"),
    ]
    api.refusal("POST", "payouts/", {"key": "c", "for_prolific": True})


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"quota": 0}, "quota"),
        ({"quota": 10**20}, "quota"),
        ({"reward": "-1"}, "reward"),
        ({"reward": "98"}, "reward"),
        ({"completion_code": "same", "no_consent_code": "SAME"}, "no_consent_code"),
        ({"for_panel": False, "quota": 5}, "quota"),
    ],
)
def test_terms_that_cannot_work_are_refused(body, field):
    project = running()
    reply = Api.of(project.owner, project).send("POST", "invitations/", {"for_panel": True} | body)
    assert (reply.status_code, field in reply.text) == (400, True)
    assert not project.invitations.exists()
