"""A project's navigation, and the list of its questions."""

import re

from crowdplatform.console.parts.navigation import ENTRIES
from crowdplatform.projects.questions import correcting
from tests import factories
from tests.console.scenes import question, url, words


def links(response, navigation):
    found = re.search(f'aria-label="{navigation}">(.*?)</nav>', response.text, re.DOTALL)
    return re.findall(r">([^<]+)</a>", found[1]) if found else []


def test_a_project_has_eight_entries_and_each_page_shows_its_neighbours(console, requester):
    project = factories.project(requester)
    page = console.get(url("guarantee", project))
    assert links(page, "Parts of this project") == list(ENTRIES)
    assert len(ENTRIES) == 8
    assert links(page, "Pages of this part") == ["Audit", "Review", "Guarantee", "Agreement"]
    assert links(console.get(url("dashboard", project)), "Pages of this part") == []


def test_an_empty_draft_has_four_entries_and_its_other_addresses_still_open(console, requester):
    project = factories.project(requester, questions=0, start=False)
    entries = ["Dashboard", "Questions", "People", "Settings"]
    assert links(console.get(url("dashboard", project)), "Parts of this project") == entries
    assert "Quality" in links(console.get(url("audit", project)), "Parts of this project")
    assert links(console.get(url("gold", project)), "Pages of this part") == [
        "Questions",
        "Add questions",
    ]


def test_questions_are_listed_in_order_without_the_deleted(console, requester):
    project = factories.project(requester, questions=52)
    correcting.delete(project, requester, [question(project, "q1").pk])
    first, last = (words(console.get(url("questions", project, page=n))) for n in (1, 2))
    assert re.findall(r"\bq\d+\b", first)[:2] == ["q0", "q2"]
    assert "q50" in first
    assert re.findall(r"\bq\d+\b", last) == ["q51"]
