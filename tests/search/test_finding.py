"""Searching questions' text, with and without the stored pages."""

import numpy as np
import pytest
from django.core.exceptions import ValidationError

from crowdplatform.projects.lifecycle import deleting
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.questions import correcting
from crowdplatform.search import finding, pages
from crowdplatform.search.models import TextPage
from tests import factories

TEXTS = [
    "No REFUND was given",
    "A refund? No.",
    "Café in der Straße",
    "Привет, МИР",
    "我想申请退款",
    "مَرْحَبًا بِالعالم",
    "ΟΔΟΣ İstanbul ılık",
    "100% of a_b \\ c",
    "two\nlines  apart",
    "ＦＵＬＬ ｶﾞｲﾄﾞ",
    "काम",
    "कम",
    "It doesn’t work",
]
FOUND = {
    "refund": [0, 1],
    "no refund": [0, 1],
    '"no refund"': [0],
    "“NO  refund” given": [0],
    "cafe STRASSE": [2],
    "cafe\u0301": [2],
    "мир": [3],
    "退款": [4],
    "款": [4],
    "مرحبا": [5],
    "οδός istanbul ILIK": [6],
    "%": [7],
    "a_b": [7],
    "\\": [7],
    "r_fund": [],
    '"two lines apart"': [8],
    "full ガイド": [9],
    "カイト": [],
    "कम": [11],
    "doesn't": [12],
    "q12": [12],
    '"q0 no"': [],
    "text": [],
    "re\0fund": [0, 1],
}


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    monkeypatch.setattr(pages, "PAGE", 4)
    monkeypatch.setattr(finding, "PAGE", 4)


@pytest.fixture
def project(requester):
    return factories.project(requester, questions=[{"text": text} for text in TEXTS])


def found(project, query):
    finding._found.cache_clear()
    return np.flatnonzero(finding.matching(Project.objects.get(pk=project.pk), query)).tolist()


@pytest.mark.parametrize("kept", ["no page", "every page", "short pages"])
def test_words_and_phrases_are_found_in_any_script(project, kept, monkeypatch):
    if kept == "short pages":
        monkeypatch.setattr(pages, "MOST_CHARACTERS", 62)
    if kept != "no page":
        pages.write_missing(project.pk)
        assert project.text_pages.count() == 3
        assert project.text_pages.filter(is_too_long=True).exists() == (kept == "short pages")
    assert {query: found(project, query) for query in FOUND} == FOUND


def test_a_search_follows_corrections_deletions_and_new_questions(project):
    def search(query):
        return np.flatnonzero(finding.matching(Project.objects.get(), query)).tolist()

    pages.write_missing(project.pk)
    assert search("refund") == [0, 1]
    assert not pages.due()
    first, second = Question.objects.order_by("number")[:2]
    correcting.correct(project, project.owner, first, {"text": "An exchange"}, keep_answers=True)
    assert (search("refund"), search("exchange")) == ([1], [0])
    pages.write_missing(project.pk)
    correcting.delete(project, project.owner, [second.pk])
    assert not TextPage.objects.filter(text__contains="refund")
    assert list(pages.due()) == [project]
    pages.write_missing(project.pk)
    factories.add_questions(project, [{"text": "Refunded"}])
    assert (search("refund"), search("deleted")) == ([13], [])


def test_a_page_that_changed_while_it_was_read_is_not_kept(project, monkeypatch):
    read = pages._page

    def read_and_correct(current, number):
        page, first = read(current, number), Question.objects.get(number=0)
        correcting.correct(project, project.owner, first, {"text": "New"}, keep_answers=True)
        return page

    monkeypatch.setattr(pages, "_page", read_and_correct)
    pages.write_missing(project.pk)
    assert (found(project, "new"), found(project, "refund")) == ([0], [1])


def test_a_deleted_project_leaves_no_text(project):
    pages.write_missing(project.pk)
    deleting.delete(project)
    assert not TextPage.objects.exists()


def test_a_long_query_is_refused(project):
    with pytest.raises(ValidationError, match="at most 500"):
        finding.matching(project, "x" * 501)
