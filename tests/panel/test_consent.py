from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import cloning, setup
from crowdplatform.projects.models import Consent, Hit
from crowdplatform.projects.people import members
from crowdplatform.work import consenting
from crowdplatform.work.assigning import waiting
from tests import factories
from tests.api.client import Api
from tests.console.page_forms import press
from tests.exchange.files import exported
from tests.panel.scenes import CONSENT
from tests.review.scenes import make_gold
from tests.work.scenes import HitPage, answers, joined, running, signed_in

pytestmark = pytest.mark.django_db


def arrive(project, name="worker-1"):
    client = signed_in(joined(project, name).user)
    return client, client.get(reverse("work:hit", args=[project.pk]), follow=True)


def decisions():
    return list(Consent.objects.order_by("pk").values_list("version", "accepted"))


def test_the_text_comes_before_any_hit_and_accepting_again_records_nothing_more():
    project = running(consent=f"{CONSENT} <script>")
    client, page = arrive(project)
    assert "<strong>answers</strong>. &lt;script&gt;" in page.text
    assert not Hit.objects.exists()
    assert "Question 1 of 3" in press(client, page, "I agree").text
    consenting.decide(project.workers.get(), 1, accepted=True)
    assert decisions() == [(1, True)]


def test_the_text_comes_before_practice_too():
    project = running(consent=CONSENT)
    make_gold(project, "q0", "Cat", use="practice")
    client, page = arrive(project)
    assert "Text 0" not in client.get(reverse("work:practice", args=[project.pk]), follow=True).text
    assert "This is practice" in press(client, page, "I agree").text


def test_a_change_asks_again_but_only_after_the_hit_in_hand():
    project = running(rows=4, hit_size=2, consent=CONSENT)
    client, page = arrive(project)
    press(client, page, "I agree")
    setup.update(project, project.owner, consent="We publish your answers.")
    page = HitPage(client, project).submit("Cat", "Cat")
    assert answers(project) == ["Cat", "Cat"]
    assert "has changed since you agreed" in page.text
    assert "Question 1 of 2" in press(client, page, "I agree").text
    assert decisions() == [(1, True), (2, True)]


def test_a_text_that_changes_while_it_is_read_is_not_accepted():
    project = running(consent=CONSENT)
    client, page = arrive(project)
    setup.update(project, project.owner, consent="We publish your answers.")
    page = press(client, page, "I agree")
    assert (page.status_code, decisions()) == (409, [])
    assert "We publish" in page.text
    press(client, page, "I agree")
    assert decisions() == [(2, True)]


def test_withdrawing_returns_the_unsent_hit_and_can_be_taken_back():
    project = running(consent=CONSENT)
    client, page = arrive(project)
    press(client, page, "I agree")
    unsent, address = HitPage(client, project), reverse("work:consent", args=[project.pk])
    assert address in client.get(reverse("work:home")).text
    assert "have not agreed" in press(client, client.get(address), "Withdraw").text
    unsent.submit("Cat", "Cat", "Cat")
    assert answers(project) == []
    assert "1 has declined the consent text" in waiting.waiting_for(project)[0]
    assert "Question 1 of 3" in press(client, client.get(address), "I agree").text


def test_neither_an_override_nor_removing_the_text_serves_one_who_declined():
    project = running(consent=CONSENT)
    worker = members.change(joined(project), project.owner, always_serve=True)
    assert factories.next_hit(worker) == "consent_needed"
    consenting.decide(worker, 1, accepted=False)
    setup.update(project, project.owner, consent="")
    assert factories.next_hit(worker) == "no_consent"
    assert isinstance(factories.next_hit(joined(project, "worker-2")), Hit)
    consenting.decide(worker, 1, accepted=True)
    assert isinstance(factories.next_hit(worker), Hit)


@pytest.mark.parametrize("posted", [{}, {"version": "x"}, {"version": 1, "decision": "maybe"}])
def test_a_garbled_decision_is_refused(posted):
    client, page = arrive(running(consent=CONSENT))
    assert client.post(page.request["PATH_INFO"], posted).status_code == 400
    assert decisions() == []


