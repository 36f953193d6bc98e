from decimal import Decimal

import pytest

from crowdplatform.ops.integrity import recounts
from crowdplatform.projects.models import Project
from crowdplatform.projects.panels import participations
from crowdplatform.projects.people import members
from tests import factories
from tests.console.scenes import url, values_of, words


@pytest.fixture
def owing(requester):
    """A member of the team and a panel's participant have each earned 3 × 0.0125."""
    project = factories.project(requester, price=Decimal("0.0125"))
    panel = members.invite(project, requester, for_panel=True)
    team, participant = factories.worker(project, "+team"), members.admit_participant(panel, "5f3a")
    participations.begin(panel, participant, from_prolific=True)
    for worker in (team, participant):
        factories.work(worker, hits=1)
    return project


def everyone(project):
    return {"worker": list(project.workers.values_list("pk", flat=True))}


def make_list(console, project, **form):
    """The payout, and the words of the page that follows."""
    page = console.post(url("payouts", project), everyone(project) | form, follow=True)
    return project.payouts.order_by("pk").last(), words(page)


def press(console, button, payout):
    return words(console.post(url(button, payout.project, payout.pk), follow=True))


def download(console, payout):
    return console.get(url("payout-list", payout.project, payout.pk))


def paid(project):
    return dict(project.workers.values_list("name", "paid"))


def test_what_is_recorded_is_what_was_listed_whatever_is_earned_meanwhile(console, owing):
    payout, _ = make_list(console, owing)
    listed = "worker,kind,amount\r\n'+team,person,0.0375\r\n5f3a,person,0.0375\r\n"
    assert download(console, payout).text == listed
    assert set(paid(owing).values()) == {0}

    factories.work(owing.workers.get(name="5f3a"), hits=2)
    assert "Total 0.075" in words(console.get(url("payout", owing, payout.pk)))
    for _ in range(2):
        text = press(console, "mark-paid", payout)
        assert "Owed now 0.075 Marked as paid 0.075 Earned in all 0.15" in text
    assert set(paid(owing).values()) == {Decimal("0.0375")}
    assert download(console, payout).text == listed


def test_two_tabs_cannot_both_list_the_same_work(console, owing):
    make_list(console, owing)
    assert "is on another list" in make_list(console, owing)[1]
    assert owing.payouts.count() == 1
    assert values_of(console.get(url("payouts", owing)), "worker") == []


def test_only_the_ticked_are_listed(console, owing):
    assert "Tick at least one" in make_list(console, owing, worker=[])[1]
    payout, _ = make_list(console, owing, worker=owing.workers.get(name="+team").pk)
    press(console, "mark-paid", payout)
    assert paid(owing) == {"+team": Decimal("0.0375"), "5f3a": 0}


@pytest.mark.parametrize("buttons", [[], ["mark-paid"], ["mark-paid", "void-payout"]])
def test_a_void_payout_pays_nothing_and_its_money_can_be_listed_again(console, owing, buttons):
    payout, _ = make_list(console, owing)
    for button in buttons:
        press(console, button, payout)
    assert "Owed now 0.075 Marked as paid 0.00" in press(console, "void-payout", payout)
    assert "was voided" in press(console, "mark-paid", payout)
    assert download(console, payout).status_code == 404
    assert set(paid(owing).values()) == {0}
    assert make_list(console, owing)[0].total == Decimal("0.075")
    assert list(recounts.worker_counters(owing)) == []


def test_a_prolific_list_records_its_own_lines_to_the_cent_and_says_what_is_left(console, owing):
    payout, text = make_list(console, owing, prolific="")
    assert "1 ticked worker is left off, and 0.045 stays owed" in text
    assert download(console, payout).text == "5f3a,0.03\r\n"
    press(console, "mark-paid", payout)
    assert paid(owing) == {"+team": 0, "5f3a": Decimal("0.03")}
    assert "None of these workers" in make_list(console, owing, prolific="")[1]

    factories.work(owing.workers.get(name="5f3a"), hits=1)
    payout, _ = make_list(console, owing, prolific="")
    assert download(console, payout).text == "5f3a,0.04\r\n"


def test_a_project_is_not_deleted_with_a_debt_that_its_page_did_not_show(console, owing):
    address = url("projects_project_delete", owing)
    form = {"name": owing.name, "owed": values_of(console.get(address), "owed")}
    factories.work(owing.workers.get(name="5f3a"), hits=2)
    refused = console.post(address, form)
    assert "Not deleted: workers are now owed 0.15" in words(refused)
    console.post(address, form | {"owed": values_of(refused, "owed")})
    assert not Project.objects.exists()
