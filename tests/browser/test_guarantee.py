"""A project in Chromium, from its budget through a guarantee to a download that meets it."""

import csv
import io
import re

import pytest

from tests import factories
from tests.browser.labelling import open_page
from tests.browser.starting import create_project
from tests.browser.test_console import follow, press, see
from tests.guarantee.scenes import said, seed_draws, truth

pytestmark = pytest.mark.browser
QUESTIONS = 90


def downloaded_accuracy(page):
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile("CSV")).first.click()
    rows = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert len(rows) == QUESTIONS
    return sum(row["label"] == truth(int(row["question"])) for row in rows) / QUESTIONS


def label_a_hit(page):
    """Read each question's number from its text, and press the key of its true label."""
    count = page.locator(".question").count()
    for text in page.locator(".question").all_text_contents():
        number = int(re.search(r"Item (\d+)", text)[1])
        page.keyboard.press("1" if truth(number) == "yes" else "2")
    with page.expect_navigation():
        press(page, "Submit")
    return count


def test_from_a_budget_through_a_guarantee_to_a_download_that_meets_it(
    live_server, page, sign_in, check_accessibility, monkeypatch
):
    seed_draws(monkeypatch)
    sign_in(page, factories.user("requester", is_staff=True))
    table = "id,text\n" + "".join(f"{n},Item {n}.\n" for n in range(QUESTIONS))
    files = {"items.csv": table.encode()}
    project = create_project(page, files, labels="yes\nno", budget=str(QUESTIONS))

    # A simulated worker spends the budget, and gets one answer in ten wrong.
    factories.work(factories.worker(project, "simulated"), lambda asked: said(asked.number, 0))
    follow(page, "Downloads")
    assert downloaded_accuracy(page) == 0.9

    open_page(page, "Quality", "Guarantee")
    press(page, "Ask for it")
    see(page, re.compile(r"About \d+ to label"))
    check_accessibility(page)
    follow(page, "Start labelling")
    done, labelled = page.get_by_role("heading", name="The guarantee is met"), 0
    while done.or_(page.locator(".stepped")).first.wait_for() or not done.is_visible():
        labelled += label_a_hit(page)
    assert labelled < QUESTIONS

    follow(page, "See the guarantee")
    see(page, f"for all {QUESTIONS} results, of which you labelled {labelled}.")
    check_accessibility(page)
    follow(page, "See the report")
    see(page, f"the {QUESTIONS} results have at least 95% accuracy")
    follow(page, "Downloads")
    assert downloaded_accuracy(page) >= 0.95
