"""A model's run, beside everything else that can happen to a project."""

import pytest
from django.core.exceptions import ValidationError

from crowdplatform.background import leases
from crowdplatform.exchange.importing import undoing
from crowdplatform.exchange.models import Import
from crowdplatform.llm import managing, marking, running
from crowdplatform.llm.models import ModelWorker, Reply
from crowdplatform.llm.progress import Progress
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.lifecycle import cloning, deleting, setup
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.results.models import Snapshot
from crowdplatform.results.refit import summary
from tests import factories
from tests.console.scenes import question, refit
from tests.exchange.files import load
from tests.learning.scenes import TOPICS, catch_up, learning
from tests.llm.endpoint import error
from tests.llm.scenes import add, answers, ask, outcomes, work
from tests.matching import scenes as matching
from tests.results import warm


def test_answers_are_a_models_and_count_towards_no_limit_or_payment(project, server):
    server.seconds = 0.03
    model = ask(project, concurrency=4)
    refit(project)
    assert server.most_at_once == 4
    assert (model.worker.kind, model.worker.answer_count) == ("model", 10)
    assert summary.read(project).decided_by["model"] == 10
    assert (project.shortfall, project.spent) == (10, 0)
    assert verifying.faults(project) == []


def test_the_refit_after_a_models_answers_reads_only_those(project, server):
    factories.work(factories.worker(project, "ann"))
    model = managing.start(add(project), project.owner)
    assert not warm.refit(project.pk)
    assert len(answers(work(model))) == 10
    assert warm.refit(project.pk)
    assert Snapshot.objects.get().answer_count == 20


def test_new_questions_are_taken_in_and_none_is_asked_twice(project, server):
    model = ask(project)
    factories.add_questions(project, 3)
    assert (len(answers(work(model))), len(server.requests)) == (13, 13)


def test_a_trial_counts_for_nothing_until_the_start_and_is_not_paid_for_again(requester, server):
    project = factories.project(requester, questions=30, start=False)
    first, second = (work(add(project, name)) for name in ("first", "second"))
    assert not server.requests
    for model in (first, second):
        work(managing.try_out(model, requester))
    assert outcomes(first) == outcomes(second)
    assert (len(outcomes(first)), project.workers.count()) == (20, 0)
    assert len(answers(work(managing.start(first, requester)))) == 30
    assert len(server.requests) == 50

    managing.remove(second, requester)
    with pytest.raises(ValidationError, match="has been started"):
        managing.remove(first, requester)


def test_two_prompts_are_compared_on_the_same_checked_labels(requester, server):
    project = factories.project(requester, questions=30)

    def make_gold(numbers):
        yes = factories.value(project, "yes")
        decisions.set_gold(
            project, requester, {question(project, f"q{n}").pk: yes for n in numbers}
        )

    def answer(request):
        number = int(request.item.split()[-2])
        if request.system.startswith("Vague") and number < 7:
            return {"label": "no" if number else "neither"}
        return {"label": "yes"}

    server.answer = answer
    make_gold(range(10))
    vague = work(managing.try_out(add(project, "vague", prompt="Vague"), requester, "gold"))
    make_gold(range(10, 15))
    clear = work(managing.try_out(add(project, "clear", prompt="Clear"), requester, "gold"))
    scores = marking.scores(clear.project, [vague, clear])
    assert [(each.size, each.agreement) for each in scores] == [(10, 0.3), (15, 1)]
    [duel] = marking.duels(scores)
    assert (duel.first.model, duel.size, duel.wins, duel.losses) == (clear, 10, 7, 0)
    assert duel.is_clear
    fewer = [marking.Score(each.model, {n: each.marks[n] for n in range(5)}) for each in scores]
    assert not marking.duels(fewer)[0].is_clear


@pytest.mark.parametrize("paused", ["model", "project", "worker"])
def test_nothing_is_sent_while_paused(project, server, paused):
    owner = project.owner
    model = managing.start(add(project), owner)
    pause, resume = {
        "model": (lambda: managing.pause(model, owner), lambda: managing.start(model, owner)),
        "project": (lambda: setup.pause(project, owner), lambda: setup.start(project, owner)),
        "worker": (
            lambda: members.change(model.worker, owner, blocked=True),
            lambda: members.change(model.worker, owner, blocked=False),
        ),
    }[paused]
    pause()
    work(model)
    assert (Progress.of(model.project, model).status, server.requests) == ("paused", [])
    resume()
    assert len(answers(work(model))) == 10


def meanwhile(monkeypatch, act):
    """Have a requester act once, while the run's first calls are under way."""
    wait, acts = running._Run._wait, [act]

    def wait_after_acting(run):
        while acts:
            acts.pop()()
        return wait(run)

    monkeypatch.setattr(running._Run, "_wait", wait_after_acting)


def test_a_pause_keeps_the_calls_that_are_under_way(project, server, monkeypatch):
    model = managing.start(add(project, concurrency=3), project.owner)
    server.seconds = 0.05
    meanwhile(monkeypatch, lambda: managing.pause(model, project.owner))
    assert (len(answers(work(model))), len(server.requests), model.held) == (3, 3, [])


