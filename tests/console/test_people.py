"""Invitations, sharing, accounts and tokens."""

import re
from datetime import timedelta

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.console.progress import log
from crowdplatform.projects import history
from tests import factories
from tests.console.scenes import answer_all, url, words


def invite(console, project, **form):
    page = console.post(url("invitations", project), {"days": 14} | form, follow=True)
    return page.context["links"][0][:2]


def test_a_link_works_until_it_is_revoked(console, project):
    invitation, address = invite(console, project, audience="team")
    assert "Type it again" in words(Client().get(address))
    assert "Revoked" in words(console.post(url("revoke", project, invitation.pk), follow=True))
    assert "Type it again" not in Client().get(address).text


def test_an_expired_link_is_no_longer_offered(console, project):
    invitation, address = invite(console, project, audience="team", days=2)
    assert invitation.expires_at - timezone.now() < timedelta(days=2)
    project.invitations.update(expires_at=timezone.now())
    page = console.get(url("invitations", project))
    assert "Expired" in words(page)
    assert address not in page.text


def test_a_panel_link_has_prolifics_placeholders_and_a_completion_code(console, project):
    invitation, address = invite(console, project, audience="panel")
    assert "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID=" in address
    assert re.fullmatch("[0-9A-F]{8}", invitation.completion_code)
    assert invitation.completion_code in words(console.get(url("invitations", project)))


def test_a_link_that_cannot_work_is_refused(console, project):
    for form, reason in (
        ({"days": 0}, "from 1 to 365 days"),
        ({"completion_url": "javascript:alert(1)"}, "Enter a valid URL"),
        ({"completion_code": "x" * 101}, "at most 100 characters"),
    ):
        sent = {"audience": "panel", "days": 14} | form
        assert reason in words(console.post(url("invitations", project), sent))
    assert not project.invitations.exists()


def test_sharing_lets_a_requester_in_and_removing_shuts_them_out(
    console, client, project, worker, other_requester
):
    client.force_login(other_requester)
    assert "no requester" in words(console.post(url("sharing", project), {"username": worker.name}))
    console.post(url("sharing", project), {"username": " Other-Requester"})
    assert project.name in words(client.get(reverse("admin:index"), follow=True))
    console.post(url("unshare", project, other_requester.pk))
    assert client.get(url("dashboard", project)).status_code == 404


def test_the_log_pages_back_to_its_first_line(console, project):
    for n in range(log.PAGE_SIZE):
        history.log(project, None, f"Line {n}.")
    newest = console.get(url("log", project))
    older = console.get(url("log", project, before=newest.context["older"]))
    assert newest.context["events"] + older.context["events"] == list(
        project.events.order_by("-pk")
    )
    assert older.context["older"] is None


def test_the_administrator_makes_a_requester_who_chooses_their_own_password(client, superuser):
    client.force_login(superuser)
    made = client.post(reverse("admin:accounts_user_add"), {"username": "new", "is_staff": "on"})
    newcomer = Client()
    form = newcomer.get(made.context["link"], follow=True).request["PATH_INFO"]
    newcomer.post(form, dict.fromkeys(("new_password1", "new_password2"), factories.PASSWORD))
    account = User.objects.get(username="new")
    assert account.check_password(factories.PASSWORD)
    assert (account.is_requester, account.is_superuser) == (True, False)
    assert "is taken" in words(client.post(reverse("admin:accounts_user_add"), {"username": "NEW"}))


def test_the_administrator_cannot_lock_themselves_out(client, superuser):
    client.force_login(superuser)
    client.post(reverse("admin:accounts_user_change", args=[superuser.pk]), {"username": "root"})
    refused = client.post(reverse("admin:accounts_user_delete", args=[superuser.pk]))
    assert "cannot delete your own account" in words(refused)
    superuser.refresh_from_db()
    assert (superuser.username, superuser.is_superuser, superuser.is_active) == ("root", True, True)


def test_deleting_an_owner_moves_their_projects(client, superuser, project, other_requester):
    client.force_login(superuser)
    address = reverse("admin:accounts_user_delete", args=[project.owner_id])
    client.post(address, {"heir": other_requester.pk})
    project.refresh_from_db()
    assert project.owner == other_requester
    assert not User.objects.filter(username="requester").exists()


def test_deleting_a_worker_warns_of_debts_and_keeps_the_books(client, superuser, project):
    worker = answer_all(project, "leaver", "yes")
    client.force_login(superuser)
    address = reverse("admin:accounts_user_delete", args=[worker.user_id])
    assert "still owed 10" in words(client.get(address))
    client.post(address)
    worker.refresh_from_db()
    assert (worker.user, worker.earned, worker.answers.count()) == (None, 10, 10)


def test_a_token_is_shown_once_and_only_its_owner_revokes_it(console, client, other_requester):
    made = console.post(reverse("admin:tokens"), {"name": "Nightly"}, follow=True)
    secret, (token,) = made.context["secret"], made.context["tokens"]
    assert secret not in console.get(reverse("admin:tokens")).text

    def status():
        return (
            Client()
            .get("/api/v1/projects/", headers={"Authorization": f"Token {secret}"})
            .status_code
        )

    client.force_login(other_requester)
    assert client.post(reverse("admin:revoke-token", args=[token.pk])).status_code == 404
    assert status() == 200
    console.post(reverse("admin:revoke-token", args=[token.pk]))
    assert status() == 401
