"""Every route in the URL table, with every method, against every role."""

import copy

import pytest
from django.http import HttpResponse
from django.test import Client
from django.urls import path, resolve, reverse

from crowdplatform.accounts import tokens
from crowdplatform.projects.access.roles import Can, Site
from crowdplatform.projects.people import members, sharing
from crowdplatform.projects.review import auditing
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api
from tests.api.scene import undone
from tests.site.scene import ROUTES, Scene

METHODS = ["GET", "POST", "PUT", "PATCH", "DELETE"]
ACCOUNT = {Site.PUBLIC, Site.SIGNED_IN}
REQUESTER = ACCOUNT | {Site.REQUESTER}
MANAGER = REQUESTER | set(Can) - {Can.WORK, Can.OWN}
GRANTED = {
    "stranger": {Site.PUBLIC},
    "outside worker": ACCOUNT,
    "blocked worker": ACCOUNT | {Can.WORK},
    "worker": ACCOUNT | {Can.WORK, Can.SEE_LABELS},
    "former manager": REQUESTER,
    "viewer": REQUESTER | {Can.SEE_LABELS, Can.VIEW},
    "reviewer": REQUESTER | {Can.SEE_LABELS, Can.VIEW, Can.REVIEW},
    "manager": MANAGER,
    "owner": MANAGER | {Can.OWN},
    "administrator": MANAGER | {Can.OWN, Site.ADMINISTRATOR},
}
#: This file stands in as the URL table in which a route was forgotten.
urlpatterns = [path("forgotten/", lambda request: HttpResponse("Secret"))]


def user_in(role, scene):
    project = scene.project
    match role:
        case "outside worker":
            return factories.worker(factories.project(project.owner), "outsider").user
        case "blocked worker":
            return members.change(factories.worker(project, "b"), project.owner, blocked=True).user
        case "worker":
            return scene.hit.worker.user
        case "former manager":
            factories.share(project, project.owner, [])
            return scene.manager
        case "manager":
            return scene.manager
        case "viewer" | "reviewer":
            sharing.set_role(project, project.owner, scene.manager, sharing.Colleague[role.upper()])
            return scene.manager
        case "owner":
            return project.owner
        case "administrator":
            return factories.user("administrator", is_superuser=True)
    return None


def refusal(role, route, method):
    """The status with which the request should be refused, or None."""
    needed, granted = route.access.by_method.get(method), GRANTED[role]
    if needed is None:
        return 405
    is_anothers_hit = "hit_id" in route.pattern and role != "worker"
    if needed in granted and not is_anothers_hit:
        return None
    if role == "stranger":
        return 401 if route.is_api else 403 if route.access.takes_token else 302
    return 403 if isinstance(needed, Site) or (Can.VIEW in granted and needed != Can.WORK) else 404


@pytest.mark.parametrize("role", GRANTED)
def test_a_route_lets_in_those_with_its_permission_and_nobody_else(requester, role):
    scene = Scene(requester)
    browser, script = Client(), Client()
    if user := user_in(role, scene):
        browser.force_login(user)
        script = Client(headers={"Authorization": f"Token {tokens.issue(user)}"})
    cookies = copy.deepcopy(browser.cookies)
    wrong = []
    for route in ROUTES:
        if route.pattern == "/api/v1/":  # It tells everyone that there is no such route.
            continue
        address = scene.address(route)
        assert resolve(address).func is route.view
        # A method that is not declared is tried by the role that could do most with it.
        declared = [method for method in METHODS if handles(route, method)]
        for method in METHODS if role == "administrator" else declared:
            browser.cookies = copy.deepcopy(cookies)
            with undone():
                reply = (script if route.is_api else browser).generic(method, address)
            if expected := refusal(role, route, method):
                is_right = reply.status_code == expected
                is_right &= expected != 302 or reply.url.startswith(reverse("accounts:sign-in"))
            else:
                is_right = is_let_in(reply, route, method)
            if not is_right:
                wrong.append((method, route.pattern, reply.status_code))
    assert wrong == []


def handles(route, method):
    view = getattr(route.view, "view_class", None)
    if view is None:
        return method in route.access.by_method
    return hasattr(view, method.lower()) and method.lower() in view.http_method_names


def is_let_in(reply, route, method):
    # The scene's token is the owner's, its HIT has no file, and its label has no children.
    finds_nothing = "token_id" in route.pattern or route.name in ("hit-media", "label-children")
    finds_nothing |= route.name == "metrics"  # No token is set.
    finds_nothing |= route.name == "lesson-media"
    # An empty form names no change, which these views take for a wrong address.
    finds_nothing |= method == "POST" and route.name in ("change-worker", "label", "labels")
    is_refused = reply.status_code in (401, 403, 500) or "?next=/" in reply.get("Location", "")
    if route.name in (
        "login",
        "account",
    ):  # One leads to sign-in; a panel has no use for the other.
        return reply.status_code < 500
    return not is_refused and (reply.status_code != 404 or finds_nothing)


def test_every_route_declares_a_permission_for_each_method_that_it_handles():
    undeclared = [route.pattern for route in ROUTES if not route.access.by_method]
    for route in ROUTES:
        missing = set(METHODS) - route.access.by_method.keys()
        undeclared += [f"{method} {route.pattern}" for method in missing if handles(route, method)]
    assert undeclared == [], "Wrap the view in `needs(view, read=…, write=…)`."


def test_only_these_routes_are_public():
    public = {route.pattern for route in ROUTES if Site.PUBLIC in route.access.by_method.values()}
    assert public == {
        *("/sign-in/", "/sign-out/", "/admin/login/", "/join/<slug:secret>/", "/health/"),
        *("/sign-on/", "/sign-on/callback/", "/sign-on/connect/", "/metrics/"),
        *("/reset/", "/reset/asked/", "/reset/<uidb64>/<token>/", "/translations.js"),
        *("/api/v1/", "/api/v1/docs/", "/api/v1/schema/"),
    }


def test_a_projects_routes_need_a_permission_in_it_and_seeing_never_allows_a_change():
    for route in ROUTES:
        for method, needed in route.access.by_method.items():
            assert isinstance(needed, Can) or "project_id" not in route.pattern, route
            saves_nothing = route.name in ("preview", "predict", "try-classifier")
            if method not in ("GET", "HEAD") and not saves_nothing:
                assert needed not in (Can.VIEW, Can.SEE_LABELS), route


@pytest.mark.urls(__name__)
def test_a_route_that_declares_nothing_serves_nobody(client, superuser):
    client.force_login(superuser)
    assert {client.generic(method, "/forgotten/").status_code for method in METHODS} == {405}


def test_a_colleague_who_is_removed_loses_their_open_audit_hit(client, requester):
    scene = Scene(requester)
    auditing.restart(scene.project, requester)
    audits.draw(scene.project, requester, 2)
    hit = audits.next_hit(scene.project, scene.manager)
    page = reverse("work:submit", args=[hit.pk])
    client.force_login(scene.manager)
    assert client.get(page).status_code == 200

    factories.share(scene.project, requester, [])
    answers = {"answers": [{"key": key, "label": "Cat"} for key in hit.keys]}
    replies = [
        client.get(page),
        client.post(page, {"return": 1}),
        Api.of(scene.manager).send("POST", f"/hits/{hit.pk}/answers/", answers),
    ]
    assert [reply.status_code for reply in replies] == [404] * 3
    assert not scene.project.audit_labels.filter(values__isnull=False).exists()
