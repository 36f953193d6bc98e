"""Where `settle_at` is out of reach, spending stops and the dashboard says why."""

import random

import pytest

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.questions import decisions
from crowdplatform.results.quality import workers as qualities
from crowdplatform.results.refit import summary
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api
from tests.console.scenes import url, words
from tests.feed.scenes import feed_of, judge, question, settling_project, work_until_idle

OTHER = {"yes": "no", "no": "yes"}


def misled(asked):
    """Everyone gets the same three questions in ten wrong."""
    truth = factories.careful(asked)
    return OTHER[truth] if asked.number % 10 < 3 else truth


def near_the_audit(project):
    """The model had claimed 0.98, and thirty labels move it at least two thirds of the way."""
    measured = summary.read(project).audit.value
    return pytest.approx(measured, abs=(0.98 - measured) / 3)


def dashboard(client, project):
    client.force_login(project.owner)
    return words(client.get(url("dashboard", project)))


@pytest.fixture
def audited(requester):
    """Two of twelve workers have answered each question, and an audit has checked them all."""
    project = settling_project(requester, questions=40, hit_size=40, settle_at=None)
    workers = factories.crowd(project, 12)
    for worker in workers[:2]:
        factories.submit(factories.next_hit(worker), misled)
    judge(project)
    audits.draw(project, requester, 30)
    while hit := audits.next_hit(project, requester):
        factories.submit(hit, factories.careful)
    return setup.update(project, requester, settle_at=0.95), workers


def test_after_a_poor_audit_every_question_is_exhausted_and_spending_stops(client, audited):
    project, workers = audited
    judge(project)
    work_until_idle(project, workers, misled)

    feed = feed_of(project)
    assert [each["reason"] for each in feed] == ["exhausted"] * 40
    assert project.spent <= 4 * 40
    crowds = [each["confidence"] for each in feed if each["decided_by"] == "people"]
    assert crowds == [near_the_audit(project)] * 10
    text = dashboard(client, project)
    assert "40 unsure and exhausted" in text
    assert "95.0% is out of this crowd's reach" in text
    assert "your audit found mistakes that the workers agreed on" in text
    assert "What would help: clearer instructions" in text

    decisions.reopen(project, project.owner, question(project, "q5"))
    judge(project)
    assert project.settled_count == 39


def test_an_audit_moves_the_distribution_the_estimate_and_the_workers_with_it(requester, audited):
    project, _ = audited
    judge(project)
    api = Api.of(requester, project)
    results = [row for row in api.get("results/")["results"] if row["decided_by"] == "people"]
    assert len(results) == 10
    for row in results:
        assert row["confidence"] == near_the_audit(project)
        assert row["distribution"][0]["probability"] == pytest.approx(row["confidence"], abs=1e-3)
    assert summary.read(project).estimate == pytest.approx(results[0]["confidence"], abs=0.02)
    accuracies = [qualities.read(project)[number].accuracy for number in (0, 1)]
    assert accuracies == [near_the_audit(project)] * 2


def test_a_question_that_divides_the_whole_team_does_not_wait_for_ever(client, requester):
    project, rng = settling_project(requester, questions=30, r_min=2), random.Random(0)
    votes = iter(["yes", "no"] * 3)

    def label(asked):
        if asked.number == 7:
            return next(votes)
        return factories.careful(asked) if rng.random() < 0.99 else OTHER[factories.careful(asked)]

    work_until_idle(project, factories.crowd(project, 6), label)
    feed = {each["question"]: each for each in feed_of(project)}
    assert (feed["q7"]["reason"], feed["q7"]["answers"]) == ("exhausted", 6)
    assert project.settled_by_reason == {"confidence": 29, "exhausted": 1}
    assert "1 question could not reach 95.0%" in dashboard(client, project)
