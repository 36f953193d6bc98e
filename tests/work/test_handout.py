from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError

from assignment import METHODS, POLICIES
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Hit, Project, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.people.status import FREE_SKIPS
from crowdplatform.projects.questions import decisions
from crowdplatform.results.refit import refitting
from crowdplatform.work import intake
from crowdplatform.work.assigning import handout, waiting
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.factories import crowd, expire, next_hit, submit, work


def counts(project):
    return list(
        Question.objects.of(project).order_by("number").values_list("answer_count", flat=True)
    )


def test_two_tabs_show_the_same_hit(worker):
    first, second = next_hit(worker), next_hit(worker)
    assert (first.pk, first.keys) == (second.pk, second.keys)


def test_a_worker_meets_each_question_once(project, worker):
    assert work(worker) == Reason.NOTHING_LEFT
    assert counts(project) == [1] * 10


def test_a_question_has_a_new_key_in_each_hit(requester):
    project = factories.project(requester, questions=1)
    first, second = (next_hit(worker) for worker in crowd(project, 2))
    assert first.questions == second.questions
    assert first.keys != second.keys


@pytest.mark.parametrize("limit", [{"r_max": 1}, {"budget": 2}])
def test_an_abandoned_hit_frees_its_places_and_money_at_expiry(requester, limit):
    project = factories.project(requester, questions=2, **limit)
    leaver, stayer = crowd(project, 2)
    abandoned = next_hit(leaver)
    assert next_hit(stayer) == Reason.HELD
    expire(abandoned)
    assert sorted(next_hit(stayer).questions) == [0, 1]


def test_a_returned_hit_frees_its_places_and_cannot_be_submitted(requester):
    project = factories.project(requester, questions=2, r_max=1)
    first, second = crowd(project, 2)
    hit = next_hit(first)
    intake.give_back(hit)
    assert len(next_hit(second).questions) == 2
    with pytest.raises(ValidationError, match="returned"):
        submit(hit)


def test_a_second_submit_succeeds_and_changes_nothing(project, worker):
    hit = next_hit(worker)
    assert submit(hit, "yes").kept == submit(hit, "no").kept == 3
    project.refresh_from_db()
    worker.refresh_from_db()
    assert project.spent == worker.earned == 3
    assert [a.values for a in Answer.objects.all()] == [factories.value(project, "yes")] * 3


def test_questions_left_out_of_a_submit_count_as_returned(project, worker):
    hit = next_hit(worker)
    done = intake.submit(hit, {hit.keys[1]: intake.Response({"label": project.labels.ids[0]})})
    assert done.outcomes == ["returned", "kept", "returned"]
    work(worker)
    assert counts(project) == [1] * 10


@pytest.mark.parametrize("fault", ["key", "label", "confidence", "nan"])
def test_a_faulty_submit_keeps_nothing_and_can_be_sent_again(requester, project, worker, fault):
    hit, yes = next_hit(worker), project.labels.ids[0]
    faulty = {
        "key": {"made-up": intake.Response({"label": yes})},
        "label": {
            hit.keys[1]: intake.Response({"label": factories.project(requester).labels.ids[0]})
        },
        "confidence": {hit.keys[1]: intake.Response({"label": yes}, 1.5)},
        "nan": {hit.keys[1]: intake.Response({"label": yes}, float("nan"))},
    }[fault]
    with pytest.raises(ValidationError):
        intake.submit(hit, {hit.keys[0]: intake.Response({"label": yes})} | faulty)
    assert not Answer.objects.exists()
    assert submit(hit).kept == 3


@pytest.mark.parametrize("limit", [{"r_max": 1}, {"budget": 3}])
def test_a_late_submit_is_kept_as_far_as_r_max_and_the_budget_allow(requester, limit):
    project = factories.project(requester, questions=3, **limit)
    late, prompt = crowd(project, 2)
    hit = next_hit(late)
    expire(hit)
    setup.update(project, requester, hit_size=1)
    taken = next_hit(prompt).questions[0]
    outcomes = dict(zip(hit.questions, submit(hit).outcomes, strict=True))
    assert outcomes == {n: "not_needed" if n == taken else "kept" for n in range(3)}


def test_a_question_in_a_late_hit_and_in_the_next_is_answered_once(requester):
    project = factories.project(requester, questions=3)
    (worker,) = crowd(project, 1)
    old = next_hit(worker)
    expire(old)
    new = next_hit(worker)
    assert (submit(old).kept, submit(new).kept) == (3, 0)
    assert counts(project) == [1, 1, 1]


@pytest.mark.parametrize("with_snapshot", [False, True])
def test_a_skip_is_free_and_frees_the_place_for_others_only(requester, with_snapshot):
    project = factories.project(requester, questions=2, r_max=1)
    if with_snapshot:
        refitting.refit(project.pk)
    skipper, other = crowd(project, 2)
    assert work(skipper, None) == Reason.NOTHING_LEFT
    assert Project.objects.get().spent == 0
    assert not Answer.objects.exists()
    assert len(next_hit(other).questions) == 2


