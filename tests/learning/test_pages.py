import numpy as np
import pytest
from django.urls import reverse

from crowdplatform.learning import encoding
from crowdplatform.projects.models import Project, Question
from crowdplatform.results import snapshots
from crowdplatform.work import audits
from tests import factories
from tests.api.client import file
from tests.console.scenes import refit, url, words
from tests.learning.scenes import TOPICS, catch_up, learning, npz, taught, topic


@pytest.fixture
def console(client, requester):
    client.force_login(requester)
    return client


def tiles(console, project, **query):
    return console.get(url("results", project), query).context["tiles"]


def test_the_dashboard_says_who_decided_and_how_well_content_predicts(console, requester):
    project = taught(requester)
    page = console.get(url("dashboard", project))
    unanswered = Question.objects.filter(answer_count=0).count()
    assert {bar.label: bar.value for bar, _ in page.context["decider_bars"]} == {
        "People": 200 - unanswered,
        "Content": unanswered,
    }
    content, commonest = (bar.value for bar, _ in page.context["prediction_bars"])
    assert content > 0.9 > commonest
    assert "The share of 60 answers" in page.text


def test_the_gallery_filters_by_decider_and_lists_disagreements(console, requester):
    project = taught(requester)
    assert {
        tile.question.answer_count for tile in tiles(console, project, decided_by="content")
    } == {0}
    assert tiles(console, project, show="disputed") == []

    hit = factories.next_hit(factories.worker(project, "contrary"))
    factories.submit(hit, lambda question: list(TOPICS)[1 - question.number % 2])
    disputed = tiles(console, project, show="disputed")
    assert len(disputed) >= 10
    assert all(tile.content_says == topic(tile.question) for tile in disputed)


def test_the_review_queue_tells_what_content_says_beside_a_rating(console, requester):
    specs = [
        {"key": "topic", "kind": "choice", "labels": list(TOPICS)},
        {"key": "fun", "kind": "rating"},
    ]
    project = catch_up(learning(requester, specs=specs))

    def said(number):
        return {"topic": list(TOPICS)[number % 2], "fun": 1 if number % 2 else 5}

    for name in ("first", "second", "third"):
        factories.work(factories.worker(project, name), lambda q: said(q.number), hits=1)
    project = catch_up(project)
    assert snapshots.prior_of(project, project.fields["fun"], np.arange(1))
    factories.work(factories.worker(project, "contrary"), lambda q: said(q.number + 1), hits=1)
    page = console.get(url("review", project)).context
    assert page["content_says"] == topic(page["question"])


def test_a_question_shows_others_on_its_subject(console, requester):
    project = taught(requester)
    question = Question.objects.filter(answer_count=0).first()
    page = console.get(reverse("admin:question", args=[project.pk, question.pk]))
    similar = [tile.question for tile in page.context["similar"]]
    assert question not in similar
    assert [topic(other) for other in similar] == [topic(question)] * 6
    assert "Decided by its content" in page.text


def test_an_audit_does_not_credit_the_crowd_with_what_content_decided(console, requester):
    project = taught(requester)
    console.post(url("audit", project), {"size": 10})
    hit = audits.next_hit(project, requester)
    factories.submit(hit, lambda question: list(TOPICS)[1 - question.number % 2])
    refit(project)
    text = words(console.get(url("audit", project)))
    assert "10 results differ from your label" in text
    assert "It covers 200 results, before your own labels and overrules" in text
    assert "crowd" not in text.split()


def test_a_project_that_does_not_learn_shows_none_of_it(console, project):
    assert "Who decided" not in console.get(url("dashboard", project)).text
    assert "Disputed" not in console.get(url("results", project)).text
    assert "Learning is off" in console.get(url("learning", project)).text


def test_a_problem_is_shown_with_a_way_out(console, requester):
    project = learning(requester, [{"clip": "https://example.org/a.mp3"}] * 2)
    assert "Encoding the questions" in console.get(url("dashboard", project)).text
    catch_up(project)
    assert "Labelling goes on without content" in console.get(url("dashboard", project)).text
    console.post(url("retry-encoding", project))
    assert encoding.due().exists()

    def upload(*ids):
        sent = file("own.npz", npz(ids=np.array(ids), vectors=np.eye(2)))
        return console.post(url("learning", project), {"file": sent}, follow=True).text

    assert "No question has the id “a”" in upload("a", "b")
    assert "2 questions encoded" in upload("q0", "q1")
    assert Project.objects.get().encoder == "vectors"


@pytest.mark.parametrize(
    ("learn", "r_min", "said"),
    [("1", 0, "content will decide the rest"), ("1", 1, "set r_min to 0"), ("0", 1, "too few")],
)
def test_a_budget_below_one_answer_a_question_is_explained(console, requester, learn, r_min, said):
    project = learning(requester, start=False)
    query = {"budget": 10, "price": 1, "r_min": r_min, "learn": learn}
    text = console.get(url("quote", project), query).json()["text"]
    assert "0.05 for each of the 200 questions" in text
    assert said in text
