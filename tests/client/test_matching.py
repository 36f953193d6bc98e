"""Matching through the client, against a real site that runs its own background jobs."""

import re
import shutil

import pandas

from benchmarks.servers import ROOT
from crowdplatform import samples
from crowdplatform.client import Client
from tests.matching import scenes


def clusters(project):
    frame = project.clusters()
    return scenes.grouped(zip(frame["record"], frame["cluster"], strict=True))


def test_two_frames_are_linked_and_mended(served):
    client = Client(served["CROWDPLATFORM_URL"], served["CROWDPLATFORM_TOKEN"])
    project = client.create_project("Shops", match="between", budget=10)
    for side in ("left", "right"):
        own = [row for row in scenes.rows(between=True) if row["side"] == side]
        frame = pandas.DataFrame([{"ref": row["id"], "note": "x"} | row["data"] for row in own])
        assert project.add_records(frame, id="ref", side=side, hidden="note")["added"] == len(own)
    project.start()
    worker = project.enrol("linker", simulated=True)
    worker.submit(worker.take_hit(), scenes.truth)
    assert clusters(project) == scenes.true_clusters()
    assert len(project.pairs(label="same")) == 9

    split = project.split(("right", "b0"))
    project.join("a9", "b0")
    assert project.delete_records(["b1", "unknown"]) == 1
    assert clusters(project) == scenes.true_clusters(range(2, 9)) | {frozenset({"a9", "b0"})}
    assert project.undo_mend(split["id"])["undone_at"]


def test_the_guides_example_runs(served, tmp_path, monkeypatch):
    shutil.copy(samples.FOLDER / "suppliers.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    for name, value in served.items():
        monkeypatch.setenv(name, value)
    guide = (ROOT / "docs/guides/match.md").read_text("utf-8")
    exec(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1], names := {})
    assert len(names["clusters"]) == 200
    assert 130 < names["clusters"]["cluster"].nunique() < 155  # There are 140 firms.
