"""Our downloads, opened by the programs that people open them with."""

import csv
import io
import os
import subprocess
import sys
import zipfile

import pandas
import pytest

from tests.exchange.files import export, image, load

TEXTS = ["=1+1", 'é, "ü"\n日本', "007"]
NESTED = ['{"a": 1, "file_name": "x"}', '[{"a": "one"}, 2]', '{"a": [1]}']
LOAD = """
import sys, datasets
(rows,) = datasets.load_dataset("imagefolder", data_dir=sys.argv[1]).values()
print([(row["image"].size, row["label"], row["size"]) for row in rows])
(rows,) = datasets.load_dataset("json", data_files=sys.argv[2]).values()
print(rows.features["size"].dtype, list(rows["label"]))
"""


@pytest.fixture
def labelled(empty):
    table = io.StringIO()
    rows = [(f"00{n}", text, f"test_{n}.png", n + 1, NESTED[n]) for n, text in enumerate(TEXTS)]
    csv.writer(table).writerows([("id", "text", "image", "size", "meta"), *rows])
    pictures = {f"test_{n}.png": image((n + 1, 8), "PNG") for n in range(3)}
    load(empty, {"q.csv": table.getvalue()} | pictures)
    load(empty, "id,worker,label\n000,ann,yes\n001,ann,no\n", "answers")
    return empty


def test_pandas_reads_every_format(labelled):
    def file(format, **options):
        return io.BytesIO(export(labelled, "results", format, **options))

    sheet = pandas.read_excel(file("xlsx"), dtype={"question": str, "text": str})
    lines = pandas.read_json(file("jsonl"), lines=True, dtype=False)
    table = pandas.read_csv(file("csv"), dtype={"question": str, "text": str})
    assert list(sheet.text) == list(lines.text) == TEXTS
    assert list(table.text) == ["'=1+1", *TEXTS[1:]]
    assert list(lines["size"]) == [1, 2, 3]
    for frame in (sheet, lines, table):
        assert list(frame.question) == ["000", "001", "002"]
        assert frame.confidence.dtype == float


@pytest.mark.services
def test_libreoffice_shows_the_cells_as_they_are(labelled, tmp_path):
    (tmp_path / "results.xlsx").write_bytes(export(labelled, "results", "xlsx"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    as_utf_8 = "csv:Text - txt - csv (StarCalc):44,34,76"
    command = ["soffice", profile, "--headless", "--convert-to", as_utf_8, "results.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    with (tmp_path / "results.csv").open(encoding="utf-8", newline="") as file:
        cells = [(row["question"], row["label"], row["text"]) for row in csv.DictReader(file)]
    assert cells == list(zip(["000", "001", "002"], ["yes", "no", ""], TEXTS, strict=True))


@pytest.mark.pretrained
def test_datasets_loads_the_training_set_and_the_lines(labelled, tmp_path):
    folder, lines = tmp_path / "pictures", tmp_path / "results.jsonl"
    zipfile.ZipFile(io.BytesIO(export(labelled, "imagefolder", "zip"))).extractall(folder)
    lines.write_bytes(export(labelled, "results", "jsonl"))
    offline = os.environ | {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    command = [sys.executable, "-c", LOAD, folder, lines]
    run = subprocess.run(command, env=offline, capture_output=True, text=True, timeout=300)
    assert run.stdout.splitlines() == [
        "[((1, 8), 'yes', 1), ((2, 8), 'no', 2)]",
        "int64 ['yes', 'no', None]",
    ], run.stderr
