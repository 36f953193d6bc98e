import csv
import io

import numpy as np
import pytest

from crowdplatform.learning import own_vectors
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Hit, Project, Question
from crowdplatform.projects.questions import decisions
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import summary
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api
from tests.learning.scenes import TOPICS, catch_up, headlines, learning, taught, topic


@pytest.fixture
def project(requester):
    return taught(requester)


def downloaded(api):
    return list(csv.DictReader(io.StringIO(api.download("results.csv").decode("utf-8-sig"))))


def test_every_question_gets_a_result_and_says_where_from(requester, project):
    api = Api.of(requester, project)
    rows = api.rows("results/")
    right = [row["label"] == list(TOPICS)[n % 2] for n, row in enumerate(rows)]
    assert len(rows) == 200
    assert np.mean(right) > 0.97
    assert all((row["decided_by"] == "content") == (row["answers"] == 0) for row in rows)
    by_content = api.rows("results/?decided_by=content")
    assert 140 <= len(by_content) == summary.read(project).decided_by["content"]
    assert [(row["label"], row["decided_by"]) for row in downloaded(api)] == [
        (row["label"], row["decided_by"]) for row in rows
    ]


def test_a_project_that_stops_learning_is_as_one_that_never_did(requester, project):
    api = Api.of(requester, catch_up(setup.update(project, requester, learn=False)))
    rows = api.rows("results/")
    assert all((row["label"] is None) == (row["answers"] == 0) for row in rows)
    assert "content" not in {row["decided_by"] for row in [*rows, *downloaded(api)]}


def test_later_answers_are_folded_into_the_prior(project):
    before = Results(project).overview()
    worker = factories.worker(project, "later")
    hit = factories.next_hit(worker)
    assert isinstance(hit, Hit)
    factories.submit(hit, lambda question: list(TOPICS)[1 - question.number % 2])
    factories.add_questions(project, headlines(1, 200))

    results = Results(Project.objects.get(pk=project.pk))
    result, confidence = results.overview()
    asked = list(worker.answers.values_list("question__number", flat=True))
    others = np.setdiff1d(np.arange(200), asked)
    assert np.array_equal(result[others], before[0][others])
    assert confidence[others] == pytest.approx(before[1][others], abs=1e-5)
    assert results.origins()[1][asked].mean() > 0.8
    assert result[200] == -1


def test_an_overrule_is_the_requesters_and_leaves_the_rest(requester, project):
    question = Question.objects.filter(project=project, answer_count__gt=0).first()
    decisions.overrule(project, requester, question, {"label": project.labels.find_id("money")})
    figures = summary.read(catch_up(project))
    assert (figures.decided_by["requester"], figures.answered) == (1, 200)


def test_vectors_that_say_nothing_decide_nothing(requester, project):
    noise = np.random.default_rng(0).normal(size=(200, 32))
    own_vectors.add(project, requester, [f"q{n}" for n in range(200)], noise)
    figures = summary.read(catch_up(project))
    assert not figures.uses_content
    assert figures.answered == figures.decided_by["people"] <= 60


def test_the_audit_samples_and_measures_results_from_content(requester, project):
    """The auditor knows that every unanswered question is the other topic."""
    audits.draw(project, requester, 100)

    def truth(question):
        return topic(question) if question.answer_count else list(TOPICS)[1 - question.number % 2]

    while hit := audits.next_hit(project, requester):
        factories.submit(hit, truth)
    figures = summary.read(catch_up(project))
    assert figures.audit.high < 0.5 < figures.estimate
    by_people = Question.objects.filter(answer_count__gt=0).count()
    assert figures.audit.value == pytest.approx(by_people / 200, abs=0.15)


def test_a_budget_below_one_answer_a_question_needs_r_min_0(requester):
    assert learning(requester, budget=20).state == "running"
    draft = learning(requester, budget=20, r_min=1, start=False)
    assert "too small" in setup.problems(draft)[0]
