import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

from assignment import InputError
from crowdplatform.classifier import Classifier
from crowdplatform.learning.encoders import ngrams
from crowdplatform.learning.models import Encoding
from crowdplatform.projects.packing import unpack
from tests import factories
from tests.learning.scenes import catch_up, headlines, learning, taught, topic

WEIGHTS = "arrays/fields.label.predictor.weights.npy"


def entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def loaded(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Classifier.load(path)


def npy(array, **options):
    np.save(buffer := io.BytesIO(), array, **options)
    return buffer.getvalue()


def test_the_file_holds_a_card_and_numbers_and_nothing_of_one_question_or_worker(requester, take):
    rows, secret = headlines(200), "zqxjv0773"
    rows[4]["text"] += f" {secret}"
    project = catch_up(learning(requester, rows, name="News <img src=x> [a](b)"))
    factories.work(factories.worker(project, "wilhelmina"), topic, hits=3)
    taken = take(catch_up(project))
    files = entries(taken.path)
    assert {name for name in files if not name.endswith(".npy")} == {"README.md", "card.json"}
    assert not [
        word
        for word in (secret, "wilhelmina", "striker")
        if word.encode() in b"".join(files.values())
    ]
    card = files["README.md"].decode()
    assert all(
        part in card
        for part in ("sport, money", "60 answers by people", "not been audited", r"\<img")
    )

    common = ngrams.count([row["text"] for row in headlines(200)]).indices
    telling = np.setdiff1d(ngrams.count([secret]).indices, common)
    assert np.isin(telling, unpack(Encoding.objects.get().parameters)["runs"]).sum() > 25
    assert not np.isin(telling, taken.library.arrays["encoder.runs"]).any()
    assert taken.library.arrays["encoder.topics"].shape[1] < 60


def test_a_file_that_is_not_what_it_should_be_is_refused_and_nothing_in_it_runs(
    requester, take, tmp_path
):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    files, path = entries(take(taught(requester)).path), tmp_path / "changed.zip"
    card = json.loads(files["card.json"])
    huge = npy(np.zeros((1, 2), np.float32)).replace(b"(1, 2), }          ", b"(99999999999, 2), }")
    for changed in [
        {WEIGHTS: npy(np.array([Trap()]), allow_pickle=True)},
        {WEIGHTS: pickle.dumps(Trap())},
        {WEIGHTS: huge},
        {WEIGHTS: files[WEIGHTS][:-4]},
        {WEIGHTS: npy(np.zeros((3, 2)))},
        {"arrays/fields.label.predictor.bias.npy": npy(np.full(2, np.nan))},
        {"arrays/fields.label.predictor.labels.npy": npy(np.array([7, 9]))},
        {"arrays/encoder.runs.npy": npy(np.array([2**40]))},
        {"card.json": b"[" * 100_000},
        {"card.json": json.dumps(card | {"fields": []})},
        {"card.json": json.dumps(card | {"encoder": None})},
    ]:
        with pytest.raises(InputError, match="damaged"):
            loaded(path, files | changed)
    assert not (tmp_path / "ran").exists()
    with pytest.raises(InputError, match="later release"):
        loaded(path, files | {"card.json": json.dumps(card | {"format": 99})})
    with pytest.raises(InputError, match="not a classifier"):
        loaded(path, {"results.csv": b"question"})
    path.write_bytes(b"PK")
    with pytest.raises(InputError, match="not a readable ZIP"):
        Classifier.load(path)

    # The file may not choose a model for this machine to load.
    other = card | {"encoder": card["encoder"] | {"name": "someone/else"}}
    with pytest.raises(InputError, match="If you trust that model"):
        loaded(path, files | {"card.json": json.dumps(other)}).predict(["goal"])
    zipped_again = {f"classifier/{name}": content for name, content in files.items()}
    assert loaded(path, zipped_again).predict(["goal match"])[0].label == "sport"


def test_a_file_of_the_first_format_gives_what_it_gave_when_it_was_made():
    """The file is of a project of simulated headlines, with a choice, tags and a rating."""
    classifier = Classifier.load(Path(__file__).with_name("format-1.zip"))
    (found,) = classifier.predict(["goal match bank today"])
    assert found.values == {
        "topic": "sport",
        "tags": ["fun", "old"],
        "stars": pytest.approx(3.969, abs=1e-3),
    }
    assert found.confidences == pytest.approx(
        {"topic": 0.927697, "tags": 0.77764, "stars": 0.57006}, abs=1e-4
    )
