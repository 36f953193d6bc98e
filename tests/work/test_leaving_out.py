"""The answers of a worker who is left out count towards neither r_min nor r_max."""

import pytest

from crowdplatform.exchange.importing import adding
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.people import members
from crowdplatform.results.refit import refitting
from crowdplatform.work.assigning import waiting
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.factories import crowd, next_hit, submit, work


def current():
    project = Project.objects.get()
    assert verifying.faults(project) == []
    return project


@pytest.mark.parametrize("policy", ["auto", "sc-weight"])
@pytest.mark.parametrize("refitted", [False, True])
def test_their_questions_are_asked_again(requester, policy, refitted):
    project = factories.project(requester, factories.ANIMALS, 4, r_max=1, policy=policy)
    careless, careful = crowd(project, 2)
    assert work(careless, "Cat") == Reason.FINISHED
    members.change(careless, requester, left_out=True)
    assert (current().state, current().shortfall) == ("running", 4)
    if refitted:
        refitting.refit(project.pk)
    assert work(careful, "Dog") == Reason.FINISHED
    assert {(q.answer_count, q.counted_answers) for q in Question.objects.all()} == {(2, 1)}
    members.change(careless, requester, blocked=False)
    assert (current().state, current().spent) == ("finished", 8)


def test_counting_them_again_finishes_the_project_again(requester):
    (worker,) = crowd(factories.project(requester, r_max=1), 1)
    work(worker)
    members.change(worker, requester, left_out=True)
    members.change(worker, requester, left_out=False)
    assert (current().state, current().shortfall) == ("finished", 0)


def test_what_they_hold_or_are_given_later_takes_no_place(requester):
    project = factories.project(requester, questions=3, r_max=1)
    careless, careful = crowd(project, 2)
    held = next_hit(careless)
    members.change(careless, requester, left_out=True)
    adding.add_answers(project, requester, [("q0", "old", factories.value(project, "no"), None)])
    members.change(project.workers.get(name="old"), requester, left_out=True)
    adding.add_answers(project, requester, [("q1", "old", factories.value(project, "no"), None)])
    again = next_hit(careful)
    assert (submit(held).kept, current().shortfall) == (3, 3)
    assert (submit(again).kept, current().state) == (3, "finished")


def test_the_dashboard_says_so_if_the_budget_cannot_replace_them(requester):
    (worker,) = crowd(factories.project(requester, questions=4, budget=4), 1)
    work(worker)
    members.change(worker, requester, left_out=True)
    assert "raise the budget to 8" in waiting.waiting_for(current())[0]