def test_a_reply_to_a_question_that_has_since_changed_is_dropped(project, server, monkeypatch):
    def act():
        cells = {"text": "Corrected"}
        correcting.correct(
            project, project.owner, question(project, "q0"), cells, keep_answers=False
        )
        correcting.delete(project, project.owner, [question(project, "q1").pk])

    server.answer = lambda request: {"label": "no" if "Corrected" in request.item else "yes"}
    meanwhile(monkeypatch, act)
    model = ask(project)
    assert (answers(model)["q0"], len(answers(model)), model.calls) == ({"label": "no"}, 9, 11)
    assert verifying.faults(model.project) == []


def test_what_is_hidden_or_withdrawn_in_mid_run_is_sent_no_more(requester, server, monkeypatch):
    rows = [{"text": f"Question {n}", "note": "Private"} for n in range(6)]
    project = factories.project(requester, questions=rows)
    model = managing.start(add(project, concurrency=1), requester)

    def act():
        setup.set_columns(project, requester, [{"name": "note", "hidden": True}])
        last = model.replies.latest("pk").question
        decisions.withdraw(project, requester, last)

    meanwhile(monkeypatch, act)
    work(model)
    assert (len(server.about("Private")), len(server.requests)) == (1, 5)


def test_a_shortened_question_is_asked_again(project, server):
    too_long = error(400, "The context length is exceeded.")
    server.answer = lambda request: too_long if "Question 3" in request.item else {"label": "no"}
    model = ask(project)
    shorter = {"text": "Short"}
    correcting.correct(project, project.owner, question(project, "q3"), shorter, keep_answers=True)
    assert len(answers(work(model))) == 10


def test_a_trials_label_that_is_deleted_is_asked_anew(requester, server):
    project = factories.project(requester, ["yes", "no", "gone"], 2)
    server.answer = lambda request: {"label": "gone"}
    model = work(managing.try_out(add(project), requester))
    label_edits.delete(project, requester, factories.label(project, "gone"))
    server.answer = lambda request: {"label": "no"}
    model = work(managing.start(model, requester))
    assert answers(model) == {"q0": {"label": "no"}, "q1": {"label": "no"}}


def test_answers_wait_for_a_running_import(project, server):
    job = Import.objects.create(project=project, state="running")
    model = ask(project)
    assert (len(server.requests), answers(model)) == (10, {})
    job.delete()
    ModelWorker.objects.update(retry_at=None)
    assert len(answers(work(model))) == 10


def test_an_import_that_was_only_tried_can_be_undone_and_one_that_was_answered_not(
    requester, server
):
    project = factories.project(requester, questions=0)
    tried = load(project, "text\nFirst\n")
    model = work(managing.try_out(add(project), requester))
    undoing.undo(tried, requester)
    assert not Reply.objects.exists()
    answered = load(project, "text\nSecond\n")
    work(managing.start(model, requester))
    with pytest.raises(ValidationError, match="language model"):
        undoing.undo(answered, requester)


def test_every_compared_policy_gets_the_models_answers_for_nothing(requester, server):
    project = factories.project(requester, compare=["auto", "uniform"])
    assert len(answers(ask(project))) == 10
    assert verifying.faults(Project.objects.get()) == []


def test_a_model_judges_pairs_of_records(requester, server):
    server.answer = lambda request: {"label": "different" if "field" in request.item else "same"}
    model = ask(matching.inns(requester))
    refit(model.project)
    assert matching.clusters(model.project) == {frozenset("ab")}
    assert server.requests[0].item.startswith("left.name:")


def test_a_clone_sends_nothing_and_a_deleted_project_leaves_nothing(project, server):
    ask(project)
    assert not cloning.clone(project, project.owner).model_workers.exists()
    deleting.delete(project)
    assert (ModelWorker.objects.count(), Reply.objects.count()) == (0, 0)


def test_a_second_delivery_of_a_run_makes_no_call(project, server):
    model = managing.start(add(project), project.owner)
    leases.take(running.LEASE, model.pk)
    running.run(model.pk)
    assert not server.requests


def test_an_endpoint_that_is_taken_away_stops_its_models(project, server, settings):
    model = managing.start(add(project), project.owner)
    settings.LLM_ENDPOINTS = {}
    assert "no longer has the endpoint" in work(model).problem


def test_with_learning_on_content_spares_most_calls(requester, server):
    project = learning(requester, 400)
    truth = {q.data["text"]: list(TOPICS)[q.number % 2] for q in Question.objects.of(project)}
    server.answer = lambda request: {"label": truth[request.item.split("\n")[2]]}
    model = ask(project, concurrency=50)
    project = catch_up(model.project)
    ModelWorker.objects.update(retry_at=None)
    assert Progress.of(project, work(model)).status == "done"
    assert len(server.requests) == 100
    assert summary.read(project).decided_by["content"] == 300
