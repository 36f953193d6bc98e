import io
import re

import pytest
from django.test import Client
from django.urls import reverse

from crowdplatform.accounts import tokens
from crowdplatform.accounts.models import User
from crowdplatform.projects.models import Media
from crowdplatform.projects.people import members
from crowdplatform.work.views import ranges
from taxonomy import examples
from tests.work.scenes import HitPage, joined, picture, running, signed_in

pytestmark = pytest.mark.django_db
SOUND = ("audio/wav", b"0123456789")


def media_url(client, project):
    client.force_login(joined(project).user)
    return re.search(r'src="(/hits/[^"]+)"', HitPage(client, project).html)[1]


@pytest.mark.parametrize(
    ("header", "status", "body", "content_range"),
    [
        ("", 200, b"0123456789", None),
        ("bytes=2-4", 206, b"234", "bytes 2-4/10"),
        ("bytes=7-", 206, b"789", "bytes 7-9/10"),
        ("bytes=-2", 206, b"89", "bytes 8-9/10"),
        ("bytes=8-99", 206, b"89", "bytes 8-9/10"),
        ("bytes=0-", 206, b"01234", "bytes 0-4/10"),
        ("bytes=10-", 416, b"", "bytes */10"),
        ("bytes=-0", 416, b"", "bytes */10"),
        ("bytes=4-2", 200, b"0123456789", None),
        ("bytes=0-1,4-5", 200, b"0123456789", None),
    ],
)
def test_ranges(client, monkeypatch, header, status, body, content_range):
    monkeypatch.setattr(ranges, "LONGEST_RANGE", 5)
    response = client.get(
        media_url(client, running(rows=[{"a": SOUND}])), headers={"Range": header}
    )
    assert (response.status_code, response.getvalue()) == (status, body)
    assert response.get("Content-Range") == content_range


def test_a_hits_media_is_for_its_worker_alone_by_session_or_token(client):
    project = running(rows=[{"image": picture()}])
    url = media_url(client, project)
    worker = project.workers.get()
    response = Client().get(url, headers={"Authorization": f"Token {tokens.issue(worker.user)}"})
    assert response.getvalue() == picture()[1]
    assert "stored-name" not in str(response.headers)
    assert response["Cache-Control"].startswith("private")
    assert Client().get(url).status_code == 403
    assert signed_in(joined(project, "worker-2").user).get(url).status_code == 404
    members.change(worker, project.owner, blocked=True)
    assert client.get(url).status_code == 200  # They may finish what they hold.
    worker.hits.update(state="expired")
    assert client.get(url).status_code == 404


def test_a_hidden_columns_file_is_out_of_a_workers_reach(client):
    url = media_url(client, running(rows=[{"mask": picture(), "a": SOUND}], hidden=["mask"]))
    assert client.get(url).getvalue() == SOUND[1]
    assert client.get(url.removesuffix("0/") + "1/").status_code == 404


@pytest.mark.parametrize("route", ["work:media", "work:thumbnail"])
def test_media_by_id_is_for_the_projects_requesters_alone(route):
    project = running(rows=[{"image": picture()}])
    url = reverse(route, args=[Media.objects.get().pk])
    assert signed_in(project.owner).get(url).getvalue() == picture()[1]
    for user in joined(project).user, User.objects.create_user("requester-2", is_staff=True):
        assert signed_in(user).get(url).status_code == 404
    assert Client().get(url).status_code == 403


def test_a_labels_examples_are_for_the_projects_people():
    project = running()
    prepared = examples.prepare(io.BytesIO(picture()[1]))
    [example] = examples.attach(project.main_field.taxonomy, project.labels.ids[0], [prepared])
    url = reverse("work:example", args=[example.pk])
    assert signed_in(joined(project).user).get(url).getvalue() == prepared
    assert signed_in(joined(running(), "worker-2").user).get(url).status_code == 404


@pytest.mark.parametrize("content_type", ["text/html", "image/svg+xml"])
def test_a_file_that_could_run_script_is_served_as_plain_bytes(content_type):
    project = running(rows=[{"file": (content_type, b"<script></script>")}])
    url = reverse("work:media", args=[Media.objects.get().pk])
    response = signed_in(project.owner).get(url, headers={"Range": "bytes=0-"})
    assert response["Content-Type"] == "application/octet-stream"
    assert response["X-Content-Type-Options"] == "nosniff"


def test_a_lost_file_is_not_found(client):
    url = media_url(client, running(rows=[{"image": picture()}]))
    Media.objects.get().file.delete(save=False)
    assert client.get(url).status_code == 404


def test_a_remote_picture_is_left_to_the_browser(client):
    project = running(rows=[{"image": "https://example.org/cat.jpg?a=1&b=2"}])
    client.force_login(joined(project).user)
    assert '<img src="https://example.org/cat.jpg?a=1&amp;b=2"' in HitPage(client, project).html
