"""The requester's pages in Chromium."""

import csv
import io
import re
import zipfile

import pytest
from django.urls import reverse
from PIL import Image
from playwright.sync_api import expect

from crowdplatform.projects.people import members
from tests import factories
from tests.browser.starting import create_project
from tests.console.scenes import PAGES, Busy, answer_all, question, refit, url

pytestmark = pytest.mark.browser
PATIENCE = 30_000
COLOURS = {"red": (255, 0, 0), "blue": (0, 0, 255)}
PICTURES = {"a.png": "red", "x/1.png": "blue", "y/1.png": "red", "猫 #1.png": "blue"}


@pytest.fixture
def requester(live_server):
    return factories.user("requester", is_staff=True)


@pytest.fixture
def console(page, sign_in, requester):
    sign_in(page, requester)
    return page


def see(page, text):
    page.get_by_text(text).filter(visible=True).first.wait_for()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def archive():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as zipped:
        for path, colour in PICTURES.items():
            with zipped.open(path, "w") as entry:
                Image.new("RGB", (80, 60), COLOURS[colour]).save(entry, "PNG")
        zipped.writestr(".DS_Store", "clutter")
    return file.getvalue()


def colour_in_view(page):
    """The key of the label for the picture, told from its pixels as a worker would."""
    address = page.locator(".question img").filter(visible=True).get_attribute("src")
    red, _, blue = Image.open(io.BytesIO(page.request.get(address).body())).getpixel((0, 0))[:3]
    return "1" if red > blue else "2"


def test_the_whole_way_from_signing_in_to_results(console, new_page):
    page = console
    create_project(page, {"pictures.zip": archive()}, labels="red\nblue", budget="4")

    follow(page, "Invite workers")
    press(page, "Make a link")
    link = page.get_by_label("Invitation link").input_value()

    worker = new_page("phone")
    worker.goto(link)
    worker.get_by_label("Username").fill("worker-1")
    worker.get_by_label("Password").fill(factories.PASSWORD)
    worker.get_by_label("Type it again").fill(factories.PASSWORD)
    worker.keyboard.press("Enter")
    worker.wait_for_selector(".stepped")
    for number in range(1, 5):
        see(worker, f"Question {number} of 4")
        worker.keyboard.press(colour_in_view(worker))
    press(worker, "Submit")
    see(worker, "This project is finished.")

    follow(page, "Results")
    page.wait_for_function("() => [...document.images].every((image) => image.naturalWidth)")
    assert sorted(page.locator(".tile b").all_inner_texts()) == sorted(PICTURES.values())
    follow(page, "Dashboard")
    follow(page, "Download the results")
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile("CSV")).first.click()
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    assert {row["question"]: row["label"] for row in rows} == PICTURES


@pytest.mark.parametrize(("size", "scheme"), [("desktop", "light"), ("phone", "dark")])
def test_every_page_is_accessible_and_fits_its_screen(
    new_page, sign_in, requester, check_accessibility, size, scheme
):
    busy = Busy(requester, text="-" + "long" * 10)
    draft = factories.project(requester, questions=200, start=False)
    page = new_page(size, color_scheme=scheme)
    sign_in(page, factories.user("administrator", is_superuser=True, is_staff=True))
    site = ["projects_project_changelist", "projects_project_add", "without-data", "tokens"]
    site += ["accounts_user_changelist", "accounts_user_add"]
    addresses = [busy.url(name) for name in PAGES if name not in ("quote", "payout-list")]
    addresses += [url("dashboard", draft), *(reverse(f"admin:{name}") for name in site)]
    for address in addresses:
        page.goto(address)
        check_accessibility(page)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address


def test_the_form_shows_only_what_applies_and_says_what_the_budget_buys(console):
    follow(console, "Start without data")
    console.get_by_label("Workers are paid").check()
    console.get_by_label("Budget", exact=True).fill("45")
    console.get_by_label("Price of an answer").fill("0.05")
    see(console, "This buys 900 answers")
    for section in ("What counts as a good result", "Policy and method"):
        console.get_by_text(section).click()
    for setting, value, follower in (
        ("Metric", "fscore", "f_alpha"),
        ("Policy", "qf", "round_alpha"),
    ):
        assert console.get_by_label(follower).is_hidden()
        console.get_by_role("combobox", name=setting).select_option(value)
        assert console.get_by_label(follower).is_visible()


def test_the_dashboard_keeps_itself_current(console, requester):
    project = factories.project(requester, budget=10)
    console.clock.install()
    console.goto(url("dashboard", project))
    see(console, "Nobody has joined yet")
    console.get_by_label("Live").wait_for()
    answer_all(project, "only", "yes")
    refit(project)
    console.clock.run_for(5000)
    see(console, "The budget is spent.")
    expect(console.get_by_role("button", name="Pause")).to_have_count(0, timeout=PATIENCE)


def test_a_requester_overrules_makes_gold_blocks_and_pays(console, requester):
    labels = [f"Label {n}" for n in range(100)]
    project = factories.project(requester, labels, questions=3, method="mv")
    answer_all(project, "only", "Label 1")
    console.goto(url("results", project))
    follow(console, "q0")
    console.get_by_role("combobox").fill("99")
    console.get_by_role("option", name="Label 99").click()
    press(console, "Overrule")
    see(console, "“q0” now has “Label 99”.")

    assert console.get_by_role("button", name="Make gold").is_hidden()
    console.get_by_label("Tick q1").check()
    press(console, "Make gold")
    see(console, "1 question is now gold.")
    assert [question(project, f"q{n}").role for n in range(3)] == ["overruled", "gold", "open"]

    follow(console, "People")
    follow(console, "only")
    press(console, "Block and leave out")
    follow(console, "3.00 owed")
    press(console, "Make a list")
    with console.expect_download() as download:
        follow(console, "Download CSV")
    assert download.value.path().read_text().splitlines()[1] == "only,person,3.0000"
    press(console, "Mark as paid")
    see(console, "Nothing is owed")


def test_a_requester_previews_a_hit_and_audits_blind(console, requester):
    project = factories.project(requester, questions=4)
    answer_all(project, "only", "yes")
    console.goto(url("dashboard", project))
    follow(console, "Preview a HIT")
    see(console, "This is what a worker sees.")
    follow(console, "Back to the project")
    follow(console, "Measure it")
    press(console, "Draw and label")
    console.wait_for_selector(".stepped")
    for key in ("1", "1", "1", "2", "Enter"):
        console.keyboard.press(key)
    see(console, "Nothing is left to audit")
    refit(project)
    follow(console, "See the audit")
    see(console, "The figure is exact")
    see(console, "1 result differs from your label")


def test_a_panel_link_leads_a_participant_to_its_completion_code(console, new_page, requester):
    project = factories.project(requester, questions=1)
    members.invite(project, requester)
    console.context.grant_permissions(["clipboard-read", "clipboard-write"])
    console.goto(url("invitations", project))
    console.get_by_label("A panel, such as Prolific").check()
    console.get_by_label("Completion code").fill("C0FFEE")
    press(console, "Make a link")
    see(console, "Panel link")
    console.get_by_role("button", name="Copy").first.click()
    see(console, "Copied")
    link = console.evaluate("navigator.clipboard.readText()")

    participant = new_page()
    participant.goto(re.sub("{{%\\w+%}}", "5f3a9c0e1b2d4e6f7a8b9c0d", link))
    press(participant, "Start")
    participant.wait_for_selector(".stepped")
    participant.keyboard.press("1")
    press(participant, "Submit")
    see(participant, "C0FFEE")
