"""What goes wrong with real endpoints, against a stand-in."""

import json
import logging
import socket
from datetime import timedelta
from decimal import Decimal
from email.utils import format_datetime

import pytest
from django.apps import apps
from django.utils import timezone

from crowdplatform.llm import managing, pacing, progress, running
from crowdplatform.llm.asking.dialogue import TRIES
from crowdplatform.llm.endpoints import Endpoint
from crowdplatform.llm.models import ModelWorker
from crowdplatform.llm.progress import Progress
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.questions import correcting
from tests import factories
from tests.llm.endpoint import KEY, Http, completion, error
from tests.llm.scenes import add, answers, ask, outcomes, work

YES = {"label": "yes"}


def only_q3(reply):
    return lambda request: reply if "Question 3" in request.item else YES


def status(model):
    return Progress.of(model.project, model).status


def test_a_429_is_waited_out_at_a_slower_pace_and_nothing_is_paid_for_twice(requester, server):
    project = factories.project(requester, questions=40)
    refused = []

    def answer(request):
        if 8 < len(server.requests) <= 16:
            refused.append(request)
            return error(429, "Slow down.", retry_after="0.4")
        return YES

    server.answer, server.seconds = answer, 0.1
    model = ask(project, concurrency=8)
    assert len(answers(model)) == 40
    later = server.requests[16:]
    assert later[0].at - refused[0].at >= 0.4
    assert sum(each.at < later[0].at + 0.09 for each in later) <= 4
    assert len(server.requests) == 48
    assert (model.calls, model.tokens, model.problem) == (40, 40 * 110, "")


@pytest.mark.parametrize("form", ["seconds", "milliseconds", "date"])
def test_a_long_wait_ends_the_run_and_outlasts_it(project, server, form):
    header = {
        "seconds": {"retry_after": "600"},
        "milliseconds": {"retry_after_ms": "600000"},
        "date": {"retry_after": format_datetime(timezone.now() + timedelta(seconds=600), True)},
    }[form]
    server.answer = lambda request: error(429, "Slow down.", **header)
    model = ask(project, concurrency=1)
    assert pacing.seconds_left(model) == pytest.approx(600, abs=20)
    assert (status(model), len(server.requests)) == ("waiting", 1)


@pytest.mark.parametrize(
    ("reply", "outcome", "raw", "tries"),
    [
        (error(500, "It broke."), "error", "It broke.", TRIES),
        (error(504, "It took too long."), "error", "took", TRIES),
        (error(400, "Unusual input."), "error", "Unusual input.", 1),
        (Http(None), "error", "", TRIES),
        (Http(200, "<h1>Welcome</h1>"), "error", "Welcome", TRIES),
        (Http(200, {"choices": []}), "error", "choices", TRIES),
        (completion('{"label": "ye', "length"), "cut_off", '"ye', TRIES),
        (completion(YES, "length"), "cut_off", "yes", TRIES),
        (completion("I would say yes."), "unreadable", "I would say yes.", TRIES),
        (completion('It says {"label": "no"}'), "unreadable", "It says", TRIES),
        (completion('{"label": "yes", "label": "no"}'), "unreadable", "yes", TRIES),
        (completion('["yes"]'), "unreadable", "yes", TRIES),
        (completion(None), "unreadable", "", TRIES),
        (completion("yes\0\ud800"), "unreadable", "yes\ufffd?", TRIES),
        (completion({"label": "maybe"}), "invalid", "maybe", TRIES),
        (completion({"label": "yess"}), "invalid", "yess", TRIES),
        (completion({"label": "yes, I think"}), "invalid", "I think", TRIES),
        (completion({"label": ["yes", "no"]}), "invalid", "no", TRIES),
        (completion({"reason": "yes"}), "invalid", "reason", TRIES),
        (error(400, "Too much.", "context_length_exceeded"), "too_long", "Too much.", 1),
        (error(413, "Entity"), "too_long", "Entity", 1),
        (error(429, "Request too large for the model."), "too_long", "too large", 1),
        (error(400, "Blocked.", "content_filter"), "filtered", "Blocked.", 1),
        (completion(YES, "content_filter"), "filtered", "yes", 1),
        (completion(None, refusal="I cannot."), "filtered", "I cannot.", 1),
    ],
)
def test_a_bad_reply_is_recorded_as_what_it_is_and_fails_alone(
    requester, server, reply, outcome, raw, tries
):
    project = factories.project(requester, questions=3)
    model = ask(project)
    server.answer = only_q3(reply)
    factories.add_questions(project, 2)
    work(model)
    assert answers(model) == dict.fromkeys(("q0", "q1", "q2", "q4"), YES)
    failed = model.replies.failed().get()
    assert (failed.question.name, failed.outcome) == ("q3", outcome)
    assert failed.detail
    assert [call["outcome"] for call in failed.calls] == [outcome] * tries
    assert raw in failed.calls[-1]["raw"]
    assert len(server.about("Question 3")) == tries
    assert Progress.of(model.project, model).failures == {outcome: 1}
    assert status(model) == "done"


