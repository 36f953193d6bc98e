"""The example scripts and the manual's examples, run against a real site."""

import re

import pandas
import pytest
from PIL import Image

from benchmarks.servers import ROOT
from crowdplatform.client import Client, ModelStopped
from tests.client.crowd import run_with_workers


@pytest.fixture
def client(served):
    return Client(served["CROWDPLATFORM_URL"], served["CROWDPLATFORM_TOKEN"])


@pytest.fixture
def run(served, client, tmp_path):
    return lambda *arguments, **crowd: run_with_workers(
        arguments, client, served, tmp_path, **crowd
    )


def test_the_manuals_examples_run(run):
    manual = (ROOT / "docs/api.md").read_text("utf-8")
    script = "\n".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    output = run("-c", script, answer=lambda data: "bad" if "Broke" in data["text"] else "good")
    assert sorted(re.findall(r"^(r\d) (\w+) 0\.9", output, re.MULTILINE)) == [
        ("r1", "good"),
        ("r2", "bad"),
        ("r3", "good"),
    ]
    assert "Imported 2" in output


def test_a_folder_of_images_becomes_a_results_file(run, tmp_path):
    sizes = {"a.png": 8, "x/1.png": 9, "y/1.png": 10, "猫 #1.png": 11}
    for name, size in sizes.items():
        (path := tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (size, size)).save(path)
    (tmp_path / "photos/notes.txt").write_text("Taken in May.")
    script = ROOT / "examples/label_images.py"
    run(script, "photos", "out.csv", "--labels", "dark", "light", answer=lambda data: "dark")
    results = pandas.read_csv(tmp_path / "out.csv")
    assert sorted(results["question"]) == sorted(sizes)
    assert set(zip(results["label"], results["answers"], strict=True)) == {("dark", 3)}


def test_a_language_model_labels_a_file_and_another_is_tried_beside_it(run, client, tmp_path):
    (tmp_path / "in.csv").write_text("id,text\na,Lovely\nb,Broken\n")
    script = ROOT / "examples/model_in_the_loop.py"
    run(script, "in.csv", "tiny-1", "out.csv", answer=lambda data: None)
    results = pandas.read_csv(tmp_path / "out.csv")[["question", "label", "decided_by"]]
    assert results.to_numpy().tolist() == [["a", "positive", "model"], ["b", "negative", "model"]]

    *_, project = client.projects()
    project.set_gold([{"question": "a", "label": "negative"}])
    other = project.add_model("tiny-1", name="other", start=False, token_cap=10)
    with pytest.raises(ModelStopped, match="cap"):
        other.try_out("gold")
    other.update(token_cap=10_000)
    assert (other.wait()["agreement"], project.compare_models()[0]["checked"]) == (0, 1)
    assert [reply["label"] for reply in other.replies()] == ["positive"]
