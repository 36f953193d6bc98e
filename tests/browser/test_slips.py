"""A slip of the finger, or another way to spell a word, never changes what a worker meant."""

import pytest

from crowdplatform.projects.models import Answer
from crowdplatform.work.page import catalogue
from taxonomy.building import NewLabel
from tests.browser.labelling import click, press, see
from tests.work.form_scenes import given, moderation
from tests.work.scenes import TREE, running

pytestmark = pytest.mark.browser

#: What is typed, and the label that it must list first.
SPELLINGS = {
    "اسد": "أَسَد",
    "نمـــر": "نمر",
    "قطه": "قطة",
    "کلب": "كلب",
    "٧": "7",
    "שלום": "שָׁלוֹם",
    "ΟΔΟΣ": "Οδός",
    "οδοσ": "Οδός",
    "еж": "Ёж",
    "strasse": "Straße",
    "lodz": "Łódź",
    "KIRMIZI": "kırmızı",
    "ねこ": "ネコ",
    "ﾈｺ": "ネコ",
    "कल": "कल",
    "कुल": "कुल",
}


def tap_twice(page, target, by):
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    x, y = box["x"] + 30, box["y"] + box["height"] / 2
    if by == "mouse":
        page.mouse.dblclick(x, y, delay=30)
    else:
        page.touchscreen.tap(x, y)
        page.touchscreen.tap(x, y)


@pytest.mark.parametrize("by", ["mouse", "finger"])
@pytest.mark.parametrize(("row", "leads_to"), [("Place", "Town 000"), ("Show more", "Town 060")])
def test_a_double_tap_in_the_list_answers_nothing(new_page, open_hit, by, row, leads_to):
    towns = [NewLabel(f"Town {number:03}", 1) for number in range(70)]
    page = new_page(has_touch=by == "finger")
    open_hit(page, running([NewLabel("Other"), NewLabel("Place"), *towns], 2))
    if row == "Show more":
        page.get_by_role("option", name="Place").click()
    tap_twice(page, page.get_by_role("option", name=row), by)
    page.wait_for_timeout(500)  # A tap is turned into a click a moment later.
    assert page.get_by_role("button", name="Question 1: No answer").count() == 1
    page.get_by_role("option", name=leads_to).wait_for()
    page.get_by_role("option", name=leads_to).click()
    page.get_by_role("button", name=f"Question 1: {leads_to}").wait_for()


def test_a_comment_keeps_the_confidence(page, open_hit):
    open_hit(page, moderation(1, ask_confidence=True))
    press(page, "1 n Enter 3")
    page.get_by_role("button", name="Question 1").click()
    page.get_by_role("textbox", name="Note").fill("An afterthought")
    click(page, "Next question")
    assert page.get_by_role("button", name="(fairly sure)").count()
    press(page, "Enter")
    see(page, "Thank you")
    answer = Answer.objects.get()
    assert (answer.values["note"], answer.confidence) == ("An afterthought", 0.75)


def test_a_tag_that_is_typed_and_not_picked_holds_the_question_back(page, open_hit):
    project = running(rows=1, specs=[{"key": "tags", "kind": "multi", "labels": TREE}])
    open_hit(page, project)
    page.keyboard.type("beag\n")
    page.locator(".picked", has_text="Beagle").wait_for()
    page.keyboard.type("edel")
    press(page, "Escape")
    click(page, "Next question")
    assert page.get_by_text("“edel” is not chosen yet").is_visible()
    press(page, "Enter")
    page.locator(".picked", has_text="Édelweiss").wait_for()
    press(page, "Enter")
    see(page, "Check your answers")
    press(page, "Enter")
    see(page, "Thank you")
    assert given(project) == [{"tags": ["Beagle", "Édelweiss"]}]


@pytest.mark.parametrize("small", [catalogue.SMALL_CATALOGUE, 0], ids=["browser", "server"])
def test_search_folds_every_script(page, open_hit, monkeypatch, small):
    monkeypatch.setattr(catalogue, "SMALL_CATALOGUE", small)
    names = dict.fromkeys(SPELLINGS.values())
    open_hit(page, running([NewLabel("All"), *(NewLabel(name, 0) for name in names)], 1))
    first_matches = page.evaluate(
        """async (typed) => {
          const script = document.querySelector("script[src*='work/hit']").src;
          const { labelSource } = await import(new URL("label-source.js", script));
          const source = labelSource(document.querySelector("label-picker").getAttribute("source"));
          const found = await Promise.all(typed.map((text) => source.search(text)));
          return found.map(({ labels }) => labels[0]?.name);
        }""",
        list(SPELLINGS),
    )
    assert dict(zip(SPELLINGS, first_matches, strict=True)) == SPELLINGS
    page.get_by_role("combobox").fill("اسد")
    page.get_by_role("option", name="أَسَد", selected=True).wait_for()
