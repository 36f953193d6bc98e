"""A project in which nobody is paid: no money on its pages, and no clock on those at work."""

import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone
from django.utils.html import strip_tags

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import cloning, deleting, setup
from crowdplatform.projects.models import Hit, Project
from crowdplatform.projects.money import payouts
from crowdplatform.projects.people import members
from crowdplatform.results.refit import refitting
from crowdplatform.work import renewing
from tests import factories
from tests.api.client import Api
from tests.console.page_forms import press

MONEY = re.compile(r"\d\.00\b|\b(owed|earn(ed|s|ings)?|price|payouts?|money)\b", re.IGNORECASE)


@pytest.fixture
def project(requester):
    return factories.project(requester, questions=3, paid=False, r_max=1, budget=40)


def fresh(project):
    return Project.objects.get(pk=project.pk)


@pytest.mark.parametrize(
    ("given", "outcome"),
    [
        ({}, (True, 1, True)),
        ({"paid": False, "show_earnings": True}, (False, 1, False)),
        ({"show_earnings": False}, (False, 1, False)),
        ({"show_earnings": False, "paid": True}, (True, 1, False)),
        ({"show_earnings": False, "price": Decimal(2)}, (True, 2, False)),
    ],
)
def test_the_settings_of_pay_agree_in_a_project_and_its_clone(requester, given, outcome):
    made = factories.project(requester, questions=0, **given)
    for each in (made, cloning.clone(made, requester)):
        assert (each.paid, each.price, each.show_earnings) == outcome


def test_pay_can_be_turned_on_and_off_until_money_is_in_the_books(project, worker):
    owner = project.owner
    with pytest.raises(ValidationError, match="has no price"):
        setup.update(project, owner, paid=False, price=Decimal(2))
    assert setup.update(project, owner, paid=True, price=Decimal(2)).show_earnings
    assert setup.update(project, owner, paid=False).price == 1
    assert setup.update(project, owner, price=Decimal(2)).paid
    factories.next_hit(worker)
    with pytest.raises(ValidationError, match="already dealt in money"):
        setup.update(project, owner, paid=False)


def test_nothing_is_owed_and_no_reward_can_be_offered(project, worker):
    factories.work(worker)
    assert (fresh(project).spent, payouts.total_owed(project)) == (3, 0)
    with pytest.raises(ValidationError, match="Nobody is paid"):
        payouts.draw(project, project.owner, "key")
    with pytest.raises(ValidationError, match="Nobody is paid"):
        members.invite(project, project.owner, for_panel=True, reward=Decimal(1))
    deleting.delete(project)
    assert not Project.objects.exists()


def test_no_page_speaks_of_money(client, project, worker):
    factories.work(worker)
    refitting.refit(project.pk)
    client.force_login(project.owner)
    names = ("dashboard", "results", "workers", "report", "log", "downloads", "sharing")
    pages = [reverse(f"admin:{name}", args=[project.pk]) for name in names]
    pages += [reverse("admin:worker", args=[project.pk, worker.pk])]
    pages += [reverse("admin:projects_project_delete", args=[project.pk])]
    pages += [listing := reverse("admin:projects_project_changelist")]
    texts = {page: client.get(page).text for page in pages}
    client.force_login(worker.user)
    for page in (reverse("work:home"), reverse("work:hit", args=[project.pk])):
        texts[page] = client.get(page).text
    said = {page: MONEY.search(strip_tags(text.replace("<", " <"))) for page, text in texts.items()}
    assert {page: found[0] for page, found in said.items() if found} == {}
    assert "3 of 40 answers" in texts[listing]


def test_the_settings_page_counts_in_answers_and_can_turn_pay_on(client, project):
    client.force_login(project.owner)
    page = client.get(reverse("admin:projects_project_change", args=[project.pk]))
    assert 'name="budget" value="40"' in page.text
    press(client, page, "Save settings", budget=50)
    assert (fresh(project).paid, fresh(project).budget) == (False, 50)
    assert project.events.filter(message="Changed budget from 40 answers to 50 answers.")
    press(client, page, "Save settings", paid="on")
    assert (fresh(project).paid, fresh(project).show_earnings) == (True, True)
    page = client.get(page.request["PATH_INFO"])
    press(client, page, "Save settings", show_earnings="")
    assert (fresh(project).paid, fresh(project).show_earnings) == (True, False)


@pytest.mark.parametrize("paid", [True, False])
def test_the_countdown_shows_only_where_there_is_pay(client, requester, paid):
    project = factories.project(requester, paid=paid)
    client.force_login(factories.worker(project, "w").user)
    page = client.get(reverse("work:hit", args=[project.pk])).text
    clock = re.search(r'<span class="badge clock"[^>]*>', page)[0]
    assert ("hidden" in clock, 'id="renew"' in page) == (not paid, not paid)
    assert client.post(reverse("work:renew", args=[Hit.objects.get().pk])).status_code == (
        400 if paid else 200
    )


def test_a_worker_at_work_keeps_their_questions_past_the_time_limit(project, worker):
    hit, other = factories.next_hit(worker), factories.worker(project, "other")
    Hit.objects.update(expires_at=timezone.now() + timedelta(seconds=5))
    assert Api.of(worker.user).post(f"hits/{hit.pk}/renew/")["is_held"]
    assert Hit.objects.get().expires_at > timezone.now() + timedelta(seconds=1790)
    assert factories.next_hit(other) == "held"


def test_a_worker_who_comes_back_holds_the_questions_again_and_the_night_is_no_work(
    project, worker
):
    hit = factories.next_hit(worker)
    Hit.objects.update(created_at=timezone.now() - timedelta(hours=12))
    factories.expire(hit)
    assert renewing.renew(hit).is_held(timezone.now())
    assert factories.submit(hit).kept == 3
    assert project.workers.get().seconds_worked == 1800


@pytest.mark.parametrize("meanwhile", ["taken", "blocked", "budget"])
def test_a_hold_is_not_renewed_past_a_limit(project, worker, meanwhile):
    hit = factories.next_hit(worker)
    factories.expire(hit)
    if meanwhile == "taken":
        factories.next_hit(factories.worker(project, "other"))
    elif meanwhile == "blocked":
        members.change(worker, project.owner, blocked=True)
    else:
        setup.update(project, project.owner, r_min=0, budget=Decimal(2))
    assert not renewing.renew(hit).is_held(timezone.now())
    assert verifying.faults(fresh(project)) == []


def test_hiding_earnings_does_not_cancel_what_workers_are_owed(requester):
    project = factories.project(requester, questions=3)
    factories.submit(factories.next_hit(factories.worker(project, "w")), "yes")
    hidden = setup.update(project, requester, show_earnings=False)
    assert (hidden.paid, hidden.show_earnings, payouts.total_owed(hidden)) == (True, False, 3)
