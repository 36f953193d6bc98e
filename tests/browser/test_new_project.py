"""The first minutes: from signing in, through a proposal, to a first label."""

import pytest
from playwright.sync_api import expect

from crowdplatform.exchange.importing import imports, running
from crowdplatform.exchange.models import Import
from crowdplatform.projects.models import Answer
from tests import factories
from tests.browser.labelling import click, see
from tests.browser.starting import choose_files, choose_job, fill

pytestmark = pytest.mark.browser
REVIEWS = {"reviews.csv": b"text,label\nIt is very good.,good\nIt is very bad.,bad\n"}


@pytest.fixture
def requester(live_server):
    return factories.user("administrator", is_staff=True, is_superuser=True)


def pick_a_sample(page):
    click(page, "Support messages")


def drop_a_file(page):
    with page.expect_file_chooser() as chooser:
        page.get_by_label("Choose files").click()
    chooser.value.set_files({"name": "a.csv", "mimeType": "", "buffer": REVIEWS["reviews.csv"]})


@pytest.mark.parametrize("bring_data", [pick_a_sample, drop_a_file])
def test_a_first_label_takes_at_most_five_steps(page, requester, bring_data):
    """A step is a click. Typing the username and the password goes with the first."""
    steps = []
    page.expose_function("countStep", lambda: steps.append(1))
    page.add_init_script("addEventListener('mousedown', () => countStep(), true)")
    page.goto("/")
    page.get_by_label("Username").fill(requester.username)
    page.get_by_label("Password").fill(factories.PASSWORD)
    click(page, "Sign in")
    bring_data(page)
    click(page, "Create and label now")
    page.wait_for_selector("#hit.stepped")
    page.locator(".choice:visible").first.click()
    see(page, "Question 2 of")
    assert len(steps) == 4

    # A HIT may be sent in part, which is asked about once.
    click(page, "Submit")
    with page.expect_response(lambda reply: reply.request.method == "POST"):
        click(page, "Submit")
    assert Answer.objects.get().worker.user == requester
    assert len(steps) - 1 <= 5  # From having signed in to a label that is stored.


@pytest.mark.parametrize(("size", "scheme"), [("desktop", "light"), ("phone", "dark")])
def test_the_workers_page_follows_the_form_and_a_template_clears_nothing(
    new_page, sign_in, requester, check_accessibility, size, scheme
):
    page = new_page(size, color_scheme=scheme)
    sign_in(page, requester)
    check_accessibility(page)
    choose_files(page, REVIEWS)
    screen = page.locator(".screen")
    expect(screen.locator(".choices b")).to_have_text(["bad", "good"])
    fill(page, name="Mine", budget="40")
    see(page, "This allows 40 answers: 20.0 for each of the 2 questions.")

    choose_job(page, "Mark a text")
    expect(screen.locator(".palette button")).to_have_text(["Person", "Organisation", "Place"])
    fill(page, labels="Praise\nBlame")
    choose_job(page, "Tag")
    expect(screen.locator(".choices b")).to_have_text(["Praise", "Blame"])
    expect(page.get_by_label("Name", exact=True)).to_have_value("Mine")
    expect(page.get_by_label("Budget", exact=True)).to_have_value("40")
    check_accessibility(page)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_labelling_begins_by_itself_once_a_large_upload_is_in(
    page, sign_in, requester, monkeypatch
):
    monkeypatch.setattr(imports, "_LARGE", 1)
    sign_in(page, requester)
    choose_files(page, REVIEWS)
    click(page, "Create and label now")
    see(page, "Getting your questions ready")
    running.run(Import.objects.get().pk)  # What the server's background thread does.
    see(page, "Question 1 of 2")
