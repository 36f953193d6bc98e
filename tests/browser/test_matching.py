"""Matching in Chromium: from two spreadsheets to clusters, through a wrong answer."""

import csv
import io

import openpyxl
import pytest
from django.urls import reverse
from playwright.sync_api import expect

from crowdplatform.projects.people import sharing
from tests.browser.labelling import click, follow, open_page, see
from tests.browser.starting import create_project
from tests.matching import scenes

pytestmark = pytest.mark.browser
#: Two branches of one firm. Only the second table has the one, and only the first the other.
BRANCHES = [
    {"id": "north", "side": "left", "data": {"name": "Hollis Pianos North", "address": "4 Quay"}},
    {"id": "south", "side": "right", "data": {"name": "Hollis Pianos South", "address": "90 Hill"}},
]


def spreadsheet(records, headings):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(headings)
    for record in records:
        book.active.append([record["id"], *record["data"].values()])
    book.save(file)
    return file.getvalue()


def answer_a_hit(page):
    """Answer by the addresses, but take the two branches for one. Return whether they came up."""
    was_misled = False
    for question in page.locator(".question").all():
        expect(question).to_be_visible()
        left, right = question.locator("tbody tr").last.locator("td").all_inner_texts()
        is_branches = {left, right} == {"4 Quay", "90 Hill"}
        if is_branches:
            assert question.locator("mark").all_inner_texts()[:2] == ["North", "South"]
        was_misled |= is_branches
        is_same = is_branches or left.split()[:2] == right.split()[:2]
        question.get_by_text("same" if is_same else "different", exact=True).click()
    with page.expect_response(lambda reply: reply.request.method == "POST"):
        click(page, "Submit")
    return was_misled


def downloaded(page):
    with page.expect_download() as download:
        follow(page, "Download the clusters")
    rows = csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig")))
    return scenes.grouped((row["record"], row["cluster"]) for row in rows)


def test_from_two_spreadsheets_to_clusters_through_a_wrong_answer_that_a_reviewer_mends(
    page, new_page, sign_in, open_hit, check_accessibility, requester, other_requester
):
    records = [*scenes.rows(between=True), *BRANCHES]
    left, right = ([row for row in records if row["side"] == side] for side in ("left", "right"))
    files = {
        "register.xlsx": spreadsheet(left, ["id", "name", "address"]),
        "invoices.xlsx": spreadsheet(right, ["id", "supplier", "street"]),
    }
    sign_in(page, requester)
    page.goto(reverse("admin:projects_project_add"))
    project = create_project(page, files)
    open_page(page, "Questions")
    see(page, "23 records, in")
    check_accessibility(page)

    phone = new_page("phone")
    open_hit(phone, project)
    see(phone, "name / supplier")
    check_accessibility(phone)
    assert phone.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert answer_a_hit(phone)

    sharing.set_role(project, requester, other_requester, sharing.Colleague.REVIEWER)
    review = new_page()
    sign_in(review, other_requester)
    review.goto(reverse("admin:dashboard", args=[project.pk]))
    open_page(review, "Results")
    assert downloaded(review) == scenes.true_clusters() | {frozenset({"north", "south"})}
    check_accessibility(review)

    review.get_by_label("Search").fill("hollis")
    click(review, "Apply")
    expect(review.locator(".cluster")).to_have_count(1)
    click(review, "Split off south (right)")
    see(review, "Split “south (right)” off.")
    assert downloaded(review) == scenes.true_clusters()
    review.set_viewport_size({"width": 390, "height": 844})
    assert review.evaluate("document.documentElement.scrollWidth <= innerWidth")
