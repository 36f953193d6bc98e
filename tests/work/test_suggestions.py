"""Showing workers a model's predictions."""

import csv
import io

import pytest

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Question
from crowdplatform.work import audits
from crowdplatform.work.page import suggestions
from tests import factories
from tests.api.client import Api
from tests.work.scenes import HitPage, signed_in


@pytest.fixture
def never_blind(monkeypatch):
    monkeypatch.setattr(suggestions, "BLIND_SHARE", 0)


def predicted(owner, questions=3, label="yes", **settings):
    settings = {"show_suggestions": True, "hit_size": 200, "budget": 1000} | settings
    project = factories.project(owner, questions=questions, **settings)
    api, names = Api.of(owner, project), Question.objects.of(project).values_list("name", flat=True)
    api.post(
        "predictions/", [{"question": n, "label": label, "confidence": 0.8} for n in names], 201
    )
    return project, api


def take(project, name):
    api = Api.of(factories.worker(project, name).user, project)
    return api, api.post("hits/")["hit"]


def test_it_is_off_by_default(requester):
    project, api = predicted(requester, show_suggestions=False)
    worker, hit = take(project, "first")
    worker.answer(hit, "yes")
    assert not any("suggestion" in row for row in hit["questions"] + api.rows("answers/"))
    assert b"suggestion" not in api.download("answers.csv")
    assert not api.post("/projects/", {"name": "A", "labels": ["a", "b"], "budget": 1}, 201)[
        "show_suggestions"
    ]


def test_the_page_shows_it_as_text_and_chooses_nothing(requester, never_blind):
    project, _ = predicted(requester, labels=["<i>cat</i>", "dog"], label="<i>cat</i>")
    page = HitPage(signed_in(factories.worker(project, "first").user), project)
    assert page.html.count("<b><bdi>&lt;i&gt;cat&lt;/i&gt;</bdi></b>") == 3
    assert " checked" not in page.html


def test_only_the_first_worker_sees_it_and_their_answers_say_so(requester, never_blind):
    project, api = predicted(requester)
    (first, aided), (second, blind) = take(project, "first"), take(project, "second")
    api.patch("", {"show_suggestions": False})  # What is on the screen is recorded all the same.
    first.answer(aided, "no")
    second.answer(blind, "no")
    assert [row["suggestion"] for row in aided["questions"]] == [{"label": "yes"}] * 3
    assert not any("suggestion" in row for row in blind["questions"])
    assert api.rows("answers/?worker=first")[0]["suggestion"] == {"label": "yes"}
    rows = csv.DictReader(io.StringIO(api.download("answers.csv").decode("utf-8-sig")))
    told = {(row["worker"], row["suggestion"]) for row in rows}
    assert told == {("model", ""), ("first", "yes"), ("second", "")}


def test_agreeing_with_a_suggestion_is_one_opinion_and_not_two(requester, never_blind):
    def confidence(project, api):
        worker, hit = take(project, f"worker-{project.pk}")
        worker.answer(hit, "yes")
        return api.rows("results/")[0]["confidence"]

    plain = factories.project(requester, questions=3)
    alone = confidence(plain, Api.of(requester, plain))
    aided = confidence(*predicted(requester))
    independent = confidence(*predicted(requester, show_suggestions=False))
    assert aided == pytest.approx(alone, abs=0.01)
    assert independent > aided + 0.02


def test_some_questions_go_without_and_gold_does_not_stand_out(requester):
    project, api = predicted(requester, 200, gold_rate=0.5)
    api.post("gold/", [{"question": f"q{n}", "label": "yes"} for n in range(100)])
    hit = factories.next_hit(factories.worker(project, "first"))
    for numbers in ([n for n in hit.questions if n < 100], [n for n in hit.questions if n >= 100]):
        assert 0.4 * len(numbers) < sum(bool(hit.suggestion(n)) for n in numbers) < len(numbers)


def test_neither_a_quiz_nor_an_audit_has_any(requester, never_blind):
    project, api = predicted(requester, 6)
    api.post("gold/", [{"question": "q0", "label": "yes"}, {"question": "q1", "label": "yes"}])
    setup.update(project, requester, quiz_size=2)
    audits.draw(project, requester, 2)
    quiz = factories.next_hit(factories.worker(project, "first"))
    assert (quiz.kind, quiz.suggestions) == ("quiz", None)
    assert audits.next_hit(project, requester).suggestions is None


def test_a_suggested_side_follows_the_shuffled_columns(requester, never_blind):
    spec = {"key": "better", "kind": "preference", "between": ["left", "right"]}
    rows = [{"left": "good", "right": "bad"}] * 30
    project, _ = predicted(requester, rows, label="A", labels=(), specs=[spec])
    worker, hit = take(project, "first")
    sides = {(row["data"]["left"], row["suggestion"]["better"]) for row in hit["questions"]}
    assert sides == {("good", "A"), ("bad", "B")}
    answers = [{"key": row["key"], "values": row["suggestion"]} for row in hit["questions"]]
    worker.post(f"/hits/{hit['id']}/answers/", {"answers": answers})
    given = Answer.objects.filter(hit=hit["id"])
    assert {(a.values["better"][0], a.suggestion["better"]) for a in given} == {("A", "A")}
