"""One HIT of each kind of field in Firefox, whose events and text ranges differ from Chromium's.

Selenium drives it, because Playwright works only with a build of Firefox of its own.
"""

import shutil

import pytest
from django.urls import reverse
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from assignment.kinds import KINDS
from tests.marks.scenes import box, of_photos, of_texts, span, turned
from tests.work.form_scenes import GOOD, POOR, given
from tests.work.scenes import TREE, joined, running, signed_in

pytestmark = pytest.mark.browser

ENTER = webdriver.Keys.ENTER
MIDDLE_OF_QUOTE = """
const [text, quote] = [document.querySelector("[role=application] p").firstChild, arguments[0]];
const range = new Range();
range.setStart(text, text.data.indexOf(quote));
range.setEnd(text, text.data.indexOf(quote) + quote.length);
const { x, y, width, height } = range.getClientRects()[0];
return [x + width / 2, y + height / 2];
"""
PIXEL_OF_PICTURE = """
const picture = document.querySelector("[role=application] img");
const { x, y, width } = picture.getBoundingClientRect();
const scale = width / picture.naturalWidth;
return [x + arguments[0] * scale, y + arguments[1] * scale];
"""


@pytest.fixture(scope="module")
def firefox():
    program, driver = shutil.which("firefox-esr"), shutil.which("geckodriver")
    assert program, "These tests need firefox-esr on the PATH."
    assert driver, "These tests need geckodriver on the PATH."
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as firefox:
        firefox.set_window_size(1280, 1000)
        yield firefox


class Window:
    """A worker's window."""

    def __init__(self, firefox, site_url):
        self.firefox, self.site_url = firefox, site_url

    def open_hit(self, project):
        self.project = project
        self.firefox.get(f"{self.site_url}/static/logo.svg")  # A cookie needs a page of its site.
        session = signed_in(joined(project).user).session.session_key
        self.firefox.add_cookie({"name": "sessionid", "value": session})
        self.firefox.get(self.site_url + reverse("work:hit", args=[project.pk]))

    def text(self, selector="main"):
        script = "return document.querySelector(arguments[0]).innerText"
        return self.firefox.execute_script(script, selector)

    def see(self, words):
        WebDriverWait(self.firefox, 20, 0.05).until(lambda _: words in self.text(), f"No {words}")

    def type(self, keys):
        self._actions().send_keys(keys).perform()

    def drag(self, script, start, end):
        """The script turns `start` and `end`, which are its arguments, into points."""
        points = [self.firefox.execute_script(script, *place) for place in (start, end)]
        (start, end), actions = ([round(at) for at in point] for point in points), self._actions()
        mouse = actions.w3c_actions.pointer_action
        mouse.move_to_location(*start).pointer_down().move_to_location(*end).pointer_up()
        actions.perform()

    def _actions(self):
        return webdriver.ActionChains(self.firefox, duration=30)


def asking(kind, row=None, **spec):
    specs = [{"key": "value", "kind": kind, **spec}]
    return running(rows=[row or {"text": "Asleep in the sun"}], specs=specs)


def choice(window, owner):
    window.open_hit(asking("choice", labels=TREE))
    window.type("beag")
    window.see("Beagle")
    window.type(ENTER)
    return "Beagle"


def multi(window, owner):
    window.open_hit(asking("multi", labels=["Spam", "Hate", "Violence"]))
    window.type("31" + ENTER)
    return ["Spam", "Violence"]


def rating(window, owner):
    window.open_hit(asking("rating"))
    window.type("4")
    return 4


def preference(window, owner):
    row = {"champion": GOOD, "challenger": POOR}
    window.open_hit(asking("preference", row, between=list(row)))
    window.type("1" if "Reversing" in window.text("figure.side") else "2")
    return "A"


def text(window, owner):
    specs = [{"key": "label", "labels": ["Cat", "Dog"]}, {"key": "value", "kind": "text"}]
    window.open_hit(running(rows=1, specs=specs))
    window.type("2Asleep" + ENTER)
    return "Asleep"


def spans(window, owner):
    window.open_hit(of_texts(owner, "🙂 Hi\r\n  Ada King flew to New York"))
    window.drag(MIDDLE_OF_QUOTE, ["Ada"], ["ing"])
    window.drag(MIDDLE_OF_QUOTE, ["Ne"], ["ork"])
    window.type("2" + ENTER)
    return [span(8, 16), span(25, 33, "Place")]


def boxes(window, owner):
    window.open_hit(of_photos(owner, turned((300, 200))))
    window.drag(PIXEL_OF_PICTURE, [20, 30], [80, 90])
    window.type(ENTER)
    return [box(20, 30, 60, 60)]


WAYS = {way.__name__: way for way in (choice, multi, rating, preference, text, spans, boxes)}


@pytest.mark.parametrize("kind", KINDS)
def test_a_hit_is_labelled(kind, firefox, live_server, requester):
    window = Window(firefox, live_server.url)
    expected = WAYS[kind](window, requester)
    window.see("Check your answers")
    window.type(ENTER)
    window.see("Thank you")
    [answer] = given(window.project)
    assert list(answer.values())[-1] == expected
