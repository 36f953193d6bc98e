from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.exceptions import ValidationError
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from crowdplatform.accounts.models import Allowance, ResetRequest, User
from crowdplatform.accounts.passwords import recovery
from crowdplatform.accounts.rate_limits import allowances, limits
from crowdplatform.accounts.rate_limits.allowances import Limit
from tests.factories import PASSWORD

pytestmark = pytest.mark.django_db
OFFICE, HOME = "192.0.2.1", "192.0.2.2"


@pytest.fixture(autouse=True)
def colleagues(db):
    for name in "worker-1", "worker-2":
        User.objects.create_user(name, f"{name}@example.org", PASSWORD)


def sign_in(name, password=PASSWORD, address=OFFICE, browser=None):
    fields = {"username": name, "password": password}
    url = reverse("accounts:sign-in")
    return (browser or Client()).post(url, fields, REMOTE_ADDR=address).status_code


def guess(name, times, **options):
    return [sign_in(name, "wrong", **options) for _ in range(times)]


def test_guessing_is_stopped_until_the_time_is_up():
    assert guess("worker-1", limits.GUESSES + 1) == [200] * limits.GUESSES + [429]
    assert sign_in("WORKER-1") == 429
    Allowance.objects.update(expires_at=timezone.now())
    assert sign_in("worker-1") == 302


@pytest.mark.parametrize("is_known", [False, True])
def test_a_new_password_lifts_the_lockout(is_known):
    browser, new = Client(), "staple battery horse"
    if is_known:
        sign_in("worker-1", browser=browser)
    assert guess("worker-1", limits.GUESSES + 1, browser=browser)[-1] == 429
    phone = Client()
    page = phone.get(recovery.reset_path(User.objects.get(username="worker-1")))
    phone.post(page.url, {"new_password1": new, "new_password2": new})
    assert sign_in("worker-1", new, browser=browser) == 302
    assert guess("worker-1", limits.GUESSES + 1, browser=browser)[-1] == 429


def test_signing_in_often_is_no_offence():
    assert {sign_in("worker-1") for _ in range(limits.GUESSES + 2)} == {302}


def test_one_guesser_locks_out_neither_the_office_nor_their_victim():
    own_browser = Client()
    sign_in("worker-1", browser=own_browser)
    own_browser.post(reverse("accounts:sign-out"))
    assert guess("worker-1", limits.GUESSES + 1)[-1] == 429
    assert sign_in("worker-2") == 302
    assert sign_in("worker-1", browser=own_browser) == 302
    assert sign_in("worker-1", address=HOME) == 302


def test_a_known_browser_is_known_for_its_own_user_only():
    browser = Client()
    sign_in("worker-2", browser=browser)
    guess("worker-1", limits.GUESSES)
    assert sign_in("worker-1", browser=browser) == 429


def test_an_address_that_tries_many_names_gets_fewer_guesses_but_stays_open(monkeypatch):
    monkeypatch.setattr(limits, "SUSPECT_FAILURES", 5)
    for number in range(5):
        guess(f"nobody-{number}", 1)
    assert guess("worker-1", 4) == [200, 200, 200, 429]
    assert sign_in("worker-2") == 302


def test_guesses_from_many_addresses_add_up(monkeypatch):
    monkeypatch.setattr(limits, "GUESSES_FROM_ANYWHERE", 3)
    statuses = [sign_in("worker-1", "wrong", f"192.0.2.{host}") for host in range(1, 5)]
    assert statuses == [200, 200, 200, 429]


def test_an_ipv6_network_counts_as_one_address():
    for host in range(limits.GUESSES):
        sign_in("worker-1", "wrong", f"2001:db8::{host + 1}")
    assert sign_in("worker-1", address="2001:db8::ffff") == 429
    assert sign_in("worker-1", address="2001:db8:0:1::1") == 302


def test_a_mailbox_cannot_be_flooded_and_others_can_still_reset(settings):
    settings.SENDS_MAIL = True
    statuses = [
        Client().post(reverse("accounts:reset"), {"email": f"{name}@example.org"}).status_code
        for name in ["worker-1"] * (limits.RESETS_A_MAILBOX + 1) + ["worker-2"]
    ]
    assert statuses == [302] * limits.RESETS_A_MAILBOX + [429, 302]
    assert ResetRequest.objects.count() == limits.RESETS_A_MAILBOX + 1


def test_lapsed_counts_are_cleared_away():
    allowances.spend(Limit(("old",), 1, 1))
    Allowance.objects.update(expires_at=timezone.now())
    allowances.spend(Limit(("new",), 1, 1))
    assert Allowance.objects.count() == 1


@pytest.mark.django_db(transaction=True)
def test_attempts_made_at_once_cannot_pass_a_limit():
    def is_allowed(_):
        try:
            allowances.spend(Limit(("together",), 5, 1))
        except ValidationError:
            return False
        finally:
            connection.close()
        return True

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(is_allowed, range(16))) == 5
