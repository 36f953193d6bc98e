import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.accounts.rate_limits import limits
from crowdplatform.projects.models import Invitation
from crowdplatform.projects.people import members
from tests.factories import PASSWORD
from tests.work.scenes import HitPage, joined, running

pytestmark = pytest.mark.django_db


def link(project, **options):
    return reverse(
        "work:invitation", args=[members.invite(project, project.owner, **options).secret]
    )


def sign_up(client, url, name="worker-1", password=PASSWORD):
    fields = {"username": name, "password1": password, "password2": password, "is_staff": "on"}
    return client.post(url, fields, follow=True)


def enter(url, participant):
    client = Client()
    return client, client.post(f"{url}?PROLIFIC_PID={participant}", {"participant": participant})


def test_signing_up_leads_straight_to_a_hit(client):
    assert "Question 1 of 3" in sign_up(client, link(running())).text
    assert not get_user(client).is_requester


@pytest.mark.parametrize(
    ("name", "password", "message"),
    [("Requester", PASSWORD, "already exists"), ("worker-1", "password", "too common")],
)
def test_a_taken_name_or_a_weak_password_is_refused(client, name, password, message):
    assert message in sign_up(client, link(running()), name, password).text
    assert User.objects.count() == 1


def test_an_account_joins_another_project_only_by_a_post(client):
    client.force_login(joined(running()).user)
    project = running()
    url = link(project)
    client.get(url)
    assert not project.workers.exists()
    assert client.post(url).url == client.get(url).url == reverse("work:hit", args=[project.pk])


@pytest.mark.parametrize("for_panel", [False, True])
@pytest.mark.parametrize("ended", ["expires_at", "revoked_at"])
def test_an_ended_invitation_makes_no_account(client, ended, for_panel):
    url = link(running(), for_panel=for_panel)
    Invitation.objects.update(**{ended: timezone.now()})
    assert sign_up(client, url).status_code == enter(url, "p1")[1].status_code == 410
    assert User.objects.count() == 1


def test_one_browser_signing_up_again_and_again_does_not_stop_the_next(client, monkeypatch):
    monkeypatch.setattr(limits, "SIGN_UPS_A_BROWSER", 2)
    url = link(running())
    statuses = []
    for number in range(3):
        client.get(url)
        statuses.append(sign_up(client, url, f"worker-{number}").status_code)
        client.post(reverse("accounts:sign-out"))
    assert statuses == [200, 200, 429]
    colleague = Client()
    colleague.get(url)
    assert sign_up(colleague, url, "worker-9").status_code == 200


def test_a_flooded_invitation_stops_and_a_new_one_works(monkeypatch):
    monkeypatch.setattr(limits, "SIGN_UPS_AN_ADDRESS", 2)
    project = running()
    url = link(project, for_panel=True)
    assert [enter(url, f"p{number}")[1].status_code for number in range(3)] == [302, 302, 429]
    assert enter(url, "p0")[1].status_code == 302
    assert enter(link(project, for_panel=True), "p2")[1].status_code == 302


def test_a_participant_gets_the_code_after_their_work_and_not_before():
    project = running(r_max=1)
    url = link(project, for_panel=True, completion_code="C0DE & CO")
    assert 'value="p1"' in Client().get(f"{url}?PROLIFIC_PID=p1&STUDY_ID=s&SESSION_ID=t").text
    page = HitPage(enter(url, "p1")[0], project)
    assert "C0DE" not in page.html
    finish = page.submit("Cat", "Cat", "Cat").text
    assert "https://app.prolific.com/submissions/complete?cc=C0DE+%26+CO" in finish
    latecomer = enter(url, "p2")[0].get(reverse("work:hit", args=[project.pk])).text
    assert "C0DE" not in latecomer
    assert "return the study" in latecomer


def test_an_id_resumes_its_own_work_and_opens_no_other_project():
    first, second = running(), running()
    url = link(first, for_panel=True)
    client, _ = enter(url, "p1")
    assert get_user(enter(url, "p1")[0]) == get_user(client)
    assert get_user(enter(link(second, for_panel=True), "p1")[0]) != get_user(client)
    assert client.get(reverse("work:hit", args=[second.pk])).status_code == 404
    assert client.post(link(second)).status_code == 403


def test_an_id_never_opens_an_ordinary_or_an_api_account():
    project = running()
    joined(project, "worker-1")
    members.enrol(project, "worker-2")
    url = link(project, for_panel=True)
    for name in "worker-1", "worker-2":
        client, response = enter(url, name)
        assert "cannot be used here" in response.text
        assert get_user(client).is_anonymous
    assert get_user(enter(url, "requester")[0]) != project.owner


@pytest.mark.parametrize("ended", [None, "expires_at", "revoked_at"])
@pytest.mark.parametrize(
    ("first", "then"), [("abc1", "abc1"), ("abc1", "ABC1"), ("Émile", "éMILE")]
)
def test_a_participant_who_returns_reaches_their_own_work_and_code(ended, first, then):
    project = running()
    url = link(project, for_panel=True, completion_code="C0DE")
    HitPage(enter(url, first)[0], project).submit("Cat", "Cat", "Cat")
    if ended:
        Invitation.objects.update(**{ended: timezone.now()})
    assert 'name="participant"' in Client().get(url).text
    client, reply = enter(url, then)
    assert "C0DE" in client.get(reply.url).text
    assert [worker.name for worker in project.workers.all()] == [first]


def test_guessing_ids_at_an_ended_link_is_limited(monkeypatch):
    monkeypatch.setattr(limits, "SIGN_UPS_AN_ADDRESS", 2)
    url = link(running(), for_panel=True)
    Invitation.objects.update(revoked_at=timezone.now())
    assert [enter(url, f"p{number}")[1].status_code for number in range(3)] == [410, 410, 429]
