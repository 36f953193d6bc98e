"""Remake the screenshots in docs/images/, by following the tutorial on a new site with the demo.

python -m docs.screenshots [tutorial] [guides] [demo]

It needs the development requirements, and Chromium on the PATH.
"""

import io
import re
import shutil
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import FloatRect, Page, sync_playwright

from benchmarks.servers import ROOT, Site, passwords, wait_for

IMAGES = Path(__file__).parent / "images"
SAMPLES = ROOT / "crowdplatform/samples/files"
WIDTH = 1280
HIT_SIZE = 10
#: The script labels a support message by the first of these patterns that it has.
CLUES = {
    "Refund": r"refund[^.]|refund me|return(ing| it| the|s label)|a return|money back|reimburse"
    r"|(send|give|posted) .*back|changed my mind|not what I expected",
    "Account": r"account|password|log ?in\b|sign.in|signs me|profile|newsletter|unsubscribed"
    r"|username|registration|personal data|wish list",
    "Payment": r"card (was|has|and|for)|charge|invoice|receipt|payment|instalment|checkout|voucher"
    r"|bill|transfers|sale price|take the money",
    "Delivery": r"courier|driver|tracking|depot|dispatched|shipping|ship to|hasn't arrived|van "
    r"|neighbour|locker|deliver|parcels|hold the|days late|where is my|work address|Saturday",
    "Product": r"",
}


def shoot(page: Page, name: str, height: int = 760) -> None:
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    picture = Image.open(io.BytesIO(page.screenshot(animations="disabled")))
    picture.save(IMAGES / f"{name}.webp", quality=75, method=6)


def see(page: Page, text: str) -> None:
    page.get_by_text(text).filter(visible=True).first.wait_for()
    page.wait_for_load_state()


def click(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).click()


def open_page(page: Page, *titles: str) -> None:
    """Go to one of a project's pages, by its entry in the navigation and then by its tab."""
    for name, title in zip(("Parts of this project", "Pages of this part"), titles, strict=False):
        with page.expect_navigation():
            page.get_by_role("navigation", name=name).get_by_text(title, exact=True).click()


def mark(page: Page, area: FloatRect, key: str) -> None:
    """Drag across an area of the screen, from corner to corner, and press a label's key."""
    page.mouse.move(area["x"] + 2, area["y"] + 2)
    page.mouse.down()
    page.mouse.move(area["x"] + area["width"] - 2, area["y"] + area["height"] - 2, steps=2)
    page.mouse.up()
    page.keyboard.press(key)


def area_of_words(page: Page, words: str) -> FloatRect:
    return page.locator("[role=application]:visible p").first.evaluate(
        """(paragraph, words) => {
          const [text, range] = [paragraph.firstChild, new Range()];
          range.setStart(text, text.data.indexOf(words));
          range.setEnd(text, text.data.indexOf(words) + words.length);
          return range.getBoundingClientRect().toJSON();
        }""",
        words,
    )


def area_of_picture(page: Page, x: float, y: float, width: float, height: float) -> FloatRect:
    """Return a part of the picture that is being marked. The arguments are shares of its size."""
    shown = page.locator("[role=application]:visible img").bounding_box()
    assert shown
    return {
        "x": shown["x"] + x * shown["width"],
        "y": shown["y"] + y * shown["height"],
        "width": width * shown["width"],
        "height": height * shown["height"],
    }


def reload_until(page: Page, text: str) -> None:
    """Wait for a page to show what a background job has worked out."""

    def is_shown() -> bool:
        page.wait_for_timeout(1000)
        page.reload()
        return page.get_by_text(text).count() > 0

    wait_for(is_shown, f"the page to say {text}")


def open_project(page: Page, name: str) -> None:
    page.goto("/admin/")
    with page.expect_navigation():
        page.get_by_role("link", name=name, exact=True).click()


def choose_sample(page: Page, name: str) -> None:
    page.goto("/admin/projects/project/add/")
    click(page, name)
    see(page, "What a worker will see")


def create_and_label(page: Page) -> None:
    click(page, "Create and label now")
    page.wait_for_url("**/hits/*/")
    see(page, "Question 1 of")


