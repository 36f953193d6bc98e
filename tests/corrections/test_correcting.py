"""Correcting a question, with its answers kept or discarded."""

import numpy as np
import pytest
from django.urls import reverse

from crowdplatform.learning import encoding, vectors
from crowdplatform.projects.models import Answer, Hit, Question
from crowdplatform.projects.people import sharing
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api
from tests.console.page_forms import press
from tests.corrections.scenes import books, sound
from tests.feed import scenes as feed
from tests.learning import scenes as learning

AFRESH = {"data": {"text": "Another"}, "keep_answers": False}


@pytest.fixture
def api(requester, project):
    return Api.of(requester, project)


def test_an_edit_must_say_what_happens_to_the_answers(api, project, worker):
    factories.work(worker)
    assert (
        "keep_answers" in api.refusal("PATCH", "questions/q1/", {"data": {"text": "A"}})["fields"]
    )
    for data, reason in (({"txet": "A"}, "no column"), ({"text": ""}, "nothing to see")):
        assert reason in api.refusal("PATCH", "questions/q1/", AFRESH | {"data": data})["message"]
    sent_back = api.patch("questions/q1/", api.get("questions/q1/") | {"role": "withdrawn"})
    assert (sent_back["data"], sent_back["answers"]) == ({"text": "Question 1"}, 1)

    kept = api.patch("questions/q2/", {"data": {"text": "Mended"}, "keep_answers": True})
    assert (kept["data"], kept["answers"]) == ({"text": "Mended"}, 1)
    assert api.rows("results/?question=q2")[0]["label"] == "yes"


def test_a_reviewer_may_decide_but_not_edit(project, other_requester):
    sharing.set_role(project, project.owner, other_requester, sharing.Colleague.REVIEWER)
    reviewer = Api.of(other_requester, project)
    reviewer.patch("questions/q1/", AFRESH, 403)
    reviewer.patch("questions/q1/", reviewer.get("questions/q1/") | {"role": "withdrawn"})


def test_discarding_keeps_the_books_and_asks_the_same_workers_again(api, project, worker):
    api.patch("", {"r_max": 1})
    api.post("predictions/", [{"question": "q1", "label": "yes"}], 201)
    factories.work(worker)
    api.patch("questions/q1/", {"role": "gold", "label": "yes"})
    before = books(project)
    assert sound(project).state == "finished"

    fresh = api.patch("questions/q1/", AFRESH)
    assert (fresh["role"], fresh["label"], fresh["answers"]) == ("open", None, 0)
    assert api.rows("answers/?question=q1") == []
    assert api.rows("results/?question=q1")[0]["label"] is None
    assert books(project) == before
    factories.work(worker, "no")
    assert api.rows("results/?question=q1")[0]["label"] == "no"
    assert sound(project).spent == 11


@pytest.mark.parametrize("is_late", [False, True])
def test_an_answer_to_the_old_content_never_counts_and_is_paid_if_held(api, worker, is_late):
    hit = factories.next_hit(worker)
    api.patch(f"questions/q{hit.questions[0]}/", AFRESH)
    assert list(factories.next_hit(worker).asked.values()) == hit.questions[1:]
    if is_late:
        factories.expire(hit)
    assert factories.submit(hit).earned == 3 - is_late
    assert set(Answer.objects.values_list("question__number", flat=True)) == set(hit.questions[1:])
    sound(worker.project)


def test_the_audit_asks_again(api, project, worker, requester):
    factories.work(worker)
    audits.draw(project, requester, 10)
    hit = audits.next_hit(project, requester)
    api.patch("questions/q1/", AFRESH)
    assert factories.submit(hit).outcomes.count(Hit.Outcome.NOT_NEEDED) == 1
    api.patch("questions/q2/", AFRESH)
    assert sorted(audits.next_hit(project, requester).questions) == [1, 2]


def test_the_feed_takes_results_back_and_they_settle_again(requester):
    project, workers = feed.settled_project(requester)
    api, cursor = Api.of(requester, project), feed.feed_of(project)[-1]["id"]
    api.patch("questions/q0/", AFRESH | {"keep_answers": True})
    assert feed.feed_of(project, cursor) == []
    for number in range(8):  # Enough that settling would stall if it still counted their answers.
        api.patch(f"questions/q{number}/", AFRESH)
    feed.work_until_idle(project, workers)
    reasons = [event["reason"] for event in feed.feed_of(project, cursor)]
    assert reasons == ["reopened"] * 8 + ["confidence"] * 8


def test_the_vector_is_made_again(requester):
    project = learning.catch_up(learning.learning(requester, 40))
    before, api = vectors.load(project), Api.of(requester, project)
    api.patch("questions/q0/", {"data": api.get("questions/q1/")["data"], "keep_answers": True})
    assert not vectors.load(project)[0].any()
    project = learning.catch_up(project)
    assert np.allclose(vectors.load(project), before[[1, *range(1, 40)]], atol=1e-3)
    assert (project.encoding.vector_count, list(encoding.due())) == (40, [])


def test_the_page_changes_only_what_was_typed(client, requester):
    project = factories.project(requester, questions=[{"text": "Line\nbreak", "more": "Old"}])
    question = Question.objects.get()
    client.force_login(requester)
    page = client.get(reverse("admin:correct-question", args=[project.pk, question.pk]))
    text, more = (cell.name for cell in page.context["form"].cells())
    Api.of(requester, project).patch("questions/q0/", {"data": {"more": "New"}, "keep_answers": 1})
    typed = {text: "Two\r\nlines", more: "Old", f"initial-{more}": "Old"}
    refused = client.post(page.request["PATH_INFO"], typed)
    assert "Say what happens" in refused.text
    assert "Two\r\nlines" in refused.text
    press(client, page, "Save the correction", answers="keep", **typed)
    assert Question.objects.get().data == {"text": "Two\nlines", "more": "New"}