def test_endless_skipping_is_capped_until_the_requester_overrides(requester):
    project = factories.project(requester, questions=80, hit_size=10)
    (worker,) = crowd(project, 1)
    assert work(worker, None) == Reason.TOO_MANY_SKIPS
    assert worker.skips.count() == FREE_SKIPS
    members.change(worker, requester, always_serve=True)
    assert isinstance(next_hit(worker), Hit)


def test_three_questions_left_make_a_short_hit_and_then_the_end(requester):
    project = factories.project(requester, questions=3, hit_size=10, r_max=1)
    (worker,) = crowd(project, 1)
    assert submit(next_hit(worker)).kept == 3
    assert next_hit(worker) == Reason.FINISHED
    assert Project.objects.get().ending == "r_max"


@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_hands_out_work_in_a_new_project(requester, policy):
    project = factories.project(requester, factories.ANIMALS, policy=policy)
    before, after = crowd(project, 2)
    assert len(next_hit(before).questions) == 3
    refitting.refit(project.pk)
    assert len(next_hit(after).questions) == 3


@pytest.mark.parametrize("method", METHODS)
def test_every_method_carries_a_live_project_to_its_end(requester, method):
    project = factories.project(requester, method=method, policy="qasca", budget=24, hit_size=4)
    for worker in crowd(project, 6):
        work(worker, factories.careful, hits=1)
        refitting.refit(project.pk)
    assert Project.objects.get().ending == "budget"
    assert min(counts(project)) >= 1


@pytest.mark.parametrize("policy", ["auto", "qasca", "askit", "uniform"])
def test_workers_who_arrive_together_are_spread_over_the_questions(requester, policy):
    project = factories.project(requester, questions=20, hit_size=1, policy=policy)
    refitting.refit(project.pk)
    asked = [next_hit(worker).questions[0] for worker in crowd(project, 20)]
    assert len(set(asked)) >= 15


def test_answers_since_the_snapshot_steer_the_next_hit(requester):
    project = factories.project(requester, questions=6, hit_size=6, policy="askit")
    refitting.refit(project.pk)
    first, second, third = crowd(project, 3)
    work(first, "yes")
    work(second, lambda question: "no" if question.number == 4 else "yes")
    setup.update(project, requester, hit_size=1)
    assert next_hit(third).questions == [4]


def test_money_that_r_min_needs_buys_nothing_else(requester):
    project = factories.project(requester, questions=4, budget=5, hit_size=10)
    first, second, third = crowd(project, 3)
    work(first, lambda question: None if question.number == 0 else "yes")
    # Two answers are left, and one of them is owed to the question that everyone skips.
    assert work(second, lambda q: None if q.number == 0 else "yes") == Reason.NOTHING_LEFT
    assert sum(counts(project)) == 4
    assert next_hit(third).questions == [0]


def test_too_few_workers_for_r_min_are_named_as_the_wait(requester):
    project = factories.project(requester, questions=2, r_min=5)
    assert {work(worker) for worker in crowd(project, 3)} == {Reason.NOTHING_LEFT}
    project.refresh_from_db()
    assert waiting.waiting_for(project) == [
        "More workers. r_min is 5, but only 3 can answer. Invite more, or lower r_min.",
        "4 more answers, so that every question has at least 5.",
    ]


@pytest.mark.parametrize(
    ("low", "high"), [({"r_max": 1}, {"r_max": 2}), ({"budget": 10}, {"budget": 20})]
)
def test_raising_r_max_or_the_budget_reopens_a_finished_project(requester, low, high):
    project = factories.project(requester, **low)
    first, second = crowd(project, 2)
    assert work(first) == next_hit(second) == Reason.FINISHED
    refitting.refit(project.pk)
    setup.update(project, requester, **high)
    assert work(second) == Reason.FINISHED
    assert counts(project) == [2] * 10


def test_each_answer_keeps_the_price_of_its_hit(requester):
    project = factories.project(requester, questions=6, price=Decimal("0.10"))
    (worker,) = crowd(project, 1)
    hit = next_hit(worker)
    setup.update(project, requester, price=Decimal("0.07"))
    submit(hit)
    work(worker)
    worker.refresh_from_db()
    assert worker.earned == Project.objects.get().spent == Decimal("0.51")


def test_a_paused_project_hands_out_nothing_but_takes_hits_in(requester, project, worker):
    hit = next_hit(worker)
    setup.pause(project, requester)
    assert submit(hit).kept == 3
    assert next_hit(worker) == Reason.PAUSED


def test_a_worker_stops_at_the_cap(requester):
    project = factories.project(requester, worker_cap=4)
    (worker,) = crowd(project, 1)
    assert work(worker) == Reason.CAP_REACHED
    assert sum(counts(project)) == 4


def test_a_stale_board_never_hands_out_a_withdrawn_question(requester, project, worker):
    refitting.refit(project.pk)
    for question in Question.objects.filter(number__lt=9):
        decisions.withdraw(project, requester, question)
    assert [question.name for question in handout.questions_of(next_hit(worker))] == ["q9"]


def test_questions_added_since_the_snapshot_are_handed_out(project, worker):
    refitting.refit(project.pk)
    work(worker)
    factories.add_questions(project, 2)
    assert sorted(next_hit(worker).questions) == [10, 11]
