import random

import pytest

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Hit, Project, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.work import intake
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.factories import expire, next_hit, submit, work


def with_gold(requester, gold, **settings):
    """The first `gold` questions are known to be “yes”."""
    project = factories.project(requester, start=False, **settings)
    ids = Question.objects.filter(number__lt=gold).values_list("pk", flat=True)
    decisions.set_gold(project, requester, {pk: {"label": project.labels.ids[0]} for pk in ids})
    return setup.start(project, requester)


def test_gold_comes_at_the_set_rate_more_at_first_and_in_no_fixed_place(requester):
    random.seed(0)
    project = with_gold(requester, 40, questions=200, budget=1000, hit_size=10, gold_rate=0.1)
    worker = factories.worker(project, "worker-1")
    work(worker, hits=12)
    hits = [hit.questions for hit in Hit.objects.order_by("pk")]
    assert [sum(number < 40 for number in hit) for hit in hits] == [3, 3] + [1] * 10
    assert len({hit.index(min(hit)) for hit in hits}) > 3


def test_gold_is_free_of_r_max(requester):
    project = with_gold(requester, 1, questions=9, r_max=1, hit_size=2, gold_rate=0.5)
    for number in range(3):
        work(factories.worker(project, f"worker-{number}"), hits=1)
    assert Question.objects.get(number=0).answer_count == 3


def test_gold_is_not_bought_with_money_that_r_min_needs(requester):
    project = with_gold(requester, 4, questions=10, budget=6, gold_rate=0.5)
    assert work(factories.worker(project, "worker-1")) == Reason.FINISHED
    assert (
        list(Question.objects.filter(answer_count=1).values_list("role", flat=True)) == ["open"] * 6
    )


@pytest.mark.parametrize(("right", "passes"), [(3, True), (2, False)])
def test_the_quiz_is_unpaid_and_decides_who_may_work(requester, right, passes):
    project = with_gold(requester, 4, quiz_size=4, quiz_pass_mark=0.75)
    worker = factories.worker(project, "worker-1")
    quiz = next_hit(worker)
    assert (quiz.kind, sorted(quiz.questions)) == ("quiz", [0, 1, 2, 3])
    submit(quiz, lambda question: "yes" if question.number < right else "no")
    assert Project.objects.get().spent == 0
    if not passes:
        assert next_hit(worker) == Reason.QUIZ_FAILED
        members.change(worker, requester, always_serve=True)
    assert next_hit(worker).kind == "work"


def quiz_taker(requester, **settings):
    """A worker, and their quiz of 4 of the 20 gold questions."""
    project = with_gold(requester, 20, questions=30, quiz_size=4, gold_rate=0, **settings)
    worker = factories.worker(project, "worker-1")
    return worker, next_hit(worker)


@pytest.mark.parametrize("give_up", [intake.give_back, lambda quiz: intake.submit(quiz, {})])
def test_giving_up_the_quiz_uses_the_one_try(requester, give_up):
    worker, quiz = quiz_taker(requester)
    give_up(quiz)
    assert next_hit(worker) == Reason.QUIZ_FAILED


def test_a_quiz_that_ran_out_of_time_comes_back_the_same(requester):
    worker, quiz = quiz_taker(requester)
    expire(quiz)
    again = next_hit(worker)
    assert (again.keys, again.questions) == (quiz.keys, quiz.questions)
    assert again.expires_at > quiz.expires_at


def test_a_quiz_counts_towards_no_cap(requester):
    worker, quiz = quiz_taker(requester, worker_cap=4)
    submit(quiz)
    assert work(worker) == Reason.CAP_REACHED
    worker.refresh_from_db()
    assert (worker.earned, worker.work_count) == (4, 4)


def test_a_question_that_stops_being_gold_in_mid_quiz_is_not_marked(requester):
    worker, quiz = quiz_taker(requester, quiz_pass_mark=1)
    decisions.withdraw(quiz.project, requester, Question.objects.get(number=quiz.questions[0]))
    submit(quiz)
    assert next_hit(worker).kind == "work"
