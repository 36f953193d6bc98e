import pytest
from django.test import Client
from django.urls import reverse

from crowdplatform.accounts.models import User
from crowdplatform.accounts.passwords.recovery import reset_path
from tests.factories import PASSWORD

pytestmark = pytest.mark.django_db
NEW = {"new_password1": "another long password", "new_password2": "another long password"}


@pytest.fixture
def user():
    return User.objects.create_user("worker-1", "worker-1@example.org", PASSWORD)


def sign_in(client, username="worker-1", password=PASSWORD, **fields):
    fields |= {"username": username, "password": password}
    return client.post(reverse("accounts:sign-in"), fields)


def is_signed_in(client):
    return client.get(reverse("work:home")).status_code == 200


def test_workers_land_on_their_work_and_requesters_in_the_admin(user):
    User.objects.create_user("requester", password=PASSWORD, is_staff=True)
    assert sign_in(Client()).url == reverse("work:home")
    assert sign_in(Client(), "requester").url == reverse("admin:index")


def test_next_is_followed_only_within_the_site(user):
    assert sign_in(Client(), next="/account/").url == "/account/"
    assert sign_in(Client(), next="https://example.org/").url == reverse("work:home")


def test_a_name_counts_as_a_phone_types_it(user):
    assert sign_in(Client(), " Worker-1 ").status_code == 302


def test_a_wrong_name_and_a_wrong_password_read_alike(user):
    for response in sign_in(Client(), "nobody"), sign_in(Client(), password="wrong"):
        assert "That username and password do not match." in response.text


def test_signing_out_takes_a_post(client, user):
    sign_in(client)
    assert client.get(reverse("accounts:sign-out")).status_code == 405
    assert is_signed_in(client)
    client.post(reverse("accounts:sign-out"))
    assert not is_signed_in(client)


def test_changing_the_password_needs_the_old_one_and_signs_other_browsers_out(client, user):
    other = Client()
    sign_in(client)
    sign_in(other)
    client.post(reverse("accounts:account"), NEW | {"old_password": "wrong"})
    assert is_signed_in(other)
    client.post(reverse("accounts:account"), NEW | {"old_password": PASSWORD})
    assert is_signed_in(client)
    assert not is_signed_in(other)
    assert sign_in(other, password=NEW["new_password1"]).status_code == 302


def test_changing_the_email_address_needs_the_password(client, user, settings):
    settings.SENDS_MAIL = True
    sign_in(client)
    for password, expected in ("wrong", "worker-1@example.org"), (PASSWORD, "new@example.org"):
        client.post(reverse("accounts:account"), {"email": "new@example.org", "password": password})
        user.refresh_from_db()
        assert user.email == expected


def test_a_single_project_account_cannot_be_given_a_password(client):
    client.force_login(User.objects.create_user("worker-2", single_project=True))
    assert client.post(reverse("accounts:account"), NEW).status_code == 403


def test_without_mail_an_administrators_link_resets_the_password(client, user, mailoutbox):
    response = client.post(reverse("accounts:reset"), {"email": user.email})
    assert "This site sends no email" in response.text
    assert mailoutbox == []
    client.post(client.get(reset_path(user)).url, NEW)
    assert sign_in(Client(), password=NEW["new_password1"]).status_code == 302
