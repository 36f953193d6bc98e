"""Single sign-on, against a provider on loopback."""

import re
import socket
from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.test import Client
from django.urls import reverse

from crowdplatform.accounts.models import Identity, User
from crowdplatform.accounts.passwords import recovery
from crowdplatform.accounts.sign_on import identities, views
from crowdplatform.accounts.sign_on.provider import Rule
from crowdplatform.ops.configuration import checks
from crowdplatform.ops.database import first_start
from crowdplatform.projects.people import members
from tests import factories
from tests.accounts.signing_on import start
from tests.api.client import Api
from tests.console.page_forms import press
from tests.factories import PASSWORD
from tests.provider.server import LEADS, OPERATORS

pytestmark = pytest.mark.django_db
ADDRESS = "lead@example.org"


def path(page):
    return page.request["PATH_INFO"]


def test_a_first_visit_makes_an_account_that_outlasts_a_change_of_name(client, sign_on):
    page = sign_on(groups=[LEADS], email=ADDRESS, email_verified=True)
    user = get_user(client)
    assert path(page) == reverse("admin:projects_project_add")
    assert (user.username, user.email, user.has_usable_password()) == ("lead", ADDRESS, False)
    assert client.session.get_expiry_age() <= identities.WORD_HOLDS.total_seconds()

    client.logout()
    sign_on(preferred_username="renamed", email="new@example.org", email_verified=False)
    assert get_user(client) == user == User.objects.get(email=ADDRESS)


def test_groups_give_and_take_roles_at_each_sign_in(client, sign_on):
    for groups in ([], [LEADS], [LEADS, OPERATORS], []):
        sign_on(groups=groups)
        user = get_user(client)
        assert (user.is_staff, user.is_superuser) == (LEADS in groups, OPERATORS in groups)


def test_a_role_without_a_rule_is_given_by_hand(client, provider, sign_on, superuser):
    provider.configure(requesters=None)
    sign_on()
    user, admin = get_user(client), Client()
    admin.force_login(superuser)
    form = admin.get(reverse("admin:accounts_user_change", args=[user.pk]))
    press(admin, form, "Save", is_staff="on", is_superuser="on")
    assert not get_user(client).is_superuser
    sign_on()
    assert get_user(client).is_staff


def test_one_who_is_no_longer_allowed_is_refused_and_their_token_stops(client, provider, sign_on):
    provider.configure(allowed=Rule.parse("groups=staff"))
    assert "no access" in sign_on("outsider", groups=["guests"]).text
    assert not User.objects.exists()
    sign_on(groups=[LEADS])
    api = Api.of(get_user(client))
    client.logout()
    assert "no access" in sign_on(groups=[]).text
    assert get_user(client).is_anonymous
    api.get("me/", 401)


def test_a_locked_account_stays_locked(client, sign_on):
    sign_on()
    client.logout()
    User.objects.update(is_active=False)
    assert "no access" in sign_on().text
    assert "_auth_user_id" not in client.session


@pytest.mark.parametrize("is_verified", [False, True])
def test_neither_an_address_nor_a_name_opens_an_older_account(client, sign_on, is_verified):
    older = factories.user("lead", email=ADDRESS, is_superuser=True)
    page = sign_on(email=ADDRESS, email_verified=is_verified)
    page = press(client, page, "Connect", username="lead", password="a guess")
    assert "do not match" in page.text
    assert get_user(client).is_anonymous

    press(client, page, "Start with a new account")
    assert re.fullmatch(r"lead-\w{4}", get_user(client).username)
    assert not get_user(client).is_requester
    assert not older.identities.exists()


def test_an_older_account_is_connected_by_its_password_which_then_ends(client, sign_on):
    older = factories.user("older", email=ADDRESS.upper())
    page = sign_on(email=ADDRESS, email_verified=True, groups=[LEADS])
    press(client, page, "Connect", username="older", password=PASSWORD)
    assert get_user(client) == older == Identity.objects.get().user
    assert get_user(client).is_staff
    assert "Change password" not in client.get(reverse("accounts:account")).text
    assert not Client().login(username="older", password=PASSWORD)


def test_an_open_browser_is_not_enough_to_connect_its_account(client, sign_on, requester):
    client.force_login(requester)
    page = sign_on(groups=[LEADS])
    assert not Identity.objects.exists()
    press(client, page, "Connect", password=PASSWORD)
    assert Identity.objects.get().user == requester


@pytest.mark.parametrize(("role", "groups"), [("is_staff", []), ("is_superuser", [LEADS])])
def test_connecting_is_refused_where_it_would_take_a_role_away(client, sign_on, role, groups):
    factories.user("lead", **{role: True})
    page = press(client, sign_on(groups=groups), "Connect", username="lead", password=PASSWORD)
    assert "would take away" in page.text
    assert not Identity.objects.exists()
    assert Client().login(username="lead", password=PASSWORD)
    assert getattr(User.objects.get(), role)


def test_a_new_key_under_the_old_id_is_fetched(client, provider, sign_on):
    sign_on("first")
    provider.replace_key()
    sign_on("second")
    assert get_user(client).username == "second"


def test_the_log_says_why_an_address_gave_no_role(client, provider, sign_on, caplog):
    provider.configure(administrators=Rule.parse(f"email={ADDRESS}"))
    sign_on(email=ADDRESS)
    assert not get_user(client).is_superuser
    assert "xms_edov" in caplog.text
    sign_on(email=ADDRESS, xms_edov=True)
    assert get_user(client).is_superuser


