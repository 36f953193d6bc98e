"""Whatever is sent, the reply is no server error and is as the schema says."""

import json
from contextlib import contextmanager
from urllib.parse import quote

import pytest
import schemathesis
from django.core import signals
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from crowdplatform.api.docs import build_schema
from tests.api import scene
from tests.api.client import file
from tests.api.effort import THOROUGH

EXAMPLES = 60 if THOROUGH else 3
CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
#: As JSON spells them. The parser refuses NUL, lone surrogates and a bare NaN wherever they are.
AWKWARD = ['"NaN"', "9" * 30, "null"]
AWKWARD_IN_A_URL = ["%00", "9" * 30]
if THOROUGH:
    AWKWARD += ['"a\\u0000"', '"\\ud800"', "NaN", "1e999", '"-inf"', "1e-999", "-1", "true"]
    AWKWARD += ['""', f'"{"x" * 600}"', "[[]]", '{"": {}}']
    AWKWARD_IN_A_URL += ["%ED%A0%80", "nan", quote("²"), ""]


@pytest.fixture
def ours(requester, other_requester):
    return scene.build(requester)


def caller(ours, name):
    return ours.owner if "owner" in scene.CALLS[name].allowed else ours.worker


@contextmanager
def keeping_the_connection():
    """As Django's test client does, so that a request stays inside the test's transaction."""
    ends = (signals.request_started, signals.request_finished)
    for signal in ends:
        signal.disconnect(close_old_connections)
    try:
        yield
    finally:
        for signal in ends:
            signal.connect(close_old_connections)


def test_the_schema_is_valid_openapi_and_is_made_without_warnings(client, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    served = client.get("/api/v1/schema/").json()
    assert served["servers"] == [{"url": "http://testserver"}]
    assert served["paths"].keys() == build_schema()["paths"].keys()


def test_generated_requests_get_replies_that_fit_the_schema(ours):
    schema = schemathesis.openapi.from_dict(json.loads(json.dumps(build_schema())))
    application = WSGIHandler()
    for name, (method, path) in scene.operations().items():
        operation, api = schema[path][method], caller(ours, name)
        ids = {k: v for k, v in scene.ids_for(name, ours.ids).items() if f"{{{k}}}" in path}
        cases = operation.as_strategy()
        if operation.body or operation.query:
            cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

        @settings(
            max_examples=EXAMPLES,
            derandomize=True,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(case=cases)
        def attempt(case, ids, token):
            case.path_parameters = ids
            with scene.undone(), keeping_the_connection():
                reply = case.call(app=application, headers={"Authorization": f"Token {token}"})
            case.validate_response(reply, checks=CHECKS)

        attempt(ids=ids, token=api.token)


def properties(schema):
    """A body's fields; of a list, its rows'."""
    if "$ref" in schema:
        return properties(build_schema()["components"]["schemas"][schema["$ref"].split("/")[-1]])
    return properties(schema["items"]) if "items" in schema else schema.get("properties", {})


def spoiled(body, fields):
    """The body, with each part in turn replaced by a marker. `fields` may be absent from it."""
    yield "HERE"
    if isinstance(body, list):
        yield from ([part] for part in spoiled(body[0] if body else {}, fields))
    elif isinstance(body, dict):
        for name in body | fields:
            inner = properties(fields.get(name, {}))
            yield from (body | {name: part} for part in spoiled(body.get(name), inner))


def test_no_awkward_value_anywhere_in_a_request_is_a_server_error(ours):
    failures = []
    for name, (method, path) in scene.operations().items():
        described = build_schema()["paths"][path][method.lower()]
        path, body = path.removeprefix("/api/v1"), scene.CALLS[name].body
        requests, ids = [], scene.ids_for(name, ours.ids)
        for parameter in described.get("parameters", []):
            key = parameter["name"]
            if key in ("project_id", "cursor", "limit") and name != "listQuestions":
                continue  # Every route reads these in the same way.
            for value in AWKWARD_IN_A_URL:
                query = f"?{key}={value}" if parameter["in"] == "query" else ""
                requests.append((path.format(**ids | {key: value}) + query, None))
        if content := described.get("requestBody", {}).get("content", {}).get("application/json"):
            for marked in spoiled(body, properties(content["schema"])):
                bodies = (json.dumps(marked).replace('"HERE"', value) for value in AWKWARD)
                requests += [(path.format(**ids), text.encode()) for text in bodies]
        for route, content in requests:
            with scene.undone():
                if caller(ours, name).send(method, route, content).status_code >= 500:
                    failures.append((method, route, content))
    assert failures == []


def test_no_awkward_text_in_a_form_is_a_server_error(ours):
    route = f"/api/v1/projects/{ours.project.pk}/imports/"
    for text in ("a\0", "x" * 600, "../..", " "):
        forms = [{field: text} for field in ("kind", "id", "gold", "hidden", "field", "model")]
        for form in (*forms, {"files": file(f"{text}.csv", text)}, {"files": text}):
            reply = ours.owner.client.post(route, {"files": file("a.csv", "text\na")} | form)
            assert reply.status_code in (202, 400), form
    assert "multipart" in ours.owner.refusal("POST", route[7:], {"files": []})["message"].lower()
