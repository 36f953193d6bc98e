"""Chromium, driven by Playwright. Any console error, CSP fault or script error fails the test."""

import os
import shutil
import threading
from pathlib import Path

import pytest
from django.core.signals import request_finished, request_started
from django.urls import reverse

from benchmarks.servers import wait_for
from tests.factories import PASSWORD
from tests.work.scenes import joined, signed_in

MAIN = threading.main_thread()
VIEWPORTS = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 844}}


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    # The headless shell draws no window, and so takes far less time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    chromium = next(filter(None, map(shutil.which, names)), None)
    assert chromium, "These tests need Chromium on the PATH."
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright's event loop shares the test's thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def console_errors():
    """What the pages have complained of. A test that provokes an error checks and clears it."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def site_url(live_server, transactional_db):
    """The test ends only when the server is idle. Emptying the tables under a request that a page
    sent by itself could deadlock.
    """
    at_work = set()

    def start(**_):
        at_work.add(threading.current_thread())

    def finish(**_):
        at_work.discard(threading.current_thread())

    request_started.connect(start)
    request_finished.connect(finish)
    yield live_server.url
    wait_for(lambda: not any(each.is_alive() for each in at_work.copy() - {MAIN}), "idleness", 30)
    request_started.disconnect(start)
    request_finished.disconnect(finish)


@pytest.fixture
def new_page(browser, site_url, console_errors):
    """Opens a page with cookies of its own. Options go to Playwright's `new_context`."""
    contexts = []

    def note(message):
        if message.type == "error":
            console_errors.append(f"{message.text} ({message.location['url']})")

    def open_page(size="desktop", **options):
        context = browser.new_context(base_url=site_url, viewport=VIEWPORTS[size], **options)
        contexts.append(context)
        context.set_default_timeout(20_000)
        context.on("console", note)
        context.on("weberror", lambda fault: console_errors.append(str(fault.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture
def sign_in():
    """Gives the user a password, and signs in with it through the form."""

    def through_the_form(page, user):
        user.set_password(PASSWORD)
        user.save(update_fields=["password"])
        page.goto(reverse("accounts:sign-in"))
        page.get_by_label("Username").fill(user.username)
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Sign in").click()
        page.get_by_role("button", name="Sign out").wait_for()

    return through_the_form


@pytest.fixture
def open_hit(live_server):
    def as_a_worker(page, project, name="worker-1"):
        session = signed_in(joined(project, name).user).session.session_key
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page.goto(reverse("work:hit", args=[project.pk]))

    return as_a_worker


@pytest.fixture(scope="session")
def check_accessibility():
    """Fails on any serious or critical fault that axe-core finds in the page as it stands."""
    script = Path(os.environ.get("AXE_CORE", "node_modules/axe-core/axe.min.js"))
    assert script.is_file(), "Run `npm install --no-save axe-core`, or set AXE_CORE to axe.min.js."
    source = script.read_text()

    def check(page):
        # Evaluated from outside the page, because the CSP rightly refuses an injected script.
        page.evaluate(f"() => {{ if (!window.axe) {{ {source} }} }}")
        # Halfway through a transition, a button has a colour that nobody has time to read.
        page.evaluate("document.getAnimations().forEach((a) => a.transitionProperty && a.finish())")
        report = page.evaluate("axe.run({preload: false, resultTypes: ['violations']})")
        faults = [
            (fault["id"], [node["html"][:200] for node in fault["nodes"]])
            for fault in report["violations"]
            if fault["impact"] in ("serious", "critical")
        ]
        assert faults == []

    return check
