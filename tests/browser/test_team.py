"""A team runs a project from sign-on to the report, each in a browser of their own."""

import re

import pytest
from playwright.sync_api import expect

from crowdplatform.accounts.models import User
from crowdplatform.results.refit import refitting
from tests import factories
from tests.browser.labelling import click, follow, open_page, press, see
from tests.provider.server import LEADS
from tests.review import scenes

pytestmark = pytest.mark.browser

#: The key of the right label. The first review is for practice.
REVIEWS = {"Wears well": "1", "Came apart": "2", "A fine fit": "1", "Great, if you like holes": "2"}
PRACTICE, *_, SARCASTIC = REVIEWS
CONSENT = "We keep your answers for a year."
EXPLANATION = "Lasting long is praise."
NOTE = "This one is <sarcastic>."


def signed_on(page, provider, name):
    page.goto("/admin/")
    provider.sign_in(page, name, groups=[LEADS])
    return page


def set_up(lead):
    """Returns the project and its invitation link."""
    project = factories.project(
        User.objects.get(username="lead"),
        ["good", "bad"],
        [{"text": text} for text in REVIEWS],
        consent=CONSENT,
        r_min=3,
    )
    scenes.make_gold(project, "q0", "good", use="practice", explanation=EXPLANATION)
    lead.goto("/admin/")
    follow(lead, project.name)
    open_page(lead, "People", "Sharing")
    for role in ("Reviewer", "Viewer"):
        lead.get_by_label("username").fill(role.lower())
        lead.get_by_role("radio", name=re.compile(f"^{role}")).check()
        with lead.expect_navigation():
            click(lead, "Share")
    open_page(lead, "People", "Invitations")
    click(lead, "Make a link")
    return project, lead.locator("input[readonly]").input_value()


def consent_practise_and_label(page, keys):
    click(page, "Join and start")
    see(page, CONSENT)
    click(page, "I agree")
    page.locator("#hit.stepped").wait_for()
    press(page, f"{keys[PRACTICE]} Enter")
    see(page, EXPLANATION)
    follow(page, "Go on to the work")
    page.get_by_role("timer").wait_for()
    page.locator("#hit.stepped").wait_for()
    shown = page.locator("#hit").text_content()
    for text in sorted(keys.keys() - {PRACTICE}, key=shown.index):
        see(page, text)
        press(page, keys[text])
    with page.expect_navigation():
        press(page, "Enter")


def clear_the_queue(page):
    while not page.get_by_text("Nothing to review").is_visible():
        page.locator("main.keyed").wait_for()
        if page.get_by_text(SARCASTIC).first.is_visible():
            press(page, f"{REVIEWS[SARCASTIC]} /")
            page.keyboard.type(NOTE)
        with page.expect_navigation():
            press(page, "Enter")


def test_a_team_labels_reviews_and_reports(new_page, provider, settings):
    settings.PASSWORDS = False
    lead, reviewer, viewer = (
        signed_on(new_page(), provider, name) for name in ("lead", "reviewer", "viewer")
    )
    project, invitation = set_up(lead)

    careful, misled, also_misled = workers = [new_page(), new_page("phone"), new_page()]
    for number, worker in enumerate(workers):
        worker.goto(invitation)
        provider.sign_in(worker, f"worker-{number}")
        consent_practise_and_label(
            worker, REVIEWS | ({} if worker is careful else {SARCASTIC: "1"})
        )
    assert [worker.answers.count() for worker in project.workers.all()] == [3, 3, 3]
    refitting.refit(project.pk)

    reviewer.goto("/admin/")
    follow(reviewer, project.name)
    open_page(reviewer, "Quality", "Review")
    clear_the_queue(reviewer)
    assert scenes.question(project, "q3").known == factories.value(project, "bad")

    for worker in workers:
        worker.goto("/")
    expect(careful.get_by_text("New", exact=True)).to_have_count(0)
    for worker in (misled, also_misled):
        expect(worker.get_by_text("New", exact=True)).to_be_visible()
        follow(worker, "Your feedback")
        see(worker, NOTE)
        see(worker, SARCASTIC)

    viewer.goto("/admin/")
    follow(viewer, project.name)
    open_page(viewer, "Downloads", "Report")
    see(viewer, "Krippendorff")
    expect(viewer.locator("main")).not_to_contain_text("worker-1")
    for entry in ("Questions", "Results", "Quality", "People", "Dashboard"):
        open_page(viewer, entry)
        expect(viewer.locator("form[method=post] button:enabled")).to_have_text(["Sign out"])

    # The very request that pauses the project for the lead is refused to the viewer.
    pause = lead.get_by_role("button", name="Pause")
    address, fields = pause.evaluate(
        "b => [b.form.action, Object.fromEntries(new FormData(b.form, b))]"
    )
    for page, status, state in ((viewer, 403, "running"), (lead, 200, "paused")):
        token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
        reply = page.request.post(address, form=fields | {"csrfmiddlewaretoken": token})
        assert (reply.status, scenes.fresh(project).state) == (status, state)