def test_an_api_worker_accepts_before_taking_a_hit():
    project = running()
    owner = Api.of(project.owner, project)
    worker = Api.of(members.enrol(project, "worker-1").user, project)
    assert worker.get("consent/")["decision"] == "not_needed"
    worker.post("consent/", {"version": 1, "accepted": True}, 400)
    assert owner.patch("", {"consent": CONSENT})["consent"] == CONSENT
    offer = worker.post("hits/")
    assert (offer["hit"], offer["reason"], offer["try_later"]) == (None, "consent_needed", False)
    asked = {"version": 1, "text": CONSENT, "decision": "pending", "decided_at": None}
    asked["keep_withdrawn_answers"] = False
    assert worker.get("consent/") == asked
    assert owner.get("workers/")["results"][0]["status"] == "consent needed"
    worker.post("consent/", {"version": 1, "accepted": True}, 204)
    assert worker.get("consent/")["decided_at"]
    assert worker.post("hits/")["hit"]


def test_only_other_words_make_a_version_and_every_version_is_kept():
    project = running()
    client = signed_in(project.owner)
    for text in ("One\r\nline", "One\nline \n", "", "Two"):
        page = client.get(reverse("admin:projects_project_change", args=[project.pk]))
        assert press(client, page, "Save settings", consent=text).redirect_chain
    kept = Api.of(project.owner, project).get("consent/versions/")["results"]
    assert [(row["version"], row["text"]) for row in kept] == [(1, "One\nline"), (2, "Two")]
    assert "Version 1" in client.get(reverse("admin:consent", args=[project.pk])).text
    project.refresh_from_db()
    copy = cloning.clone(project, project.owner)
    assert list(copy.consent_texts.values_list("version", "text")) == [(1, "Two")]


def test_the_downloads_have_each_decision_with_its_version_and_time():
    project = running()
    first, _ = factories.crowd(project, 2)
    assert "consent" not in exported(project, "workers")[0]
    for version in (1, 2):
        setup.update(project, project.owner, consent=f"Text {version}")
        consenting.decide(first, version, accepted=version == 1)
    time = Consent.objects.get(version=2).created_at.isoformat("T", "seconds")
    assert [
        (row["standing"], row["consent"], row["consent_version"], row["consent_time"])
        for row in exported(project, "workers")
    ] == [("no consent", "declined", "2", time), ("consent needed", "", "", "")]
    assert [row["consent"] for row in exported(project, "consents")] == ["accepted", "declined"]


def has_answered(**settings):
    project = running(consent=CONSENT, **settings)
    worker = consenting.decide(joined(project), 1, accepted=True)
    factories.work(worker, "Cat")
    return project, worker


def visible(project):
    """The results' labels, and how many answers the download and the API have."""
    project.refresh_from_db()
    assert verifying.faults(project) == []
    labels = {row["label"] for row in exported(project, "results")}
    listed = Api.of(project.owner, project).rows("answers/")
    return labels, len(exported(project, "answers")), len(listed)


def test_answers_leave_with_consent_stay_paid_and_come_back_only_with_it():
    project, worker = has_answered()
    consenting.decide(worker, 1, accepted=False)
    assert visible(project) == ({""}, 0, 0)
    assert (project.spent, project.shortfall, project.workers.get().owed) == (3, 3, 3)
    members.change(worker, project.owner, blocked=False, left_out=False)
    assert visible(project) == ({""}, 0, 0)
    consenting.decide(worker, 1, accepted=True)
    assert visible(project) == ({"Cat"}, 3, 3)


def test_agreeing_again_does_not_undo_a_requesters_leaving_out():
    project, worker = has_answered()
    members.change(worker, project.owner, left_out=True)
    for accepted in False, True:
        consenting.decide(worker, 1, accepted=accepted)
    assert visible(project) == ({""}, 3, 3)


@pytest.mark.parametrize("keeps", [True, False])
def test_the_version_that_was_accepted_says_whether_answers_stay(keeps):
    project, worker = has_answered(keep_withdrawn_answers=keeps)
    client, address = signed_in(worker.user), reverse("work:consent", args=[project.pk])
    assert ("have sent stay in the results" in client.get(address).text) == keeps
    setup.update(project, project.owner, keep_withdrawn_answers=not keeps)
    page = client.get(address)
    assert ("earlier answers stay" in page.text) == keeps
    press(client, page, "I do not agree")
    assert visible(project) == (({"Cat"}, 3, 3) if keeps else ({""}, 0, 0))


def test_an_upgrade_takes_out_the_answers_of_those_who_had_withdrawn():
    project, _ = has_answered()
    project.workers.update(consented=False)
    migration = import_module("crowdplatform.projects.migrations.0023_earlier_withdrawals")
    migration.withdraw(apps, SimpleNamespace(connection=connection))
    assert visible(project) == ({""}, 0, 0)
