"""The review queue by keyboard alone, and the practice round."""

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from crowdplatform.projects.fields import values
from crowdplatform.projects.models import Feedback
from tests import factories
from tests.browser.labelling import open_page, see
from tests.review import scenes

pytestmark = pytest.mark.browser


def decide(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)
    page.locator("main.keyed").wait_for()


def open_queue(page, sign_in, project):
    sign_in(page, scenes.reviewer(project))
    page.goto(reverse("admin:review", args=[project.pk]))
    page.locator("main.keyed").wait_for()


def test_keys_accept_correct_send_back_and_undo(page, sign_in, requester, check_accessibility):
    project = scenes.disputed(requester)
    open_queue(page, sign_in, project)
    check_accessibility(page)
    decide(page, "!")
    decide(page, "=")
    page.keyboard.press("2")
    page.get_by_role("button", name="Correct").wait_for()
    page.keyboard.type("/1 = not 2!")
    decide(page, "Enter")
    see(page, "Nothing to review")
    assert {note.text for note in Feedback.objects.all()} == {"1 = not 2!"}
    decide(page, ",")
    decide(page, "Enter")
    states = project.reviews.order_by("pk").values_list("state", flat=True)
    assert list(states) == ["withdrawn", "sent_back", "accepted"]


def test_keys_reach_every_kind_of_field(page, sign_in, requester):
    project = scenes.of_every_kind(requester)
    open_queue(page, sign_in, project)
    asked = project.reviews.get().question
    for key in ("2", "Backspace", "4", "ArrowDown", "5", "Escape", "ArrowDown", "3"):
        page.keyboard.press(key)
    decide(page, "Enter")
    asked.refresh_from_db()
    right = {"verdict": "harmful", "tags": ["other"], "severity": 5, "better": "tie"}
    assert values.public(project, asked.known) == right | {"reason": None}


def test_a_low_window_shows_the_decision_and_reaches_the_last_tab(page, sign_in, requester):
    page.set_viewport_size({"width": 1280, "height": 500})
    open_queue(page, sign_in, scenes.of_every_kind(requester))
    accept = page.get_by_role("button", name="Accept")
    expect(accept).to_be_in_viewport(ratio=1)
    note = page.get_by_label("Note to workers")
    note.evaluate("note => scrollBy(0, note.getBoundingClientRect().bottom - innerHeight)")
    page.keyboard.press("/")
    box = note.bounding_box()
    assert box["y"] + box["height"] <= accept.bounding_box()["y"]
    open_page(page, "Settings", "Log")
    page.get_by_role("heading", name="Log").wait_for()


def test_a_worker_practises_and_goes_on_to_work(page, open_hit, project, check_accessibility):
    scenes.make_gold(project, "q1", use="practice", explanation="It is odd.")
    open_hit(page, project)
    page.locator("#hit.stepped").wait_for()
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    page.locator("h1:focus", has_text="Not quite").wait_for()
    see(page, "It is odd.")
    check_accessibility(page)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.get_by_role("timer").wait_for()


def test_typing_finds_a_label_in_a_long_list(page, sign_in, requester):
    project = factories.project(requester, [f"breed {n}" for n in range(50)] + ["whippet"], 1)
    for number, worker in enumerate(factories.crowd(project, 2)):
        factories.work(worker, f"breed {number}")
    open_queue(page, sign_in, project)
    page.keyboard.type("whip")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Correct").wait_for()
    decide(page, "Enter")
    assert scenes.question(project, "q0").known == factories.value(project, "whippet")
