from datetime import timedelta

import pytest
from django.utils import timezone

from assignment import POLICIES
from crowdplatform.projects.models import Hit, Project, Question, Round, Worker
from crowdplatform.projects.questions.round_targets import RoundTargets
from crowdplatform.results.refit import refitting
from crowdplatform.work import tasks
from crowdplatform.work.assigning import rounds
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.factories import next_hit, work


def qf_project(requester, workers, **settings):
    defaults = {"questions": 4, "policy": "qf", "hit_size": 10}
    project = factories.project(requester, factories.ANIMALS, **defaults | settings)
    refitting.refit(project.pk)
    return project, [factories.worker(project, f"worker-{n}") for n in range(workers)]


def vague_on(*numbers):
    return lambda question: "Animal" if question.number in numbers else "Beagle"


def test_a_round_asks_again_about_the_vaguest_half(requester):
    project, (first, second) = qf_project(requester, 2)
    work(first, vague_on(1, 3))
    assert next_hit(second) == Reason.NEXT_ROUND
    rounds.advance(project.pk)
    rounds.advance(project.pk)
    assert list(Round.objects.values_list("number", "size")) == [(1, 2)]
    assert sorted(next_hit(second).questions) == [1, 3]


def test_no_round_opens_while_an_active_worker_can_still_reach_r_min(requester):
    project, (worker,) = qf_project(requester, 1, hit_size=2)
    work(worker, "Beagle", hits=1)
    rounds.advance(project.pk)
    assert not Round.objects.exists()


def test_a_round_moves_on_from_a_question_that_every_active_worker_has_met(requester):
    project, (first, second) = qf_project(requester, 2)
    work(first, vague_on(1, 3))
    next_hit(second)
    rounds.advance(project.pk)
    assert work(second, lambda q: None if q.number == 1 else "Beagle") == Reason.NEXT_ROUND
    rounds.advance(project.pk)
    assert Round.objects.get(number=1).unfilled == 1
    assert RoundTargets.of(project).questions.tolist() == [0, 2]


def test_a_round_does_not_wait_long_for_an_abandoned_hit(requester):
    project, (leaver, first, second) = qf_project(requester, 3, hit_size=1)
    next_hit(leaver)
    work(first, "Beagle")
    next_hit(second)
    rounds.advance(project.pk)
    assert not Round.objects.exists()
    earlier = timezone.now() - rounds.PATIENCE - timedelta(seconds=1)
    Hit.objects.filter(worker=leaver).update(created_at=earlier)
    Worker.objects.filter(pk=leaver.pk).update(last_seen_at=earlier)
    rounds.advance(project.pk)
    assert isinstance(next_hit(second), Hit)


@pytest.mark.parametrize("policy", [name for name in POLICIES if POLICIES[name].uses_rounds])
def test_rounds_spend_the_whole_budget_within_r_min_and_r_max(requester, policy):
    project, workers = qf_project(requester, 5, policy=policy, budget=13, r_min=2, r_max=4)
    for worker in workers * 4:
        work(worker, vague_on(0))
        rounds.advance(project.pk)
    counts = Question.objects.values_list("answer_count", flat=True)
    assert (sum(counts), Project.objects.get().ending) == (13, "budget")
    assert 2 <= min(counts) <= max(counts) <= 4


def test_rounds_are_looked_at_only_after_a_worker_has_come_by(requester):
    project, (worker,) = qf_project(requester, 1)
    assert tasks.advance_round.take_due() == []
    work(worker, "Beagle")
    assert tasks.advance_round.take_due() == [("advance_round", project.pk, False)]
    tasks.advance_round(project.pk)
    assert tasks.advance_round.take_due() == []
