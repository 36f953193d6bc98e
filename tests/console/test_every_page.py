"""What holds for all the console's pages."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils.html import escape

from crowdplatform.accounts import tokens
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.questions import decisions
from tests import factories
from tests.console.scenes import PAGES, ROUTES, Busy, answer_all, refit, url, words

MARKUP = "\"'<script src=x"
NOT_HTML = {"quote", "payout-list"}
PLAIN_PAGES = [page for page in PAGES if not ROUTES[page] and page not in NOT_HTML]


def site_pages(user):
    names = ["projects_project_changelist", "projects_project_add", "tokens"]
    names += ["accounts_user_changelist", "accounts_user_add"]
    of_a_user = ["accounts_user_change", "accounts_user_delete"]
    return {name: reverse(f"admin:{name}") for name in names} | {
        name: reverse(f"admin:{name}", args=[user.pk]) for name in of_a_user
    }


def query_counts(client, busy):
    # A page reads decisions only if it shows a decided question, so both sizes get one there.
    latest = busy.worker.answers.filter(question__role="open").latest("pk")
    for decided in (latest.question, busy.question):
        decisions.overrule(busy.project, busy.project.owner, decided, latest.values)
    refit(busy.project)
    addresses = {page: busy.url(page) for page in PAGES} | site_pages(busy.project.owner)
    addresses["filtered"] = url("results", busy.project, label="yes", show="flagged", q="q")
    counts = {}
    for page, address in addresses.items():
        client.get(address)  # Loads the labels, which a process keeps.
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200
        counts[page] = len(queries)
    return counts


def test_each_page_runs_as_many_queries_for_a_large_project_as_a_small(
    client, superuser, requester
):
    client.force_login(superuser)
    tokens.issue(superuser, "first")
    small = query_counts(client, Busy(requester))
    tokens.issue(superuser, "second")
    large = query_counts(client, Busy(requester, questions=60, workers=12))
    assert large == small
    assert max(large.values()) <= 25


def test_markup_in_any_text_stays_text(client, superuser, requester):
    busy = Busy(requester, text=MARKUP)
    tokens.issue(superuser, MARKUP)
    client.force_login(superuser)
    addresses = [busy.url(page) for page in PAGES if page not in NOT_HTML]
    addresses += site_pages(busy.colleague).values()
    addresses += [
        url(page, busy.project, q=MARKUP, label=MARKUP) for page in ("results", "workers")
    ]
    addresses.append(reverse("admin:without-data"))
    without_text = [reverse(f"admin:{name}_add") for name in ("accounts_user", "projects_project")]
    for address in addresses:
        page = client.get(address).text
        assert "<script src=x" not in page, address
        assert escape(MARKUP) in page or address in without_text, address

    settled = client.post(
        busy.url("question"), {"role": "gold", "typed.label-": f"no{MARKUP}"}, follow=True
    )
    assert f"“q0{MARKUP}” is gold" in words(settled)
    assert "<script src=x" not in settled.text


def one_worker(project):
    answer_all(project, "only", factories.careful)


def all_alike(project):
    for name in ("first", "second"):
        answer_all(project, name, "yes")


@pytest.mark.parametrize("metric", [{}, {"metric": "fscore", "target_label": "unused"}])
@pytest.mark.parametrize("crowd", [lambda project: None, one_worker, all_alike])
def test_an_undefined_figure_reads_not_defined(console, requester, crowd, metric):
    project = factories.project(requester, ["yes", "no", "unused"], **metric)
    crowd(project)
    refit(project)
    pages = {page: words(console.get(url(page, project))) for page in PLAIN_PAGES}
    assert "Krippendorff's alpha not defined" in pages["dashboard"]
    for text in pages.values():
        assert not {"nan", "nan%", "inf", "None%"} & set(text.split())


def test_a_project_without_questions_says_what_to_do_next(console, requester):
    project = factories.project(requester, questions=0)
    pages = {page: words(console.get(url(page, project))) for page in PLAIN_PAGES}
    for page in ("dashboard", "results", "audit", "columns"):
        assert "Add questions" in pages[page]
    assert "Nobody has joined yet" in pages["workers"]
    assert "Nothing is owed" in pages["payouts"]


def test_pages_stand_while_a_change_of_method_awaits_its_refit(console, busy):
    setup.update(busy.project, busy.project.owner, {"label": {"method": "mv"}})
    pages = {page: words(console.get(busy.url(page))) for page in PAGES if page not in NOT_HTML}
    assert "The results are being worked out" in pages["dashboard"]
    refit(busy.project)
    assert "being worked out" not in words(console.get(busy.url("dashboard")))
