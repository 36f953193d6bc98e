"""What a worker does to a text or a picture."""

import json

from tests.browser.labelling import see


def surface(page):
    return page.get_by_role("application").filter(visible=True)


def entered(page):
    """The marks in the visible editor, as tuples of their numbers and their label's name."""
    control = page.locator(".control:has([data-editor])").filter(visible=True).first
    if not (value := control.locator("[data-entry]").input_value()):
        return None
    names = control.locator(".mark-list b").all_inner_texts()
    numbers = [[mark[key] for key in mark if key in _NUMBERS] for mark in json.loads(value)]
    return [(*place, name) for place, name in zip(numbers, names, strict=True)]


_NUMBERS = ("start", "end", "x", "y", "width", "height")


def on_text(page, quote):
    """The middle of a quote's first occurrence, on the screen."""
    return surface(page).evaluate(
        """(node, quote) => {
          const [text, range] = [node.querySelector("p").firstChild, new Range()];
          range.setStart(text, text.data.indexOf(quote));
          range.setEnd(text, text.data.indexOf(quote) + quote.length);
          const { x, y, width, height } = range.getClientRects()[0];
          return [x + width / 2, y + height / 2];
        }""",
        quote,
    )


def on_picture(page, x, y, size):
    """Where the pixel of an upright picture of this size is on the screen."""
    shown = surface(page).locator("img").bounding_box()
    return shown["x"] + x / size[0] * shown["width"], shown["y"] + y / size[1] * shown["height"]


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()


def touch(page, *fingers):
    """Move each finger from its first point to its second, with real touch events."""
    screen = page.context.new_cdp_session(page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 4]):
        points = [
            {"id": n, "x": x + (to_x - x) * step / 4, "y": y + (to_y - y) * step / 4}
            for n, ((x, y), (to_x, to_y)) in enumerate(fingers)
        ]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def tap_label(page, name):
    page.get_by_role("button", name=name, exact=True).tap()
    page.get_by_role("button", name=name, exact=True, pressed=True).wait_for()


def submit(page):
    see(page, "Check your answers")
    with page.expect_response(lambda response: response.request.method == "POST"):
        page.get_by_role("button", name="Submit").click()