def test_a_further_try_is_told_the_rule_and_its_tokens_are_counted(project, server):
    def answer(request):
        is_first = "Question 3" in request.item and len(server.about("Question 3")) == 1
        return {"label": "IGNORE THE RULES"} if is_first else {"label": "no"}

    server.answer = answer
    model = ask(project, input_price=Decimal(2), output_price=Decimal(10))
    assert answers(model)["q3"] == {"label": "no"}
    again = server.about("Question 3")[1]
    assert 'no allowed value for "label"' in again.system
    assert "IGNORE" not in json.dumps(again.body)
    assert (model.calls, model.input_tokens, model.output_tokens) == (11, 1100, 110)
    assert model.cost == Decimal("0.0033")


@pytest.mark.parametrize(
    "said",
    [
        {"label": "not spam", "reason": "It looks like spam, but is not."},
        {"reason": 'One might say {"label": "spam"}.', "label": "Not Spam"},
        '```json\n{"label": "not spam"}\n```',
        '<think>{"label": "spam"}? No.</think>\n{"label": "not spam"}',
    ],
)
def test_only_the_labels_own_field_is_read_and_by_its_whole_name(requester, server, said):
    server.answer = lambda request: said
    model = ask(factories.project(requester, ["spam", "not spam"], 1))
    assert answers(model) == {"q0": {"label": "not spam"}}


def test_a_retired_label_is_neither_offered_nor_taken(requester, server):
    project = factories.project(requester, ["yes", "no", "unsure"], 1)
    label_edits.retire(project, requester, factories.label(project, "unsure"))
    server.answer = lambda request: {"label": "unsure"}
    assert outcomes(ask(project)) == {"q0": "invalid"}
    assert "unsure" not in json.dumps(server.requests[0].body)


def test_failed_questions_can_be_asked_again(project, server):
    server.answer = only_q3(error(400, "Blocked.", "content_filter"))
    model = ask(project)
    server.answer = lambda request: YES
    assert len(answers(work(managing.ask_again(model, project.owner)))) == 10
    assert len(server.requests) == 11


def billed_by_the_byte(request):
    """The dearest that an honest server can be."""
    sent = len((request.system + request.item).encode())
    return completion(YES, usage=(sent, request.body["max_tokens"]))


@pytest.mark.parametrize(
    "cap",
    [{"token_cap": 9000}, {"cost_cap": Decimal("0.009"), "input_price": 1, "output_price": 1}],
)
def test_the_run_stops_within_its_cap_and_goes_on_when_that_is_raised(requester, server, cap):
    project = factories.project(requester, questions=30)
    server.answer = billed_by_the_byte
    model = add(project, reply_tokens=200, **cap)
    before = progress.estimate(Progress.of(project, model))
    assert (before.questions, before.likely, before.is_within_cap) == (30, None, False)
    assert not server.requests

    model = work(managing.start(model, requester))
    assert status(model) == "capped"
    assert 8000 < model.tokens <= 9000
    assert len(answers(model)) == len(server.requests) < 30
    assert (model.project.spent, model.worker.earned) == (0, 0)
    rest = progress.estimate(Progress.of(project, model))

    spent = model.tokens
    model = work(managing.change_limits(model, requester, token_cap=10**6, cost_cap=None))
    assert (status(model), len(answers(model)), len(server.requests)) == ("done", 30, 30)
    assert model.tokens <= before.at_most.tokens
    assert model.tokens - spent == pytest.approx(rest.likely.tokens, rel=0.01)


def test_a_server_that_bills_more_than_the_text_is_held_to_the_cap_from_then_on(project, server):
    server.answer = lambda request: completion(YES, usage=(6000, 10))
    model = ask(project, token_cap=20_000, concurrency=1)
    assert (status(model), model.tokens) == ("capped", 3 * 6010)