def test_the_page_to_connect_expires(client, sign_on, monkeypatch):
    factories.user("lead")
    monkeypatch.setattr(views, "TIME_TO_CONNECT", timedelta(seconds=-1))
    assert "has expired" in sign_on().text
    form = {"username": "lead", "password": PASSWORD}
    assert "has expired" in client.post(reverse("accounts:connect"), form, follow=True).text
    assert not Identity.objects.exists()


def test_two_browsers_on_the_page_to_connect_end_with_one_account(sign_on):
    factories.user("lead")
    browsers = [Client() for _ in range(3)]
    pages = [sign_on(client=browser) for browser in browsers]
    for browser, page in zip(browsers[:2], pages, strict=False):
        press(browser, page, "Start with a new account")
    assert get_user(browsers[0]) == get_user(browsers[1]) == Identity.objects.get().user
    page = press(browsers[2], pages[2], "Connect", username="lead", password=PASSWORD)
    assert "connected already" in page.text
    assert User.objects.count() == 2


@pytest.mark.parametrize(
    ("claims", "username"),
    [
        ({"preferred_username": "<b>a b</b>\0"}, "b-a-b-b"),
        ({"preferred_username": "x" * 300}, "x" * 60),
        ({"preferred_username": 7, "email": ADDRESS, "email_verified": "true"}, ADDRESS),
        ({"preferred_username": "", "email": ADDRESS}, "user"),
    ],
)
def test_any_claims_make_a_valid_username(client, sign_on, claims, username):
    sign_on(**claims)
    assert get_user(client).username == username


def test_each_tab_goes_on_to_its_own_page_on_this_site(client, provider):
    wanted = {"/account/": "/account/", "//testserver:1/": "/"}
    replies = [provider.reply_to(start(client, next=to), "lead") for to in wanted]
    assert [client.get(reply).url for reply in replies] == list(wanted.values())
    assert client.get(replies[0]).url == "/"  # As after the Back button.


def test_a_reply_is_only_for_the_browser_and_the_attempt_that_asked(client, provider):
    other = Client()
    assert "has expired" in other.get(provider.reply_to(start(client), "lead"), follow=True).text
    reply = provider.reply_to(start(client).replace("nonce=", "nonce=other"), "lead")
    assert "is not working" in client.get(reply, follow=True).text
    assert not User.objects.exists()


def test_a_refusal_at_the_provider_leads_back_to_signing_in(client, provider):
    reply = provider.reply_to(start(client), "lead").replace("code=", "error=access_denied&unused=")
    assert "did not sign you in" in client.get(reply, follow=True).text


def test_the_operator_is_told_of_a_wrong_secret(provider, sign_on, caplog):
    provider.configure(client_secret="mistyped")
    assert "is not working" in sign_on().text
    assert "invalid_client" in caplog.text
    assert "mistyped" not in caplog.text


def test_a_provider_that_is_down_is_reported(client, provider):
    assert checks.provider_answers() == []
    with socket.socket() as closed:  # Bound, so that nothing else can listen there.
        closed.bind(("127.0.0.1", 0))
        provider.configure(issuer=f"http://127.0.0.1:{closed.getsockname()[1]}")
        assert "is not working" in client.get("/sign-on/", follow=True).text
        assert [warning.id for warning in checks.provider_answers()] == ["ops.W003"]


def test_without_passwords_no_page_takes_or_makes_one(client, provider, sign_on, settings, project):
    settings.PASSWORDS, settings.SENDS_MAIL = False, True
    older, invitation = project.owner, f"/join/{members.invite(project, project.owner).secret}/"
    new = dict.fromkeys(["password1", "password2", "new_password"], "staple battery horse")
    refused = [
        client.post("/sign-in/", {"username": older.username, "password": PASSWORD}),
        client.post(invitation, {"username": "newcomer"} | new),
        client.post("/reset/", {"email": ADDRESS}),
        client.get(recovery.reset_path(older)),
    ]
    for address in ("/sign-in/", invitation):
        assert "password" not in client.get(address).text.lower()
    assert first_start.ensure_operator() == []

    sign_on("requester", groups=[OPERATORS])
    assert get_user(client) != older
    refused += [
        client.post(reverse("admin:password-link", args=[older.pk])),
        client.post(reverse("admin:accounts_user_add"), {"username": "added"} | new),
    ]
    assert {reply.status_code for reply in refused} == {403}
    assert User.objects.count() == 2


@pytest.mark.parametrize(
    ("rule", "claims", "matches"),
    [
        ("groups=a; groups=cn=b,ou=c", {"groups": ["cn=b,ou=c"]}, True),
        ("groups=lead", {"groups": "team-leads"}, False),
        ("groups=None", {}, False),
        ("realm.roles=lead", {"realm": {"roles": ["lead"]}}, True),
        ("realm.roles=lead", {"realm": "lead"}, False),
        ("https://example.org/role=lead", {"https://example.org/role": "lead"}, True),
        ("is_lead=true", {"is_lead": True}, True),
        (f"email={ADDRESS}", {"email": ADDRESS.upper(), "email_verified": True}, True),
        (f"email={ADDRESS}", {"email": ADDRESS, "email_verified": "false"}, False),
        (f"email={ADDRESS}", {"email": ADDRESS}, False),
    ],
)
def test_a_rule_matches_whole_values(rule, claims, matches):
    assert Rule.parse(rule).matches(claims) is matches
