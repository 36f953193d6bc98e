"""The report, and the page of agreement."""

from decimal import Decimal

import numpy as np

from crowdplatform.projects.review import auditing
from tests import factories
from tests.api.test_agreement import imported
from tests.console import several_fields
from tests.console.scenes import answer_all, refit, url, words
from tests.exchange.files import load


def test_the_report_tells_how_the_labels_were_made(console, requester):
    project = factories.project(
        requester, hit_size=10, r_min=2, price=Decimal("0.25"), instructions="Say **yes** if odd."
    )
    answer_all(project, "worker-1", factories.careful)
    answer_all(project, "worker-2", lambda q: factories.careful(q) if q.number else "yes")
    load(project, "question,worker,label\nq0,earlier,no\n", "answers")
    report = words(console.get(url("report", project)))
    for part in (
        "Questions 10 Answers 21 Workers 3 Cost 5.00",
        "The labels are “ yes ”, “ no ”",
        "1 answer by 1 worker was imported",
        "price of an answer is 0.25",
        "2 or more answers, under the policy auto",
        "Krippendorff's alpha (nominal) is 0.82",
        "0.81 [",
        "for the first 2 answers",
        "Not audited.",
        "Say yes if odd.",
    ):
        assert part in report
    assert not [name for name in ("worker-1", "earlier", "Question 1") if name in report]


def test_the_report_says_which_fields_are_not_always_answered(console, requester):
    removed = {"field": "verdict", "value": "remove"}
    specs = [
        {"key": "verdict", "kind": "choice", "title": "Verdict", "labels": ["keep", "remove"]},
        {"key": "why", "kind": "text", "required": False, "shown_if": removed},
    ]
    report = words(console.get(url("report", factories.project(requester, specs=specs))))
    assert "It is asked only where “Verdict” is “remove”. It is optional." in report
    assert report.count("It is optional.") == 1


def test_the_report_has_the_audit_until_it_is_discarded(console, busy):
    assert "5 audited of 5 results" in words(console.get(url("report", busy.project)))
    auditing.restart(busy.project, busy.project.owner)
    assert "Not audited." in words(console.get(url("report", busy.project)))


def test_both_pages_cover_every_kind_of_field(console, requester):
    project = several_fields.answered(requester)
    report = words(console.get(url("report", project)))
    assert [report.count(f"alpha ({level})") for level in ("nominal", "set", "interval")] == [
        2,
        1,
        1,
    ]
    assert "It runs from 1 to 5." in report
    for key, level in {"tags": "set", "severity": "interval", "better": "nominal"}.items():
        page = words(console.get(url("agreement", project, field=key)))
        assert f"Alpha is at the {level} level" in page


def test_free_text_alone_has_a_report_and_no_agreement(console, requester):
    project = factories.project(requester, specs=[{"key": "reason", "kind": "text"}], r_max=1)
    answer_all(project, "worker-1", "Because")
    refit(project)
    assert "Answers 10" in words(console.get(url("report", project)))
    assert "not measured for free text" in words(console.get(url("agreement", project)))


def test_pairs_can_be_listed_with_the_lowest_kappa_first(console, requester):
    labels = np.arange(12) % 2
    project, _ = imported(requester, np.array([labels, labels, 1 - labels]))

    def first_pair(**query):
        return words(console.get(url("agreement", project, **query))).partition("Questions Kappa ")[
            2
        ]

    assert first_pair().startswith("w0 Imported and w1 Imported 12 1.00")
    assert first_pair(order="kappa", page="x").startswith("w0 Imported and w2 Imported 12")