def label_messages(page: Page) -> None:
    """Answer one HIT of support messages, and send it."""
    for number in range(1, HIT_SIZE + 1):
        see(page, f"Question {number} of")
        text = page.locator(".question:visible .stage").inner_text()
        label = next(label for label, clue in CLUES.items() if re.search(clue, text, re.IGNORECASE))
        page.keyboard.press(str(sorted(CLUES).index(label) + 1))
    see(page, "Check your answers")
    url = page.url
    click(page, "Submit")
    page.wait_for_url(lambda now: now != url)


def tutorial(page: Page) -> None:
    page.goto("/admin/projects/project/add/")
    shoot(page, "tutorial-new")
    choose_sample(page, "Support messages")
    shoot(page, "tutorial-proposal", 1000)
    create_and_label(page)
    shoot(page, "tutorial-hit", 620)
    label_messages(page)

    open_project(page, "Support messages")
    open_page(page, "Questions", "Add questions")
    page.get_by_label("Choose files").set_input_files(SAMPLES / "messages-answers.csv")
    click(page, "Upload and preview")
    see(page, "Which column is which")
    shoot(page, "tutorial-import", 1040)
    click(page, "Import answers")
    see(page, "answers added")

    open_page(page, "Dashboard")
    reload_until(page, "The share of 589 answers")
    shoot(page, "tutorial-dashboard", 900)
    open_page(page, "People")
    shoot(page, "tutorial-workers", 670)
    open_page(page, "Results")
    shoot(page, "tutorial-results", 800)
    page.locator("a.covering").first.click()
    see(page, "The right value")
    shoot(page, "tutorial-question", 1020)

    open_page(page, "Quality")
    page.get_by_label("Questions to draw").fill(str(3 * HIT_SIZE))
    click(page, "Draw and label")
    for _ in range(3):
        label_messages(page)
    page.get_by_role("link", name="See the audit").click()
    reload_until(page, "from 30 audited questions")
    shoot(page, "tutorial-audit", 700)


def guides(page: Page) -> None:
    choose_sample(page, "Recipes")
    create_and_label(page)
    shoot(page, "tags", 720)

    choose_sample(page, "Assistants' responses")
    create_and_label(page)
    shoot(page, "comparison", 780)

    # Unlike a HIT, a preview always begins with the same question.
    choose_sample(page, "Garden diary")
    create_and_label(page)
    preview(page, "Garden diary")
    page.keyboard.press(".")
    see(page, "Question 2 of")
    for words, key in {"early June": "3", "wood pigeons": "2", "sweet peas": "1"}.items():
        mark(page, area_of_words(page, words), key)
    shoot(page, "spans", 660)

    choose_sample(page, "Insects in a meadow")
    create_and_label(page)
    preview(page, "Insects in a meadow")
    page.set_viewport_size({"width": WIDTH, "height": 880})
    mark(page, area_of_picture(page, 0.395, 0.54, 0.245, 0.29), "2")
    shoot(page, "marks", 880)


def preview(page: Page, project: str) -> None:
    open_project(page, project)
    page.goto(page.get_by_role("link", name="Preview a HIT").get_attribute("href") or "")
    see(page, "Question 1 of")


def demo(page: Page) -> None:
    open_project(page, "Demo: plants and animals")
    reload_until(page, "Busiest workers")
    open_page(page, "Results")
    shoot(page, "results", 930)
    open_page(page, "Quality", "Review")
    shoot(page, "review", 1040)
    preview(page, "Demo: plants and animals")
    page.keyboard.type("fl")
    shoot(page, "labelling", 900)


WALKS = {walk.__name__: walk for walk in (tutorial, guides, demo)}


def main() -> None:
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with Site(CROWDPLATFORM_MODELS="none") as site, sync_playwright() as playwright:
        web = site.serve("--demo")
        page = playwright.chromium.launch(executable_path=chromium).new_page(base_url=web.url)
        page.goto("/")
        page.get_by_label("Username").fill("requester")
        page.get_by_label("Password").fill(passwords(web)["requester"])
        click(page, "Sign in")
        see(page, "Sign out")
        for name in sys.argv[1:] or WALKS:
            WALKS[name](page)


if __name__ == "__main__":
    main()
