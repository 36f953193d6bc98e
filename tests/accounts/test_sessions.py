from django.contrib.auth import BACKEND_SESSION_KEY

from tests import factories


def test_a_session_ends_when_its_account_is_locked(db, client):
    user = factories.user("worker")
    client.force_login(user)
    assert client.get("/").status_code == 200
    user.is_active = False
    user.save()
    assert client.get("/").status_code == 302


def test_a_session_names_the_backend_that_released_sessions_name(db, client):
    client.force_login(factories.user("worker"))
    assert client.session[BACKEND_SESSION_KEY] == "crowdplatform.accounts.backends.Backend"
