from decimal import Decimal

import pytest

from crowdplatform.projects import members
from tests import factories
from tests.console.scenes import url, values_of, words


@pytest.fixture
def owing(requester):
    """A member of the team and a panel's participant have each earned 3 × 0.0125."""
    project = factories.project(requester, price=Decimal("0.0125"))
    panel = members.invite(project, requester, for_panel=True)
    for worker in (
        factories.worker(project, "+team"),
        members.enrol(project, "5f3a", invitation=panel),
    ):
        factories.work(worker, hits=1)
    return project


def on_screen(console, project):
    page = console.get(url("payouts", project))
    return {"key": values_of(page, "key"), "line": values_of(page, "line")}


def pay(console, project, form):
    return words(console.post(url("mark-paid", project), form, follow=True))


def paid(project):
    return dict(project.workers.values_list("name", "paid"))


def test_a_form_sent_twice_pays_once(console, owing):
    form = on_screen(console, owing)
    assert "0.075 is marked as paid" in pay(console, owing, form)
    factories.work(owing.workers.get(name="5f3a"), hits=1)
    assert "Nothing is paid twice" in pay(console, owing, form)
    assert set(paid(owing).values()) == {Decimal("0.0375")}
    assert owing.payouts.count() == 1


def test_two_tabs_cannot_both_pay_the_same_work(console, owing):
    first, second = on_screen(console, owing), on_screen(console, owing)
    pay(console, owing, first)
    for worker in owing.workers.all():
        factories.work(worker, hits=1)
    assert "Nothing is paid twice" in pay(console, owing, second)
    assert set(paid(owing).values()) == {Decimal("0.0375")}


def test_what_was_earned_after_the_list_was_drawn_stays_owed(console, owing):
    form = on_screen(console, owing)
    factories.work(owing.workers.get(name="5f3a"), hits=2)
    text = pay(console, owing, form)
    assert "Owed now 0.075 Marked as paid 0.075 Earned in all 0.15" in text


def test_only_the_ticked_are_paid(console, owing):
    form = on_screen(console, owing)
    assert "Tick at least one" in pay(console, owing, form | {"line": []})
    pay(console, owing, form | {"line": form["line"][:1]})
    assert paid(owing) == {"+team": Decimal("0.0375"), "5f3a": 0}


def test_the_lists_are_the_same_before_and_after_paying(console, owing):
    expected = {
        "csv": "worker,kind,amount\r\n'+team,person,0.0375\r\n5f3a,person,0.0375\r\n",
        "prolific": "5f3a,0.04\r\n",
    }
    form = on_screen(console, owing)
    for kind, content in expected.items():
        assert console.post(url("owed-list", owing, kind), form).text == content
    assert not owing.payouts.exists()
    pay(console, owing, form)
    for kind, content in expected.items():
        listed = console.get(url("paid-list", owing, owing.payouts.get().pk, kind))
        assert listed.text == content
        assert listed["Content-Disposition"].startswith("attachment")


def test_a_bonus_list_without_participants_is_refused(console, owing):
    form = {"line": on_screen(console, owing)["line"][:1]}
    refused = console.post(url("owed-list", owing, "prolific"), form, follow=True)
    assert "None of these workers came through a panel link." in words(refused)
