"""Drawing boxes by mouse, touch and keyboard."""

import pytest

from crowdplatform.projects.lifecycle import setup
from tests import factories
from tests.browser.labelling import click, press, see
from tests.browser.marking import (
    drag,
    entered,
    middle,
    on_picture,
    submit,
    surface,
    tap_label,
    touch,
)
from tests.exchange.files import image
from tests.marks.scenes import box, boxes_field, empty, given, of_photos, turned

pytestmark = pytest.mark.browser

SIZE = (200, 300)


def draw(page, start, end, size=SIZE):
    drag(page, on_picture(page, *start, size), on_picture(page, *end, size))


def test_a_mouse_draws_moves_and_resizes_within_the_upright_picture(
    page, open_hit, requester, check_accessibility
):
    project = of_photos(requester, turned((300, 200)))
    open_hit(page, project)
    draw(page, (80, 90), (20, 30))
    draw(page, (150, 250), (260, 330))
    press(page, "2")
    assert entered(page) == [(20, 30, 60, 60, "Cat"), (150, 250, 50, 50, "Dog")]
    page.mouse.click(*on_picture(page, 50, 50, SIZE))
    draw(page, (50, 50), (0, 60))
    assert entered(page)[0] == (0, 40, 60, 60, "Cat")
    draw(page, (60, 70), (100, 90))
    assert entered(page)[0] == (0, 40, 100, 60, "Cat")
    draw(page, (50, 100), (70, 10))
    assert entered(page)[0] == (0, 10, 100, 30, "Cat")
    check_accessibility(page)
    click(page, "Undo")
    page.reload()
    submit(page)
    assert given(project) == [[box(0, 40, 100, 60), box(150, 250, 50, 50, "Dog")]]


def test_boxes_depend_on_neither_the_zoom_nor_the_copy_that_is_served(page, open_hit, requester):
    size, held = (5000, 2500), []
    page.route("**/hits/*/*/0/", lambda route: held.append(route))
    project = of_photos(requester, image(size))
    page.goto = lambda url, goto=page.goto: goto(url, wait_until="domcontentloaded")
    open_hit(page, project)
    draw(page, (0, 0), (6000, 3000), size)
    assert not surface(page).locator("img").evaluate("image => image.naturalWidth")
    for route in held:
        route.continue_()
    press(page, "Escape + + + + + + + -")
    draw(page, (2450, 1200), (2550, 1300), size)
    assert entered(page) == [(0, 0, 5000, 2500, "Cat"), (2450, 1200, 100, 100, "Cat")]
    assert not page.get_by_label("Skip").is_checked()


def test_a_keyboard_alone_draws_on_a_picture_at_a_url(page, open_hit, requester, site_url):
    page.route("**/a.jpg", lambda route: route.fulfill(body=turned((60, 40))))
    project = empty(requester, boxes_field())
    factories.add_questions(project, [{"file": f"{site_url}/a.jpg"}] * 2)
    open_hit(page, setup.start(project, requester))
    press(page, "Space 2" + " ArrowLeft ArrowUp" * 30 + " Shift+ArrowRight Shift+ArrowDown" * 60)
    press(page, "Alt+Shift+ArrowLeft Alt+ArrowRight Enter")
    assert page.get_by_role("button", pressed=True).inner_text().startswith("Dog")
    click(page, "Nothing here")
    see(page, "Nothing here")
    submit(page)
    assert given(project) == [[box(1, 0, 39, 60, "Dog")], []]


def test_one_finger_draws_and_two_zoom(new_page, open_hit, requester, check_accessibility):
    page = new_page("phone", has_touch=True, is_mobile=True)
    open_hit(page, of_photos(requester, turned((300, 200))))
    x, y = middle(surface(page))
    whole = surface(page).locator("img").bounding_box()["width"]
    touch(page, ((x - 30, y), (x - 60, y)), ((x + 30, y), (x + 60, y)))
    assert surface(page).locator("img").bounding_box()["width"] == pytest.approx(2 * whole, abs=2)
    assert entered(page) is None
    touch(page, (on_picture(page, 70, 120, SIZE), on_picture(page, 120, 170, SIZE)))
    tap_label(page, "Dog")
    touch(page, (on_picture(page, 120, 170, SIZE), on_picture(page, 140, 190, SIZE)))
    assert entered(page) == [(70, 120, 70, 70, "Dog")]
    check_accessibility(page)
