"""From a template to the downloads, for jobs that ask several things."""

import csv
import io
import json

import pytest
from django.urls import reverse

from tests.browser.labelling import click, press, see
from tests.browser.starting import create_project

pytestmark = pytest.mark.browser


@pytest.fixture
def start_from(page, sign_in, requester):
    """Builds and starts a project through the pages, each question to be answered twice."""

    def build(template, rows):
        sign_in(page, requester)
        table = io.StringIO()
        writer = csv.DictWriter(table, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
        files, budget = {"rows.csv": table.getvalue().encode()}, str(2 * len(rows))
        return create_project(page, files, template, name=template, budget=budget)

    return build


@pytest.fixture
def two_workers_answer(new_page, open_hit):
    """`answer` is given the page and the text of the question in view."""

    def work(project, answer):
        for name in "worker-1", "worker-2":
            page = new_page()
            open_hit(page, project, name)
            for number in range(1, project.question_count + 1):
                see(page, f"Question {number} of")
                answer(page, page.locator(".question").filter(visible=True).inner_text())
            see(page, "Check your answers")
            press(page, "Enter")
            see(page, "Thank you")

    return work


def download(page, project, name):
    page.goto(reverse("admin:downloads", args=[project.pk]))
    with page.expect_download() as started:
        click(page, f"{name} as CSV")
    with started.value.path().open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_moderation_form(page, start_from, two_workers_answer):
    posts = {"kind": "Lovely weather", "advert": "Buy pills", "threat": "I will hurt you all"}
    project = start_from("Moderate", [{"id": key, "text": text} for key, text in posts.items()])

    def moderate(page, shown):
        if posts["kind"] in shown:
            press(page, "1 Enter")
        elif posts["advert"] in shown:
            press(page, "2 1 Enter 2 Enter")
        else:
            press(page, "2 2 4 Enter 5")
            page.keyboard.type("A threat\n")

    two_workers_answer(project, moderate)
    results = {row["question"]: row for row in download(page, project, "Results")}
    assert [results[key]["label"] for key in posts] == ["Keep", "Remove", "Remove"]
    assert results["kind"]["reasons"] == results["kind"]["severity"] == ""
    assert json.loads(results["advert"]["reasons"]) == ["Spam"]
    assert json.loads(results["threat"]["reasons"]) == ["Harassment", "Violence"]
    assert [round(float(results[key]["severity"])) for key in ("advert", "threat")] == [2, 5]
    comments = [(row["question"], row["comment"]) for row in download(page, project, "Raw answers")]
    assert (
        sorted(comments) == [("advert", "")] * 2 + [("kind", "")] * 2 + [("threat", "A threat")] * 2
    )


def test_an_llm_comparison(page, start_from, two_workers_answer):
    says = {"large": "Paris, on the Seine", "medium": "Paris", "small": "Lyon"}
    pairs = [("large", "small"), ("small", "medium"), ("medium", "large"), ("small", "large")]
    rows = [
        {"id": f"{a}-{b}", "prompt": "What is the capital of France?"}
        | {"response_a": says[a], "response_b": says[b], "model_a": a, "model_b": b}
        for a, b in pairs
    ]
    project = start_from("Compare responses", rows)

    def compare(page, shown):
        assert not any(system in shown for system in says)
        sides = [page.get_by_role("figure", name=side, exact=True).inner_text() for side in "AB"]
        merit = [("Seine" in side) + ("Paris" in side) for side in sides]
        press(page, f"{1 if merit[0] > merit[1] else 2} {merit[0] + 1} {merit[1] + 1}")
        page.keyboard.type("It says more\n")

    two_workers_answer(project, compare)
    results = {row["question"]: row["label"] for row in download(page, project, "Results")}
    assert [results[row["id"]] for row in rows] == ["A", "B", "B", "B"]
    rated = {
        (row["question"], row["quality_a"], row["quality_b"])
        for row in download(page, project, "Raw answers")
    }
    marks = {"large": "3", "medium": "2", "small": "1"}
    assert rated == {(f"{a}-{b}", marks[a], marks[b]) for a, b in pairs}
    ranked = download(page, project, "Leaderboard")
    assert [row["system"] for row in ranked] == list(says)
    page.goto(reverse("admin:leaderboard", args=[project.pk]))
    assert page.get_by_role("rowheader").all_inner_texts() == list(says)
