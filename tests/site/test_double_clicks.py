"""Every form in the URL table, sent twice at once."""

import copy
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.urls import reverse

from crowdplatform.accounts.models import Submission, Token, User
from crowdplatform.accounts.pages import submissions
from crowdplatform.accounts.passwords import recovery
from crowdplatform.projects.models import Project, Question
from tests import factories
from tests.console.scenes import url, values_of
from tests.site.scene import ROUTES, Scene
from tests.work.test_concurrency import at_once

FORMS = [route for route in ROUTES if "POST" in route.access.by_method and not route.is_api]
LIMITS = {"token_cap": 9000, "reply_tokens": 100, "concurrency": 2}
#: These take away what others need, so they go last, in this order.
LAST = [
    "erase-worker",
    "remove-model",
    "remove-webhook",
    "correct-question",
    "delete-question",
    "restart-audit",
    "drop-guarantee",
    "unshare",
    "projects_project_delete",
    "accounts_user_delete",
    "sign-out",
]
NEW_PASSWORD = "staple battery horse"
SIGN_UP = {"username": "newcomer", "password1": NEW_PASSWORD, "password2": NEW_PASSWORD}


class Browser:
    """It has one copy of a page open, and checks CSRF tokens as a real request would."""

    def __init__(self, user=None):
        self.client = Client(enforce_csrf_checks=True)
        if user:
            self.client.force_login(user)
        self.reload()

    def reload(self):
        page = self.client.get(reverse("accounts:sign-in"))
        self.token = values_of(page, "csrfmiddlewaretoken")[0]

    def send(self, address, form=None, client=None):
        fields = {
            name: SimpleUploadedFile(*value) if isinstance(value, tuple) else value
            for name, value in (form or {}).items()
        }
        return (client or self.client).post(address, fields | {"csrfmiddlewaretoken": self.token})

    def double_click(self, address, form):
        """Both replies, and how many of the two requests wrote anything."""

        def click(_):
            client, writes = Client(enforce_csrf_checks=True), []
            client.cookies = copy.deepcopy(self.client.cookies)

            def watch(execute, sql, *rest):
                is_write = sql.startswith(("INSERT", "UPDATE", "DELETE"))
                writes.append(is_write and Submission._meta.db_table not in sql)
                return execute(sql, *rest)

            with connection.execute_wrapper(watch):
                return self.send(address, form, client), any(writes)

        replies, wrote = zip(*at_once(click, range(2)), strict=True)
        return replies, sum(wrote)


def seen(reply):
    cookies = {name: cookie.value for name, cookie in reply.cookies.items()}
    return reply.status_code, reply.get("Location"), cookies, reply.content


def filled_in(scene):
    """What makes each form act, by the name of its route. A plain button needs nothing."""
    project, ids = scene.project, scene.ids
    question = Question.objects.get(project=project, name="q1")
    spare = Question.objects.get(project=project, name="q2")
    return {
        "account": {"email": "root@example.org", "password": factories.PASSWORD},
        "accounts_user_add": {"username": "added"},
        "accounts_user_change": {"username": "manager", "is_staff": "on", "is_active": "on"},
        "add-model": {"endpoint": "simulated", "model": "simulated", "try": "sample"} | LIMITS,
        "add-field": {"title": "Colour", "labels": "red\nblue", "weight": 1},
        "audit": {"size": 1},
        "change-worker": {"change": "block"},
        "columns": {"kind-0": "text", "shown-0": "on"},
        "correct-question": {"answers": "discard"},
        "delete-question": {},
        "erase-worker": {},
        "field": {"title": "Best?", "between_0": "text", "between_1": "b", "weight": 2},
        "guarantee": {"accuracy": 90},
        "imports": {"files": ("more.csv", b"text\nMore\n")},
        "invitation": SIGN_UP,
        "invitations": {"audience": "team", "days": 3},
        "label": {"edit": "describe", "name": "Greyhound"},
        "labels": {"edit": "add", "names": "Fungus"},
        "make-gold": {"question": f"{question.pk}:{project.labels.ids[0]}:"},
        "model": LIMITS,
        "move-field": {"direction": "down"},
        "new-password": {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD},
        "notes": {"text": "Well done."},
        "payouts": {"worker": ids["worker_id"]},
        "projects_project_add": {"sample": "reviews"},
        "proposal": {"name": "From data", "labels": "a\nb"},
        "without-data": {"name": "New", "labels": "a\nb", "budget": 5},
        "projects_project_delete": {"name": project.name, "owed": 100},
        "question": {"role": "withdrawn"},
        "reset": {"email": "root@example.org"},
        "review": {"review": ids["review_id"], "decision": "skip"},
        "start-bulk-edit": {"action": "withdraw", "without_result": spare.pk},
        "sharing": {"username": "other-requester"},
        "sign-in": {"username": "requester", "password": factories.PASSWORD},
    }


