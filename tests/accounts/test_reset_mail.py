from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from django.test.utils import override_script_prefix
from django.urls import reverse
from django.utils import timezone

from crowdplatform.accounts.models import ResetRequest, User
from crowdplatform.accounts.passwords import reset_mail
from crowdplatform.accounts.tasks import send_reset_mail
from crowdplatform.background.models import Lease
from crowdplatform.ops.configuration import environment
from tests.factories import PASSWORD
from tests.mail_server import MailServer

pytestmark = [
    pytest.mark.django_db,
    pytest.mark.services,
    pytest.mark.filterwarnings("ignore:Session.login_data is deprecated"),
]
NEW = {"new_password1": "another long password", "new_password2": "another long password"}


@pytest.fixture(autouse=True)
def user(db):
    return User.objects.create_user("worker-1", "worker-1@example.org", PASSWORD)


@pytest.fixture
def server(request, tmp_path, settings, monkeypatch):
    """The site's mail server, not yet started."""
    server = MailServer(tmp_path, getattr(request, "param", "smtp+tls"))
    monkeypatch.setenv("SSL_CERT_FILE", str(server.certificate))
    monkeypatch.setenv("EMAIL_URL", server.url)
    for name, value in environment.mail("EMAIL_URL").items():
        setattr(settings, name, value)
    settings.SENDS_MAIL = True
    return server


def ask(email="worker-1@example.org"):
    client = Client()
    client.post(reverse("accounts:reset"), {"email": email})
    return client


def told(client):
    return client.get(reverse("accounts:reset-asked"))


def tick(after=timedelta(0)):
    ResetRequest.objects.update(
        not_before=F("not_before") - after, created_at=F("created_at") - after
    )
    Lease.objects.update(not_before=F("not_before") - after)
    for run in send_reset_mail.take_due():
        send_reset_mail(run.subject)


@pytest.mark.parametrize("server", ["smtp+tls", "smtp+ssl"], indirect=True)
def test_a_mailed_link_sets_a_new_password_once(server, user):
    with server:
        client = ask("Worker-1@example.org")
        assert server.inbox == []
        assert "Refresh" in told(client)
        tick()
        tick(after=timedelta(seconds=11))
    assert [message["To"] for message in server.inbox] == [user.email]
    assert "Refresh" not in told(client)
    [link] = server.links
    client.post(client.get(link).url, NEW)
    user.refresh_from_db()
    assert user.check_password(NEW["new_password1"])
    assert "This link no longer works" in Client().get(link).text


def test_with_the_server_down_the_page_says_so_and_the_link_comes_later(server):
    client = ask()
    tick()
    assert "no link has been sent yet" in told(client).text
    with server:
        tick()
        assert server.inbox == []
        tick(after=reset_mail.FIRST_PAUSE)
    assert len(server.inbox) == 1
    assert "no link has been sent yet" not in told(client).text


def test_the_pauses_grow_to_a_limit_and_end_after_a_day(server, caplog):
    ask()
    pauses = []
    for _ in range(9):
        started = timezone.now()
        tick(after=reset_mail.LONGEST_PAUSE)
        pauses.append(ResetRequest.objects.get().not_before - started)
    for pause, seconds in zip(pauses, [5, 10, 20, 40, 80, 160, 320, 600, 600], strict=True):
        assert seconds <= pause.total_seconds() < 2 * seconds
    with server:
        tick(after=reset_mail.GIVE_UP_AFTER)
    assert (server.inbox, ResetRequest.objects.count()) == ([], 0)
    assert "given up" in caplog.text


def test_a_job_is_taken_once_and_again_if_it_is_lost(server):
    ask()
    assert [len(send_reset_mail.take_due()) for _ in range(2)] == [1, 0]
    with server:
        tick(after=timedelta(seconds=11))
    assert len(server.inbox) == 1


def test_no_link_goes_to_a_server_that_is_not_trusted(server, monkeypatch, caplog):
    monkeypatch.delenv("SSL_CERT_FILE")
    client = ask()
    with server:
        tick()
    assert server.inbox == []
    assert "CERTIFICATE_VERIFY_FAILED" in caplog.text
    assert "no link has been sent yet" in told(client).text


@pytest.mark.parametrize(("refusal", "mails"), [("450 Try later", 1), ("550 No such mailbox", 0)])
def test_only_a_temporary_refusal_is_tried_again(server, refusal, mails):
    ask()
    with server:
        server.refusal = refusal
        tick()
        server.refusal = None
        tick(after=reset_mail.FIRST_PAUSE)
    assert (len(server.inbox), ResetRequest.objects.count()) == (mails, 0)


def test_the_page_never_tells_who_has_an_account(server):
    clients = ask(), ask("nobody@example.org")

    def pages():
        return {(page.text, page.get("Refresh")) for page in map(told, clients)}

    assert len(pages()) == 1
    tick()
    assert len(pages()) == 1
    with server:
        server.refusal = "450 Try later"
        tick(after=reset_mail.FIRST_PAUSE)
    assert len(pages()) == 1


@pytest.mark.parametrize("prefix_of_thread", ["/", "/crowd/"])
def test_the_link_has_the_sites_prefix_once(server, prefix_of_thread):
    with override_script_prefix("/crowd/"):
        Client().post("/reset/", {"email": "worker-1@example.org"})
    with server, override_script_prefix(prefix_of_thread):
        tick()
    assert server.links[0].startswith("http://testserver/crowd/reset/")
