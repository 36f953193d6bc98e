"""Merged spans on the site: results, the audit, gold and settling. The workers are simulated."""

import pytest
from django.urls import reverse

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Question
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.review import auditing
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api
from tests.marks import scenes
from tests.marks.scenes import span

TEXTS = 12
ANN, PARIS, LAST = span(0, 3), span(8, 13, "Place"), span(14, 18)


@pytest.fixture
def project(requester):
    """Three workers mark Ann and Paris. In the first text one adds a word, and one omits one."""
    made = scenes.of_texts(requester, *["Ann saw Paris once"] * TEXTS, hit_size=TEXTS, budget=100)
    firsts = [ANN, PARIS, LAST], [ANN, PARIS], [ANN]
    for worker, first in zip(factories.crowd(made, 3), firsts, strict=True):
        factories.work(worker, lambda q, first=first: [ANN, PARIS] if q.number else first, hits=1)
    return refitted(made)


def refitted(project):
    refitting.refit(project.pk)
    project.refresh_from_db()
    return project


def read(project, route):
    return Api.of(project.owner, project).get(route)


def places(marks):
    return [{key: mark[key] for key in ANN} for mark in marks]


def test_results_have_each_objects_confidence_and_answers_have_none(project):
    first = read(project, "results/")["results"][0]
    assert places(first["label"]) == [ANN, PARIS]
    assert all(0.8 < mark["confidence"] < 1 for mark in first["label"])
    assert places(first["details"]["names"]["doubtful"]) == [LAST]
    assert scenes.given(project).count([ANN, PARIS]) == 3 * TEXTS - 2


def test_an_imported_answer_is_stored_with_its_words_as_a_workers_is(project):
    row = {"question": "q1", "worker": "other", "label": [ANN, PARIS]}
    Api.of(project.owner, project).post("answers/", [row], 201)
    *_, by_worker, imported = Answer.objects.filter(question__number=1).order_by("pk")
    assert imported.values == by_worker.values
    assert imported.values["names"][0][-1] > 2**16


def test_the_audit_measures_the_fscore_of_all_objects(project, client):
    audits.draw(project, project.owner, TEXTS)
    while hit := audits.next_hit(project, project.owner):
        factories.submit(hit, lambda q: {"names": [ANN, PARIS, LAST] if q.number else []})
    audit = read(refitted(project), "summary/")["audit"]
    assert audit["low"] == audit["high"] == audit["value"] == pytest.approx(2 * 22 / (24 + 33))
    client.force_login(project.owner)
    assert "F-score, audited" in client.get(reverse("admin:audit", args=[project.pk])).text

    moved = factories.value(project, [span(0, 2), PARIS, LAST])
    auditing.correct(project, project.owner, Question.objects.get(project=project, number=1), moved)
    assert read(refitted(project), "summary/")["audit"]["value"] == pytest.approx(2 * 21 / 57)


def test_gold_is_reported_as_it_was_given_and_sure_results_settle(project):
    gold = Question.objects.get(project=project, number=0)
    decisions.set_gold(project, project.owner, {gold.pk: factories.value(project, [LAST])})
    setup.update(project, project.owner, {}, settle_at=0.8)
    settling.run(refitted(project).pk)
    first, *others = read(project, "results/")["results"]
    assert first["label"] == [LAST | {"confidence": 1}]
    assert all(each["settled"] and places(each["label"]) == [ANN, PARIS] for each in others)