def test_every_form_acts_once_and_both_clicks_get_its_reply(
    transactional_db, requester, other_requester, settings
):
    settings.SENDS_MAIL = True
    User.objects.filter(pk=requester.pk).update(is_superuser=True)
    scene = Scene(requester)
    forms, acted = filled_in(scene), {}
    for route in sorted(FORMS, key=lambda r: LAST.index(r.name) if r.name in LAST else -1):
        # One has a test below, and the others save nothing, not even their reply.
        if route.name in ("submit", "preview", "try-classifier"):
            continue
        # These are a worker's own, and a repeat records nothing.
        if route.name in ("consent", "try", "renew", "correct"):
            continue
        is_stranger = route.name in ("invitation", "new-password", "reset", "sign-in")
        browser, address = Browser(None if is_stranger else requester), scene.address(route)
        if route.name == "new-password":
            address = browser.client.get(recovery.reset_path(other_requester)).url
        (first, second), acted[route.name] = browser.double_click(address, forms.get(route.name))
        assert first.status_code < 400, route
        assert seen(first) == seen(second), route
    assert set(acted.values()) <= {0, 1}
    assert [name for name in [*forms, "clone", "mark-paid", "tokens"] if not acted[name]] == []


def test_a_hit_that_is_sent_twice_needs_no_stored_reply(transactional_db, worker):
    hit = factories.next_hit(worker)
    address = reverse("work:submit", args=[hit.pk])
    replies, _ = Browser(worker.user).double_click(address, {"return": 1})
    assert [reply.url for reply in replies] == [reverse("work:home")] * 2
    assert not Submission.objects.exists()


def test_a_second_click_that_already_carries_the_new_cookies_is_signed_up_too(requester):
    address = reverse("work:invitation", args=[Scene(requester).ids["secret"]])
    browser = Browser()
    first, second = browser.send(address, SIGN_UP), browser.send(address, SIGN_UP)
    assert first.status_code == 302
    assert seen(first) == seen(second)


def test_another_browser_is_not_given_the_session_of_a_repeated_sign_in(requester):
    address = reverse("accounts:sign-in")
    form = {"username": "requester", "password": factories.PASSWORD}
    browser, other = Browser(), Browser()
    browser.send(address, form)
    assert browser.send(address, form, other.client).status_code == 403
    assert "sessionid" not in other.client.cookies


def test_a_new_token_is_shown_to_both_clicks_and_cannot_be_read_from_the_database(requester):
    browser = Browser(requester)
    replies = [browser.send(reverse("admin:tokens")) for _ in range(2)]
    page = browser.client.get(replies[1]["Location"]).text
    [secret] = set(re.findall(rf"{Token.objects.get().prefix}\w{{40}}", page))
    assert all(secret in reply.cookies["new_token"].value for reply in replies)
    assert secret not in str(list(Submission.objects.values()))


def test_the_same_form_acts_again_from_a_fresh_page_or_after_another_act(requester, project):
    browser = Browser(requester)
    for button in ("pause", "start", "pause"):
        browser.send(url(button, project))
    assert Project.objects.get().state == "paused"
    for _ in range(2):
        browser.reload()
        browser.send(url("clone", project))
    assert Project.objects.count() == 3


@pytest.mark.parametrize("is_finished", [True, False])
def test_a_repeat_never_acts_even_if_the_first_request_was_cut_short(
    requester, project, monkeypatch, is_finished
):
    monkeypatch.setattr(submissions, "WAIT_SECONDS", 0.1)
    browser = Browser(requester)
    browser.send(url("clone", project))
    if not is_finished:
        Submission.objects.update(reply="")
    assert browser.send(url("clone", project)).status_code == (302 if is_finished else 409)
    assert Project.objects.count() == 2
