"""What each page shows, and to whom. The routes come from the URLs, so none is left out."""

import pytest
from django.test import Client
from django.urls import reverse

from tests.console.scenes import BUTTONS, PAGES, ROUTES, Busy, facts, url


def test_the_owner_a_colleague_and_the_administrator_open_every_page(client, busy, superuser):
    for user in (busy.project.owner, busy.colleague, superuser):
        client.force_login(user)
        opened = {page: client.get(busy.url(page)).status_code for page in PAGES}
        assert opened == dict.fromkeys(PAGES, 200)


def test_looking_changes_nothing(console, busy):
    before = facts()
    for route in ROUTES:
        reply = console.get(busy.url(route), busy.form())
        assert reply.status_code == (405 if route in BUTTONS else 200 if route in PAGES else 302)
        assert "default-src 'self'" in reply["Content-Security-Policy"]
    assert facts() == before


def test_another_requester_finds_the_project_in_no_list(client, busy, other_requester):
    client.force_login(other_requester)
    for page in ("projects_project_changelist", "without-data"):
        assert busy.project.name not in client.get(reverse(f"admin:{page}")).text


def test_another_projects_ids_give_404_and_change_nothing(console, busy, requester):
    """Both projects are this requester's, so only the address stands in the way."""
    other = Busy(requester)
    other.add_edits()
    with_ids = [route for route, ids in ROUTES.items() if ids]
    in_the_body = ["make-gold"]
    before = facts()
    for route in with_ids + in_the_body:
        send = console.post if route in BUTTONS else console.get
        assert send(other.url(route, under=busy.project), other.form()).status_code == 404, route
    assert console.post(other.url("question", under=busy.project), other.form()).status_code == 404
    assert console.post(busy.url("payouts"), other.form()).status_code == 404
    foreign_label = {"question": f"{busy.question.pk}:{other.project.labels.ids[0]}"}
    assert console.post(busy.url("make-gold"), foreign_label).status_code == 404
    assert facts() == before


def test_no_form_works_without_its_csrf_token(busy):
    client = Client(enforce_csrf_checks=True)
    client.force_login(busy.project.owner)
    refused = {route: client.post(busy.url(route), busy.form()).status_code for route in ROUTES}
    assert refused == dict.fromkeys(ROUTES, 403)


def test_only_the_owner_shares_or_deletes(client, busy, other_requester):
    client.force_login(busy.colleague)
    before = facts()
    for route in ("sharing", "unshare", "projects_project_delete"):
        assert client.post(busy.url(route), busy.form()).status_code == 403
    assert facts() == before


def test_the_stock_autocomplete_and_bulk_delete_are_gone(console, project):
    assert console.get("/admin/autocomplete/").status_code == 404
    bulk = {"action": "delete_selected", "_selected_action": project.pk, "post": "yes"}
    console.post(reverse("admin:projects_project_changelist"), bulk)
    assert console.get(url("dashboard", project)).status_code == 200


ODD_VALUES = ["9" * 30, "-1", "²", "a\x00b"]


@pytest.mark.parametrize("odd", ODD_VALUES)
def test_a_mangled_address_breaks_no_page(console, busy, odd):
    names = ["page", "answers", "before", "q", "label", "order", "status", "budget", "confidence"]
    for page in PAGES:
        assert console.get(busy.url(page), dict.fromkeys(names, odd)).status_code == 200, page


@pytest.mark.parametrize("odd", ODD_VALUES)
def test_a_mangled_address_breaks_no_list(client, superuser, project, odd):
    for user, model, names in [
        (project.owner, "projects_project", ["q", "p", "o", "state__exact"]),
        (superuser, "projects_project", ["q", "p", "o", "state__exact"]),
        (superuser, "accounts_user", ["q", "p", "o", "role"]),
    ]:
        client.force_login(user)
        for name in names:
            listing = client.get(reverse(f"admin:{model}_changelist"), {name: odd}, follow=True)
            assert listing.status_code == 200, (model, name)


@pytest.mark.parametrize("model", ["projects_project", "accounts_user"])
def test_a_list_takes_only_the_filters_that_it_offers(client, superuser, model):
    client.force_login(superuser)
    listing = client.get(reverse(f"admin:{model}_changelist"), {"id__in": "9" * 30})
    assert listing.status_code == 400
