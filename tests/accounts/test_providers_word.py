"""What the sign-on provider last said of a person holds for a day, and for no longer."""

from datetime import timedelta

import pytest
from django.contrib.auth import get_user
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from crowdplatform.accounts.models import Identity, User
from crowdplatform.accounts.sign_on.provider import Rule
from crowdplatform.accounts.tasks import renew_sign_on
from tests.api.client import Api
from tests.console.page_forms import press
from tests.provider.server import LEADS, OPERATORS

pytestmark = pytest.mark.django_db
PASSWORD = "staple battery horse"
#: Entra ID sends this in place of more than 200 groups.
POINTER = {"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": "unused"}}}
NO_GROUPS_TOLD = [POINTER, {"hasgroups": True}, {"breaks_userinfo": True}]


@pytest.fixture
def wait(monkeypatch):
    def move_the_clock(hours):
        later = timezone.now() + timedelta(hours=hours)
        monkeypatch.setattr(timezone, "now", lambda: later)

    return move_the_clock


def by_password(browser):
    return browser.post(reverse("accounts:sign-in"), {"username": "lead", "password": PASSWORD})


def test_a_token_stops_a_day_after_the_last_sign_on_and_works_after_the_next(client, sign_on, wait):
    sign_on(groups=[LEADS])
    api = Api.of(get_user(client))
    wait(23)
    api.get("projects/")
    wait(2)
    assert "single sign-on" in api.get("projects/", 401)["error"]["message"]
    with pytest.raises(CommandError, match="single sign-on"):
        call_command("token", "lead")
    sign_on(groups=[LEADS])
    api.get("projects/")


def renew():
    """Run the background job for whomever it is due, and return for how many it was."""
    runs = renew_sign_on.take_due()
    for run in runs:
        renew_sign_on(run.subject)
    return len(runs)


def test_a_token_lives_on_for_as_long_as_the_provider_vouches(client, provider, sign_on, wait):
    sign_on(groups=[LEADS])
    wait(2)
    assert renew() == 0  # Nobody has a token.
    api = Api.of(get_user(client))
    for _ in range(3):
        assert [renew(), renew()] == [1, 0]
        wait(23)
        api.get("projects/")

    provider.set_claims("lead", {"groups": []})
    renew()
    api.get("projects/", 403)

    provider.remove("lead")
    wait(23)
    renew()
    assert Identity.objects.get().refresh_token == ""
    wait(2)
    assert renew() == 0
    api.get("me/", 401)


def test_a_provider_that_fails_is_asked_again_later(client, provider, settings, sign_on, wait):
    sign_on(groups=[LEADS])
    api, secret = Api.of(get_user(client)), settings.SIGN_ON.client_secret
    provider.configure(client_secret="mistyped")
    wait(25)
    assert [renew(), renew()] == [1, 0]
    api.get("projects/", 401)
    provider.configure(client_secret=secret)
    wait(1)
    renew()
    api.get("projects/")


def test_a_password_from_an_administrator_and_its_session_end_then_too(
    client, sign_on, superuser, wait
):
    sign_on(groups=[LEADS])
    admin, browser = Client(), Client()
    admin.force_login(superuser)
    form = admin.get(reverse("admin:accounts_user_change", args=[get_user(client).pk]))
    press(admin, form, "Save", new_password=PASSWORD)
    wait(23)
    by_password(browser)
    assert get_user(browser).is_staff
    wait(2)
    assert get_user(browser).is_anonymous
    assert "single sign-on" in by_password(browser).context["form"].non_field_errors()[0]


def test_accounts_stand_alone_once_the_operator_turns_sign_on_off(client, sign_on, settings, wait):
    sign_on(groups=[LEADS])
    api = Api.of(get_user(client))
    wait(25)
    settings.SIGN_ON = None
    api.get("projects/")


@pytest.mark.parametrize("claims", NO_GROUPS_TOLD)
def test_a_role_outlasts_missing_groups_only_while_the_last_word_holds(
    client, sign_on, wait, caplog, claims
):
    sign_on(groups=[LEADS])
    client.logout()
    wait(23)
    sign_on(**claims)
    assert (get_user(client).is_staff, get_user(client).is_superuser) == (True, False)
    assert "did not send the claim groups" in caplog.text
    wait(2)
    assert get_user(client).is_anonymous
    assert "did not confirm your role" in sign_on(**claims).text
    assert not get_user(client).is_requester
    sign_on(groups=[LEADS])
    assert get_user(client).is_staff


def test_an_id_token_is_enough_when_userinfo_fails(client, provider, sign_on, caplog):
    provider.configure(administrators=Rule.parse(f"roles={OPERATORS}"))
    sign_on(roles=[OPERATORS], breaks_userinfo=True)
    assert get_user(client).is_superuser
    assert "userinfo" in caplog.text


@pytest.mark.parametrize("claims", NO_GROUPS_TOLD)
def test_missing_groups_admit_no_stranger_and_end_nobodys_day(
    client, provider, sign_on, wait, claims
):
    provider.configure(allowed=Rule.parse("groups=staff"))
    assert "is not working" in sign_on("stranger", **claims).text
    assert not User.objects.exists()
    sign_on(groups=["staff"])
    api = Api.of(get_user(client))
    wait(23)
    sign_on(**claims)
    api.get("me/")
    wait(2)
    assert "is not working" in sign_on(**claims).text
    api.get("me/", 401)
