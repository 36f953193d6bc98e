"""Model workers through the environment, the API and the pages."""

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils.html import escape

from crowdplatform.llm.endpoints import Endpoint
from crowdplatform.llm.models import ModelWorker
from crowdplatform.ops.configuration import environment
from crowdplatform.projects.lifecycle import setup
from tests import factories
from tests.api.client import Api
from tests.console.scenes import refit, url, words
from tests.llm.endpoint import KEY, error
from tests.llm.scenes import add, ask, work

MARKUP = "\"'<script src=x"


def test_endpoints_come_from_the_environment(monkeypatch):
    variables = {
        "X_A_LOCAL_URL": "http://name:secret@127.0.0.1:8080/v1/chat/completions",
        "X_A_LOCAL_MODELS": "small, large",
        "X_URL": " https://models.example/v1/ ",
        "X_KEY": "key",
        "X_UNSET_URL": "",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    first, second = environment.endpoints("X").values()
    assert first == Endpoint("default", "https://models.example/v1", "key")
    assert (str(second), second.models) == ("a_local (127.0.0.1:8080)", ("small", "large"))
    assert second.url.endswith("/v1")
    for name, value in [("X_KEY", "top\nsecret"), ("X_URL", "secret.example")]:
        monkeypatch.setenv(name, value)
        with pytest.raises(ImproperlyConfigured, match=name) as refusal:
            environment.endpoints("X")
        assert "secret" not in str(refusal.value)


def test_a_name_and_a_model_are_enough_and_its_answers_are_marked_everywhere(requester, server):
    project = factories.project(requester, questions=3, start=False)
    api = Api.of(requester, project)
    made = api.post("models/", {"name": "tiny", "model": "tiny-1"}, 201)
    assert (made["status"], made["token_cap"], made["cost"]) == ("running", 5_000_000, None)
    assert made["estimate"]["questions"] == 3
    work(ModelWorker.objects.get())

    [model] = api.rows("models/")
    assert (model["status"], model["answered"], model["input_tokens"]) == ("done", 3, 300)
    assert {(row["worker"], row["worker_kind"]) for row in api.rows("answers/")} == {
        ("tiny", "model")
    }
    assert [row["kind"] for row in api.rows("workers/")] == ["model"]
    assert {(row["label"], row["decided_by"]) for row in api.rows("results/")} == {("yes", "model")}
    assert api.download("answers.csv").count(b",model") == 3
    [reply, *_] = api.rows(f"models/{made['id']}/replies/")
    assert (reply["label"], reply["calls"][0]["raw"]) == ("yes", '{"label": "yes"}')
    assert api.rows(f"models/{made['id']}/replies/?outcome=failed") == []
    assert KEY not in str([model, api.get("models/setup/"), api.rows("log/")])


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"name": "worker-1"}, "name"),
        ({"name": "tiny"}, "name"),
        ({"model": "dear"}, "model"),
        ({"endpoint": "http://127.0.0.1/v1"}, "endpoint"),
        ({"endpoint": "simulated"}, "endpoint"),
        ({"cost_cap": 5}, "input_price"),
        ({"input_price": 5}, "output_price"),
        ({"token_cap": 0}, "token_cap"),
        ({"token_cap": 10**30}, "token_cap"),
        ({"concurrency": 1000}, "concurrency"),
        ({"prompt": "x" * 200_001}, "prompt"),
    ],
)
def test_a_bad_model_is_refused_by_field(project, worker, settings, body, field):
    settings.LLM_ENDPOINTS = {"default": Endpoint("default", "http://127.0.0.1/", "", ("tiny-1",))}
    add(project)
    api = Api.of(project.owner, project)
    refusal = api.refusal("POST", "models/", {"name": "new", "model": "tiny-1"} | body)
    assert list(refusal["fields"]) == [field]
    assert project.model_workers.count() == 1


def test_a_prompt_cannot_be_changed_but_a_reply_can_be_sent_back(project, server):
    api, route = Api.of(project.owner, project), f"models/{add(project).pk}/"
    assert "prompt" in api.refusal("PATCH", route, {"prompt": "Other"})["fields"]
    assert api.patch(route, api.get(route) | {"token_cap": 7})["token_cap"] == 7


def test_a_site_with_no_endpoint_says_what_to_set(client, project):
    client.force_login(project.owner)
    refusal = Api.of(project.owner, project).refusal("POST", "models/", {"name": "a", "model": "b"})
    for text in (refusal["message"], words(client.get(url("models", project)))):
        assert "CROWDPLATFORM_LLM_URL" in text


def test_the_pages_say_what_goes_where_and_what_it_will_cost(client, requester, server):
    rows = [{"text": f"Question {n}", "source": "x"} for n in range(120)]
    project = factories.project(requester, questions=rows, r_min=0)
    setup.set_columns(project, requester, [{"name": "source", "hidden": True}])
    client.force_login(requester)
    page = client.get(url("add-model", project))
    assert f"Sent to {server.endpoint.host}" in words(page)
    assert "each question's text ." in words(page)
    assert "Hidden columns ( source )" in words(page)
    assert KEY not in page.text

    form = {field.name: field.value() or "" for field in page.context["form"]}
    form |= {"endpoint": "default", "model": "tiny-1", "input_price": 2, "output_price": 10}
    server.answer = lambda request: {"label": "yes", "reason": "It sounds so."}
    client.post(url("add-model", project), form | {"try": "sample"})
    model = work(project.model_workers.get())
    text = words(client.get(url("model", project, model.pk)))
    assert "The other 100 questions would take about 11,000 tokens, costing 0.030" in text
    assert text.count("It sounds so.") == 2 * 20

    copy = client.get(url("add-model", project, like=model.pk)).context["form"]
    assert (copy["model"].value(), copy["output_price"].value()) == ("tiny-1", 10)
    client.post(url("add-model", project), form | {"prompt": "Another"})
    assert project.model_workers.latest("pk").name == "tiny-1 2"
    assert len(server.requests) == 20


def test_a_mistyped_model_leads_to_a_copy_in_which_to_correct_it(client, requester, server):
    project = factories.project(requester)
    server.answer = lambda request: error(404, "There is no such model.")
    model = ask(project)
    client.force_login(requester)
    page = client.get(url("model", project, model.pk))
    assert f'{url("add-model", project, like=model.pk)}">correct it in a copy' in page.text


def test_the_dashboard_says_who_decided_what_at_what_cost(client, requester, server):
    project = factories.project(requester, r_min=0)
    ask(project, input_price=2, output_price=10)
    factories.work(factories.worker(project, "person"), "yes", hits=1)
    refit(project)
    client.force_login(requester)
    text = words(client.get(url("dashboard", project)))
    assert "People decided 3 results . The model decided 7 results ." in text
    assert "People's work has cost 3.00" in text
    assert "tiny gave 10 answers for 1,100 tokens, costing 0.0030" in text
    assert "too early to say whether “tiny” could stand in for a person" in text


def test_what_a_model_or_a_provider_says_stays_text(client, requester, server):
    project = factories.project(requester, questions=[{MARKUP: MARKUP}, {MARKUP: "Fails"}])
    said = {"label": "yes", "reason": MARKUP}
    server.answer = lambda request: error(400, MARKUP) if "Fails" in request.item else said
    model = ask(project, name=MARKUP, prompt=MARKUP)
    refit(project)
    client.force_login(requester)
    pages = [url(name, project) for name in ("models", "add-model", "dashboard")]
    for address in [*pages, url("model", project, model.pk)]:
        page = client.get(address).text
        assert "<script src=x" not in page
        assert escape(MARKUP) in page
