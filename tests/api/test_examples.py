"""The example script and the manual's examples, run against a live server."""

import csv
import io
import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from crowdplatform.accounts import tokens
from crowdplatform.exchange import imports, running
from crowdplatform.projects import members
from crowdplatform.projects.models import Invitation
from tests import factories

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(live_server, tmp_path):
    """Runs Python to its end and returns its output. Meanwhile it does the background imports."""
    token = tokens.issue(factories.user("requester", is_staff=True))
    variables = os.environ | {"CROWDPLATFORM_URL": live_server.url, "CROWDPLATFORM_TOKEN": token}
    output = tmp_path / "output"

    def to_the_end(*arguments, meanwhile=lambda output: None):
        with output.open("w") as file:
            script = subprocess.Popen(
                [sys.executable, *arguments], cwd=tmp_path, env=variables, stdout=file, stderr=file
            )
        deadline = time.monotonic() + 120
        try:
            while script.poll() is None and time.monotonic() < deadline:
                for import_id, _ in imports.take_due():
                    running.run(import_id)
                meanwhile(output.read_text())
                time.sleep(0.05)
        finally:
            script.kill()
        assert script.wait() == 0, output.read_text()
        return output.read_text()

    return to_the_end


def test_the_example_script_takes_a_folder_of_images_to_a_results_file(run, tmp_path):
    colours = {"a.png": "red", "x/1.png": "blue", "y/1.png": "red", "猫 #1.png": "blue"}
    for name, colour in colours.items():
        (path := tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 8), colour).save(path)
    (tmp_path / "photos/notes.txt").write_text("Taken in May.")

    def crowd(output):
        if link := re.search(r"/join/(.+)/\n", output):
            invitation = Invitation.objects.get(secret=link[1])
            for number in range(invitation.workers.count(), 3):
                worker = members.join(invitation, factories.user(f"worker-{number}"))
                factories.work(worker, lambda question: colours[question.name])

    script = ROOT / "examples/label_images.py"
    run(script, "photos", "results.csv", "--labels", "red", "blue", meanwhile=crowd)
    rows = list(csv.DictReader(io.StringIO((tmp_path / "results.csv").read_text("utf-8-sig"))))
    assert {row["question"]: row["label"] for row in rows} == colours
    assert {row["answers"] for row in rows} == {"3"}


def test_the_manual_s_examples_run(run):
    manual = (ROOT / "docs/api.md").read_text("utf-8")
    output = run("-c", "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)))
    assert "r2,bad," in output
    assert "done 2" in output
