"""The chart of quality against spend credits answers only with what they did."""

from crowdplatform.projects.lifecycle import setup
from crowdplatform.results.quality import curve
from tests import factories
from tests.console.scenes import refit, url, words
from tests.learning.scenes import catch_up, learning, topic


def answer(project, *names):
    for name in names:
        factories.work(factories.worker(project, name), topic, hits=2)
        refit(project)


def test_the_curve_begins_once_the_questions_are_encoded(requester):
    project = learning(requester, questions=40, r_min=2)
    answer(project, "first", "second")
    assert curve.stretches(project, latest=0.6) == []
    project = catch_up(project)
    answer(project, "third")
    [points] = curve.stretches(project, latest=None)
    assert [spent for spent, _ in points] == [80, 120]


def test_turning_learning_on_makes_a_step_that_costs_nothing(requester, client):
    project = learning(requester, questions=40, learn=False)
    answer(project, "first", "second", "third")
    project = catch_up(setup.update(project, requester, learn=True))
    before, after = curve.stretches(project, latest=None)
    assert before[-1][0] == after[0][0] == 120
    client.force_login(requester)
    assert "A dashed step was not bought" in words(client.get(url("dashboard", project)))
