"""Labelling where a question is asked several things."""

import pytest

from crowdplatform.projects.fields import field_edits
from crowdplatform.projects.models import Answer, Hit
from tests.browser.labelling import click, press, see
from tests.work.form_scenes import comparison, given, moderation
from tests.work.scenes import TREE, running

pytestmark = pytest.mark.browser


def submit(page):
    see(page, "Check your answers")
    press(page, "Enter")
    see(page, "Thank you")


def test_a_moderation_form_by_keyboard(page, open_hit, check_accessibility):
    project = moderation(3, ask_confidence=True)
    open_hit(page, project)
    severity = page.get_by_role("group", name="Severity")
    assert not severity.is_visible()
    press(page, "2 Enter")
    see(page, "This needs an answer.")
    check_accessibility(page)
    press(page, "1 2 3 2 Enter 4")
    page.keyboard.type("1 - rude, ")
    press(page, "Shift+Enter x Enter 3")

    press(page, "2 1 Enter 5 Escape Escape Escape 1 n Enter 4")  # A change of mind.
    press(page, "2 -")
    check_accessibility(page)
    submit(page)
    assert given(project) == [
        {"verdict": "Remove", "reasons": ["Spam", "Violence"], "severity": 4}
        | {"note": "1 - rude, \nx"},
        {"verdict": "Keep", "reasons": []},
    ]
    assert [answer.confidence for answer in Answer.objects.order_by("number")] == [0.75, 1]


def test_an_llm_comparison_by_keyboard(new_page, open_hit, check_accessibility):
    project, page, hosts = comparison(), new_page(color_scheme="dark"), set()
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    open_hit(page, project)
    check_accessibility(page)
    for number in range(1, 4):
        a, b = (page.get_by_role("figure", name=side, exact=True) for side in "AB")
        assert a.bounding_box()["y"] == b.bounding_box()["y"]
        press(page, "1" if "Reversing" in a.inner_text() else "2")
        page.keyboard.type(f"{number}0\nIt works\n")
    page.keyboard.type("3101\n")
    see(page, "Give a number from 0 to 100.")
    press(page, "Tab Home ArrowRight Enter")
    page.keyboard.type("Alike\n")
    submit(page)
    assert given(project) == [
        *({"better": "A", "score": score, "reason": "It works"} for score in (10, 20, 30)),
        {"better": "tie", "score": 1, "reason": "Alike"},
    ]
    assert len(hosts) == 1


def test_tags_from_a_taxonomy_decide_what_else_is_asked(page, open_hit, check_accessibility):
    if_dog = {"field": "tags", "value": ["Dog"]}
    specs = [
        {"key": "tags", "kind": "multi", "labels": TREE},
        {"key": "size", "kind": "rating", "required": False, "shown_if": if_dog},
        {"key": "breed", "labels": TREE, "shown_if": {"field": "size", "value": 5}},
    ]
    project = running(rows=3, specs=specs)
    open_hit(page, project)

    def pick(typed, name):
        page.keyboard.type(f"{typed}\n")
        page.locator(".picked", has_text=name).first.wait_for(state="attached")

    pick("beag", "Beagle")
    pick("edel", "Édelweiss")
    page.reload()
    page.get_by_role("button", name="Question 1").click()
    see(page, "Be as specific")
    check_accessibility(page)
    press(page, "Enter")
    page.wait_for_selector("[data-field=size].active")
    press(page, "5")
    pick("alsa", "German shepherd")
    see(page, "Question 2 of 3")
    press(page, "Tab n")
    pick("dog", "Dog")
    press(page, "Enter 5 Shift+Tab Shift+Tab Backspace Enter")
    submit(page)
    assert given(project) == [
        {"tags": ["Beagle", "Édelweiss"], "size": 5, "breed": "German shepherd"},
        {"tags": []},
        {"tags": ["Dog"]},
    ]


def test_a_half_answered_question_is_drafted_and_holds_back_the_submit(page, open_hit):
    project = moderation(1)
    open_hit(page, project)
    press(page, "2 2")
    page.get_by_role("textbox", name="Note").fill("x" * 41)
    page.reload()
    click(page, "Submit")
    see(page, "This needs an answer.")
    press(page, "3 Enter")
    see(page, "Shorten this to 40 characters.")
    press(page, "End Backspace Enter")
    submit(page)
    assert given(project) == [
        {"verdict": "Remove", "reasons": ["Hate"], "severity": 3, "note": "x" * 40}
    ]


def test_a_draft_opens_after_a_field_is_added(page, open_hit):
    project = running()
    open_hit(page, project)
    hit = Hit.objects.get()
    press(page, "2 ! B l a n k")
    field_edits.add(project, project.owner, {"key": "size", "kind": "rating"})
    page.reload()
    see(page, "Question 3 of 3")
    press(page, "1 2")
    submit(page)
    assert given(project) == [{"label": "Dog"}, {"label": "Cat", "size": 2}]
    assert hit.worker.skips.get().note == "Blank"


def test_forms_by_touch_on_a_narrow_phone(new_page, open_hit, check_accessibility):
    page, project = new_page("phone", has_touch=True, is_mobile=True), moderation(1)
    page.set_viewport_size({"width": 320, "height": 568})
    open_hit(page, project)
    for name in "Remove", "None", "Hate", "5: Severe":
        page.get_by_label(name).tap()
    check_accessibility(page)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    page.get_by_role("button", name="Next question").tap()
    submit(page)
    assert given(project) == [{"verdict": "Remove", "reasons": ["Hate"], "severity": 5}]
    open_hit(page, comparison(1, poor=f"```\n{'x' * 200}\n```\n\n|{'y' * 90}|b|\n|-|-|"))
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_form_without_javascript(new_page, open_hit, console_errors):
    page, project = new_page(java_script_enabled=False), moderation(1)
    open_hit(page, project)
    for name in "Remove", "Spam":
        page.get_by_label(name).check()
    page.get_by_role("textbox", name="Note").fill("An advert")
    click(page, "Submit")
    see(page, "This needs an answer.")
    assert "status of 400" in console_errors.pop()
    page.get_by_label("1: Mild").check()
    click(page, "Submit")
    see(page, "Thank you")
    assert given(project) == [
        {"verdict": "Remove", "reasons": ["Spam"], "severity": 1, "note": "An advert"}
    ]
