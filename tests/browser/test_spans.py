"""Marking spans by mouse, touch and keyboard."""

import pytest

from tests.browser.labelling import click, press, see
from tests.browser.marking import drag, entered, middle, on_text, submit, surface, tap_label, touch
from tests.marks.scenes import given, of_texts, span, spans_field
from tests.work.scenes import TREE

pytestmark = pytest.mark.browser

AWKWARD = "👩‍👩‍👧 Hi\r\n  Zoe\u0308 Adams flew to New York, <b>北京</b> and l'Italie."
ARABIC = "سافرت ليلى إلى New York مع أحمد"


def place(text, quote, label="Person"):
    return text.index(quote), text.index(quote) + len(quote), label


def test_a_mouse_marks_whole_words_and_the_server_counts_the_same_characters(
    page, open_hit, requester, check_accessibility
):
    project = of_texts(requester, AWKWARD)
    open_hit(page, project)
    assert surface(page).locator("p").text_content() == AWKWARD
    drag(page, on_text(page, "dam"), on_text(page, "Zo"))
    drag(page, on_text(page, "Ne"), on_text(page, "ork"))
    press(page, "2")
    drag(page, on_text(page, "北"), on_text(page, "京"))
    page.mouse.click(*on_text(page, "Ital"))
    drag(page, on_text(page, "Ada"), on_text(page, "ms"))
    quotes = [("Zoe\u0308 Adams", "Person"), ("Adams", "Place"), ("New York", "Place")]
    marks = [place(AWKWARD, *each) for each in [*quotes, ("北京", "Place"), ("Italie", "Place")]]
    assert entered(page) == marks
    assert surface(page).locator("p").text_content() == AWKWARD
    check_accessibility(page)
    page.reload()
    page.get_by_role("button", name="Question 1: Person, Place × 4").click()
    assert entered(page) == marks
    press(page, "Enter")
    submit(page)
    assert given(project) == [[span(*mark) for mark in marks]]


def test_a_span_is_adjusted_removed_and_brought_back(page, open_hit, requester):
    text = "Ada King Lovelace met Charles Babbage"
    open_hit(page, of_texts(requester, text, field=spans_field(overlaps=False)))
    page.mouse.dblclick(*on_text(page, "King"))
    x, y = middle(page.locator("[data-edge=end]"))
    drag(page, (x, y + 17), (on_text(page, "lace")[0], y + 17))
    assert entered(page) == [place(text, "King Lovelace")]
    drag(page, on_text(page, "Ada"), on_text(page, "King"))
    assert entered(page) == [place(text, "Ada King")]
    click(page, "Whole words")
    drag(page, on_text(page, "h"), on_text(page, "r"))
    assert entered(page) == [place(text, "Ada King"), place(text, "har")]
    click(page, "Remove: Person, har")
    page.mouse.click(*middle(page.locator(".mark-tag")))
    press(page, "Delete")
    assert entered(page) is None
    press(page, "Enter")
    see(page, "Mark something, or choose “Nothing here”.")
    press(page, "Control+z Control+z Control+y")
    assert entered(page) == [place(text, "Ada King")]


def test_a_keyboard_alone_marks_adjusts_and_says_nothing_here(page, open_hit, requester):
    text = "Then Ada King\nwent to New York"
    project = of_texts(requester, text, text)
    open_hit(page, project)
    press(page, "ArrowRight ArrowRight Shift+ArrowRight 1 ArrowDown")
    press(page, "ArrowLeft " * 4 + "ArrowRight " * 9 + "2 Control+ArrowLeft")
    assert entered(page) == [place(text, "Ada King"), place(text, "New York", "Place")]
    press(page, "[ Shift+ArrowLeft Enter n")
    submit(page)
    marks = [span(*place(text, "Ada")), span(*place(text, "New York", "Place"))]
    assert given(project) == [marks, []]


def test_the_arrows_keep_their_place_after_escape_or_delete(page, open_hit, requester):
    text = "Then Ada met Bob in York"
    open_hit(page, of_texts(requester, text))
    press(page, "ArrowRight ArrowRight 1 Escape ArrowRight Escape ArrowRight 1")
    press(page, "ArrowRight 1 Delete ArrowRight Escape ArrowRight 2")
    assert entered(page) == [place(text, "Ada"), place(text, "Bob"), place(text, "York", "Place")]


def test_a_finger_marks_arabic_and_no_word_moves(
    new_page, open_hit, requester, check_accessibility
):
    page = new_page("phone", has_touch=True, is_mobile=True, locale="ar")
    open_hit(page, of_texts(requester, ARABIC))
    before = [on_text(page, word) for word in ARABIC.split()]
    page.touchscreen.tap(*on_text(page, "ليلى"))
    touch(page, (on_text(page, "إلى"), on_text(page, "York")))
    tap_label(page, "Place")
    assert entered(page) == [place(ARABIC, "ليلى"), place(ARABIC, "إلى New York", "Place")]
    x, y = middle(page.locator("[data-edge=start]"))
    touch(page, ((x, y + 17), (on_text(page, "Ne")[0], y + 17)))
    assert entered(page)[1] == place(ARABIC, "New York", "Place")
    assert [on_text(page, word) for word in ARABIC.split()] == before
    check_accessibility(page)


def test_a_finger_still_scrolls_a_long_text(new_page, open_hit, requester):
    page = new_page("phone", has_touch=True, is_mobile=True)
    open_hit(page, of_texts(requester, "Many words. " * 300))
    touch(page, ((200, 650), (205, 350)))
    page.wait_for_function("() => scrollY > 100")
    assert entered(page) is None


def test_labels_are_found_in_a_taxonomy_and_then_have_keys(page, open_hit, requester):
    text = "Rex and Fido"
    project = of_texts(requester, text, field=spans_field(TREE))
    open_hit(page, project)
    page.mouse.click(*on_text(page, "Rex"))
    page.keyboard.type("alsat")
    press(page, "Enter")
    page.get_by_role("button", name="German shepherd", exact=True).wait_for()
    page.mouse.click(*on_text(page, "Fido"))
    page.keyboard.type("beag")
    press(page, "Enter")
    page.get_by_role("button", name="Beagle", exact=True).wait_for()
    press(page, "[ 2 ] 1")
    page.reload()
    see(page, "Beagle, German shepherd")
    submit(page)
    assert given(project) == [[span(0, 3, "Beagle"), span(8, 12, "German shepherd")]]
