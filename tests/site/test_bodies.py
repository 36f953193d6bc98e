"""An oversized request is refused before it is parsed."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from crowdplatform.accounts import tokens
from crowdplatform.api import parsing
from crowdplatform.bodies import SMALL_BODY_BYTES
from tests import factories
from tests.work.scenes import running, signed_in

pytestmark = pytest.mark.django_db


@pytest.fixture
def hit():
    return factories.next_hit(factories.worker(running(rows=2), "ann"))


def post_json(client, user, path, body):
    headers = {"Authorization": f"Token {tokens.issue(user)}"}
    return client.post(f"/api/v1/{path}", body, "application/json", headers=headers)


def test_a_worker_cannot_send_the_api_a_large_body(client, hit):
    body = '{"answers": [' + "{}," * (SMALL_BODY_BYTES // 3) + "{}]}"
    reply = post_json(client, hit.worker.user, f"hits/{hit.pk}/answers/", body)
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


def test_only_a_requester_may_post_a_large_form(client, hit):
    body, form = "a=" + "%41" * (SMALL_BODY_BYTES // 3), "application/x-www-form-urlencoded"
    sent = [
        (signed_in(hit.worker.user), reverse("work:submit", args=[hit.pk])),
        (client, reverse("accounts:sign-in")),
        (client, reverse("admin:imports", args=[hit.project_id])),
    ]
    assert [sender.post(url, body, form).status_code for sender, url in sent] == [413] * 3
    file = {"files": SimpleUploadedFile("more.csv", b"text\n" + (b"word " * 1000 + b"\n") * 1000)}
    assert signed_in(hit.project.owner).post(sent[2][1], file).status_code == 302


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_values_are_counted_and_commas_in_text_are_not(client, hit, monkeypatch, encoding):
    monkeypatch.setattr(parsing, "MOST_VALUES", 100)

    def send(rows):
        path, body = f"projects/{hit.project_id}/questions/", json.dumps(rows).encode(encoding)
        return post_json(client, hit.project.owner, path, body).status_code

    assert send([{}] * 101) == 413
    assert send([{"id": "new", "data": {"text": 'a, "[b", {\\' * 200}}]) == 201