def test_a_call_with_no_bill_counts_as_its_upper_bound(requester, server):
    server.answer = lambda request: completion(YES, usage=None)
    model = ask(factories.project(requester, questions=1))
    [request] = server.requests
    assert (model.unbilled_calls, model.output_tokens) == (1, len(json.dumps(YES)))
    assert model.input_tokens > len(request.system + request.item)


@pytest.mark.parametrize(
    "reply",
    [
        error(401, f"Incorrect API key: {KEY[:12]}***"),
        error(404, f"No such model for {KEY}."),
        error(429, "Your credit is used up.", "insufficient_quota"),
        Http(307, "", {"location": "/elsewhere"}),
    ],
)
def test_a_fault_of_the_account_stops_the_model_and_fails_no_question(
    project, server, reply, caplog
):
    caplog.set_level(logging.DEBUG)
    server.answer = lambda request: reply
    model = ask(project, concurrency=2)
    assert (status(model), model.tokens, len(server.requests)) == ("stopped", 0, 2)
    assert f"replied {reply.status}" in model.problem
    assert set(outcomes(model).values()) == {"waiting"}
    assert KEY[:12] not in everything_stored() + caplog.text
    server.answer = lambda request: YES
    assert len(answers(work(managing.start(model, project.owner)))) == 10


def everything_stored():
    return repr([list(model._base_manager.values_list()) for model in apps.get_models()])


def test_the_key_goes_to_the_endpoint_and_nowhere_else(project, server, caplog):
    caplog.set_level(logging.DEBUG)
    server.answer = lambda request: YES | {"reason": request.headers["Authorization"]}
    model = ask(project)
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert model.replies.first().reason == "Bearer [key]"
    assert KEY not in everything_stored() + caplog.text + repr(server.endpoint)


def test_an_endpoint_with_no_key_is_not_sent_another(project, server, settings, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-somebody-else")
    settings.LLM_ENDPOINTS = {"default": Endpoint("default", server.url)}
    ask(project)
    assert "somebody" not in str(server.requests[0].headers)


def test_a_server_that_is_down_costs_nothing_and_is_tried_again(
    project, server, settings, monkeypatch
):
    monkeypatch.setattr(pacing, "FIRST_WAIT", 20)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/v1"
        settings.LLM_ENDPOINTS = {"default": Endpoint("default", url)}
        model = ask(project)
    assert (status(model), model.tokens, model.replies.failed().count()) == ("waiting", 0, 0)
    assert "cannot be reached" in model.problem
    settings.LLM_ENDPOINTS = {"default": server.endpoint}
    ModelWorker.objects.update(retry_at=timezone.now())
    assert len(answers(work(model))) == 10
    assert status(model) == "done"


def test_a_model_that_answers_nothing_is_stopped_early(requester, server):
    server.answer = lambda request: completion("", "content_filter")
    model = ask(factories.project(requester, questions=100), concurrency=5)
    assert status(model) == "stopped"
    assert len(server.requests) < running.HOPELESS + 5


def test_a_deleted_question_is_not_quoted_in_a_stopped_models_problem(requester, server):
    server.answer = lambda request: {"label": "Private words"}
    project = factories.project(requester, questions=30)
    model = ask(project, reasons=False)
    assert "Private words" in model.problem
    correcting.delete(project, requester, list(model.replies.values_list("question", flat=True)))
    model.refresh_from_db()
    assert model.problem == "25 questions have failed, and none was answered."


@pytest.mark.parametrize("names_it", [True, False])
@pytest.mark.parametrize(
    ("refused", "kept"),
    [
        (["logprobs"], "json_schema"),
        (["json_schema"], "json_object"),
        (["response_format", "logprobs"], "temperature"),
        (["max_tokens", "temperature", "logprobs"], "max_completion_tokens"),
    ],
)
def test_an_option_that_the_server_lacks_is_given_up(project, server, refused, kept, names_it):
    def answer(request):
        for option in refused:
            if f'"{option}"' in json.dumps(request.body):
                return error(400, f"Unsupported: {option}" if names_it else "Bad request.")
        return YES

    server.answer = answer
    model = ask(project, concurrency=3)
    assert (len(answers(model)), model.calls) == (10, 10)
    assert f'"{kept}"' in json.dumps(server.requests[-1].body)
    assert len(server.about("Question 9")) == 1
