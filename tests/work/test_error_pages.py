import pytest
from django.test import Client
from django.urls import reverse
from django.views import defaults


@pytest.mark.django_db
def test_errors_are_explained_in_the_sites_own_design(client, rf):
    for response, status, words in [
        (client.get("/nowhere/"), 404, "There is no such page"),
        (client.get(reverse("work:media", args=[1])), 403, "Sign in to see this."),
        (Client(enforce_csrf_checks=True).post(reverse("accounts:sign-in")), 403, "out of date"),
        (defaults.bad_request(rf.get("/"), None), 400, "could not be read"),
        (defaults.server_error(rf.get("/")), 500, "Something went wrong"),
    ]:
        assert response.status_code == status
        assert words in response.text
        assert "site.css" in response.text
