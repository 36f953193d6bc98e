"""Media in a bucket on a real S3 server."""

import io
import os
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from benchmarks.clients import Api, Page, Visitor
from benchmarks.servers import Site, wait_for
from tests.ops.hosting import S3, Nginx
from tests.ops.visiting import answer_a_hit, pictures_of, signed_in

pytestmark = pytest.mark.services


@pytest.fixture(scope="module")
def s3():
    with S3() as s3:
        yield s3


@pytest.fixture(scope="module")
def gateway(s3):
    """The store over HTTPS. It logs what it sends, and like many knows no checksums of Amazon's."""
    location = f"""location / {{
        if ($http_x_amz_sdk_checksum_algorithm) {{ return 501; }}
        if ($http_x_amz_checksum_algorithm) {{ return 501; }}
        if ($http_x_amz_checksum_mode) {{ return 501; }}
        access_log sent.log sent;
        client_max_body_size 0;
        proxy_pass {s3.url};
        proxy_set_header Host $http_host;
    }}"""
    with Nginx().serving(location) as gateway:
        yield gateway


@pytest.fixture(scope="module")
def site(s3, gateway, demo):
    through_gateway = {"AWS_ENDPOINT_URL": gateway.url, "AWS_CA_BUNDLE": gateway.certificate}
    with Site(**s3.variables | through_gateway) as site:
        site.run("restore", demo.backup)
        site.web = site.serve()
        site.url = site.web.url
        site.requester = Api(site.url, site.token("requester"))
        yield site


@pytest.fixture(scope="module")
def worker(site, demo):
    return signed_in(site.url, "worker", demo.passwords["worker"])


@pytest.fixture(scope="module")
def picture(site, worker):
    return pictures_of(worker.open(f"{site.url}/projects/1/"))[0]


def test_a_restored_site_labels_from_the_bucket(site, s3, worker):
    answer_a_hit(worker, f"{site.url}/projects/1/", typed="Fish")
    site.run("verify", "--media")
    assert len(s3.names()) > 100
    assert not (site.data / "media").exists()


def test_only_the_worker_who_was_given_a_picture_gets_it(site, s3, worker, picture):
    reply = worker.session.get(picture, allow_redirects=False)
    assert Image.open(io.BytesIO(reply.content)).format == "JPEG"
    assert Visitor().session.get(picture).status_code == 403
    assert site.requester.enrol(2, "outsider").session.get(picture).status_code == 404
    assert Visitor().session.get(f"{s3.url}/media/{s3.names()[0]}").status_code == 403


@pytest.mark.parametrize(
    ("asked", "part"), [("10-19", slice(10, 20)), ("-5", slice(-5, None)), ("7-", slice(7, None))]
)
def test_a_range_gives_those_bytes(worker, picture, asked, part):
    whole = worker.session.get(picture).content
    reply = worker.session.get(picture, headers={"Range": f"bytes={asked}"})
    assert (reply.status_code, reply.content) == (206, whole[part])


def test_an_uploaded_zip_is_imported_into_the_bucket_and_goes_with_its_project(site, s3):
    api, before = site.requester, set(s3.names())
    project = api.post("projects/", {"name": "Shapes", "labels": ["a", "b"], "budget": 9})["id"]
    upload = io.BytesIO()
    with zipfile.ZipFile(upload, "w") as archive, archive.open("猫 #1.png", "w") as file:
        Image.new("RGB", (40, 20)).save(file, "PNG")
    route = f"projects/{project}/"
    files = {"files": ("pictures.zip", upload.getvalue())}
    job = api.send("POST", f"{route}imports/", files=files, data={"kind": "questions"}).json()
    wait_for(lambda: api.get(f"{route}imports/{job['id']}/")["finished_at"], "the import")

    [question] = api.get(f"{route}questions/")["results"]
    [url] = question["media"].values()
    assert Image.open(io.BytesIO(api.session.get(url).content)).size == (40, 20)
    assert set(s3.names()) > before
    api.send("DELETE", f"{route}?owed_at_most=1000")
    wait_for(lambda: set(s3.names()) == before, "the files to be deleted", 30)


def test_a_wrong_key_is_found_at_the_start(s3):
    with Site(**s3.variables | {"AWS_SECRET_ACCESS_KEY": "wrong"}) as site:
        assert "correct AWS_ENDPOINT_URL" in site.run("check", "--deploy").stderr


def test_a_preview_fetches_little_of_a_large_upload(site, gateway, demo):
    upload = io.BytesIO()
    with zipfile.ZipFile(upload, "w") as archive:
        for number in range(200):
            with archive.open(f"{number:03}.png", "w") as file:
                Image.frombytes("L", (300, 300), os.urandom(90_000)).save(file, "PNG")
    requester = signed_in(site.url, "requester", demo.passwords["requester"])
    page = requester.open(f"{site.url}/admin/projects/project/1/imports/")
    [form] = [form for form in page.forms if "files" in form.choices]
    log = gateway.folder / "sent.log"
    before = len(log.read_text())

    files = {"files": ("noise.zip", upload.getvalue())}
    preview = Page(requester.session.post(form.action, form.values, files=files))
    assert sum(asset.startswith("data:image/jpeg") for asset in preview.assets) == 8
    fetched = sum(int(line.split()[1]) for line in log.read_text()[before:].splitlines())
    assert 8 * 90_000 < fetched < len(upload.getvalue()) / 5


def test_the_forked_processes_inherit_no_connection_to_the_store(site):
    opened = map(os.readlink, Path(f"/proc/{site.web.process.pid}/fd").iterdir())
    assert sum(name.startswith("socket:") for name in opened) == 1  # The one that it listens on.
