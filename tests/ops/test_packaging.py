"""Installed outside the checkout, with only the dependencies that the package declares."""

import json
import re
import shutil
import subprocess
import sys
import venv
import zipfile

import pytest

from benchmarks.clients import Api
from benchmarks.servers import ROOT, Postgres, Site, passwords
from tests.ops.visiting import answer_a_hit, signed_in

pytestmark = pytest.mark.services
PINNED = ["--constraint", ROOT / "requirements.txt"]


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.folder, self.python = folder, folder / "bin/python"
        self.program = [folder / "bin/crowdplatform"]

    def uv(self, *arguments):
        self._run("uv", "pip", *arguments, "--python", self.python)

    def pip(self, *arguments):
        self._run("pip", "--python", self.python, *arguments)

    def _run(self, *arguments):
        subprocess.run([sys.executable, "-m", *arguments, "--quiet"], cwd=self.folder, check=True)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    yield Environment(folder)
    shutil.rmtree(folder)


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from what `.dockerignore` lets into the image."""
    source = tmp_path_factory.mktemp("source")
    for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    subprocess.run([sys.executable, "-m", "uv", "build", "--wheel"], cwd=source, check=True)
    [wheel] = source.glob("dist/*.whl")
    return wheel


def assert_serves_a_hit(site, *arguments):
    web = site.serve(*arguments)
    requester = Api(web.url, site.token())
    questions = {str(number): {"text": "Is it?"} for number in range(4)}
    project = requester.start_project(
        questions, name="Installed", labels=["yes", "no"], budget=4, hit_size=2
    )
    visitor = signed_in(f"{web.url}/admin/", "admin", passwords(web)["admin"])
    invitation = visitor.open(requester.post(f"projects/{project}/invitations/", {})["url"])
    answer_a_hit(visitor, visitor.submit(invitation.forms[-1]).url)
    assert len(requester.rows(f"projects/{project}/answers.csv")) == 2
    assert "Pregunta" in visitor.session.get(f"{web.url}/translations.js?language=es").text
    assert requester.send("GET", f"projects/{project}/results.xlsx").content.startswith(b"PK")


def test_the_wheel_holds_every_module_template_static_file_and_translation(wheel):
    folders = ["assignment", "crowdplatform", "taxonomy", "templates"]
    tracked = subprocess.check_output(["git", "ls-files", *folders], cwd=ROOT, text=True).split()
    wanted = {re.sub("^templates/", "crowdplatform/templates/", name) for name in tracked}
    wanted |= {re.sub(r"\.po$", ".mo", name) for name in wanted}
    with zipfile.ZipFile(wheel) as archive:
        assert wanted - set(archive.namelist()) == set()


def test_a_wheel_serves_a_hit_and_names_the_extras_that_it_lacks(environment, wheel, dead_port):
    environment.uv("install", *PINNED, wheel)
    command = re.search(r"^CMD (.+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)[1]
    program, serve, *arguments = json.loads(command.replace("0.0.0.0", "127.0.0.1"))
    assert (program, serve) == ("crowdplatform", "serve")
    with Site(environment.program) as site:
        assert site.run("--version").stdout.strip() == wheel.name.split("-")[1]
        assert_serves_a_hit(site, *arguments)

    nowhere = f"127.0.0.1:{dead_port}"
    for extra, variables in {
        "postgres": {"DATABASE_URL": f"postgres://{nowhere}/site"},
        "s3": {"CROWDPLATFORM_S3_BUCKET": "media", "AWS_ENDPOINT_URL": f"http://{nowhere}"},
    }.items():
        with Site(environment.program, **variables) as site:
            assert f"extra `{extra}`. Run: " in site.run("check", check=False).stderr


def test_a_git_url_with_both_extras_serves_a_hit_from_postgresql(environment):
    # Older pips refuse a URL that has no host.
    source = f"crowdplatform[postgres,s3] @ git+file://localhost{ROOT}"
    environment.uv("uninstall", "crowdplatform")
    environment.pip("install", "--no-compile", *PINNED, source)
    subprocess.run([environment.python, "-c", "import storages.backends.s3"], check=True)
    with Postgres() as postgres, Site(environment.program, DATABASE_URL=postgres.url) as site:
        assert_serves_a_hit(site)
