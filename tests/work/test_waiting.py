"""The dashboard's reasons for waiting are true now, whatever workers were last told."""

from crowdplatform.exchange.importing import adding
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project
from crowdplatform.projects.people import members
from crowdplatform.work.assigning import waiting
from tests import factories
from tests.factories import crowd, next_hit, submit, work


def reasons():
    return " ".join(waiting.waiting_for(Project.objects.get()))


def test_blocked_and_deleted_workers_have_joined(requester, superuser, project):
    assert "Nobody has joined" in reasons()
    blocked, deleted = crowd(project, 2)
    members.change(blocked, requester, blocked=True)
    members.remove_user(deleted.user, superuser)
    assert "who have joined, 1 has been blocked, and 1 has no account any more." in reasons()


def test_a_cap_is_named_from_when_it_is_reached_until_it_is_raised(requester):
    project = factories.project(requester, worker_cap=3)
    (worker,) = crowd(project, 1)
    submit(next_hit(worker))
    assert "1 has reached the cap" in reasons()
    work(worker)
    setup.update(project, requester, worker_cap=4)
    assert "More workers" not in reasons()


def test_new_questions_give_work_to_one_who_had_none_left(project, worker):
    work(worker)
    assert "1 has answered all that they can" in reasons()
    factories.add_questions(project, 1)
    assert "More workers" not in reasons()


def test_imported_answers_count_towards_the_workers_that_r_min_needs(requester):
    project = factories.project(requester, questions=2, r_min=2)
    crowd(project, 1)
    assert "r_min is 2, but only 1 can answer" in reasons()
    adding.add_answers(
        project,
        requester,
        [(f"q{n}", "old", factories.value(project, "no"), None) for n in range(2)],
    )
    assert "More workers" not in reasons()


def test_the_end_that_is_waited_for_is_the_one_that_is_set(requester):
    project = factories.project(requester, r_min=0, r_max=2)
    work(*crowd(project, 1), hits=1)
    assert reasons() == "More answers, until the budget is spent or every question has r_max."
