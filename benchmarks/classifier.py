"""A project's classifier on `news`: how good it is on new items, and its speed beside scikit-learn.

The project is a real site's. Each side then labels the same file in a process of its own.
"""

import csv
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from benchmarks.datasets import read_rows
from benchmarks.servers import ROOT, Site, wait_for
from benchmarks.tables import print_tables, table
from crowdplatform.client import Client, Project

TEXTS = 100_000
Row = dict[str, str]
#: It labels a thousand rows at a time, which spares it the memory of one matrix for all.
RIVAL = """
import csv, itertools, pickle, sys
pipeline, out = pickle.load(open("rival.pickle", "rb")), csv.writer(sys.stdout)
rows = csv.DictReader(open(sys.argv[1], newline="", encoding="utf-8"))
while batch := list(itertools.islice(rows, 1000)):
    chances = pipeline.predict_proba([row["title"] + " " + row["text"] for row in batch])
    labels = pipeline.classes_[chances.argmax(axis=1)]
    out.writerows(zip([row["id"] for row in batch], labels, chances.max(axis=1)))
"""


def taught(client: Client, questions: Sequence[Row], answers: Sequence[Row]) -> Project:
    project = client.create_project("News", labels=sorted({a["label"] for a in answers}), budget=1)
    project.add_questions(questions)
    project.add_answers({"question": a["item"], **a} for a in answers)
    wait_for(lambda: project.request("GET", "learning/")["content"], "learning")
    return project


def rival_of(questions: Sequence[Row], answers: Sequence[Row]) -> Pipeline:
    """Return scikit-learn's pipeline on the same n-grams, trained on the same answers."""
    text = {row["id"]: f"{row['title']} {row['text']}" for row in questions}
    ngrams = TfidfVectorizer(
        analyzer="char",
        ngram_range=(1, 5),
        max_features=40_000,
        sublinear_tf=True,
        dtype=np.float32,
    )
    pipeline = make_pipeline(ngrams, LogisticRegression())
    return pipeline.fit([text[a["item"]] for a in answers], [a["label"] for a in answers])


def marks(label: Sequence[str], confidence: Sequence[float], truth: Sequence[str]) -> list[float]:
    """Return the accuracy, the mean confidence, and the calibration error in five equal groups."""
    is_right, claimed = np.array(label) == np.array(truth), np.array(confidence)
    groups = np.array_split(np.argsort(claimed), 5)
    error = np.mean([abs(is_right[rows].mean() - claimed[rows].mean()) for rows in groups])
    return [float(is_right.mean()), float(claimed.mean()), float(error)]


def timed(folder: Path, *arguments: str) -> tuple[float, int]:
    """Return the CPU seconds and the peak megabytes of a Python process."""
    # A child's peak starts from its parent's size, so a small process has to start it.
    starter = "import os, sys; print(*os.wait4(os.spawnv(1, sys.argv[1], sys.argv[1:]), 0)[2])"
    command = [sys.executable, "-c", starter, sys.executable, *arguments]
    variables = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    *printed, usage = subprocess.check_output(command, cwd=folder, env=variables).splitlines()
    assert len(printed) >= len((folder / arguments[-1]).read_bytes().splitlines()) - 1
    user, system, peak = map(float, usage.split()[:3])
    return user + system, int(peak) * 1024 // 10**6


def speeds(folder: Path, questions: Sequence[Row], rival: Pipeline) -> Iterator[list[object]]:
    (folder / "rival.pickle").write_bytes(pickle.dumps(rival))
    for size in 100, TEXTS:
        with (folder / "new.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(questions[0]))
            writer.writeheader()
            writer.writerows(questions[n % len(questions)] | {"id": str(n)} for n in range(size))
        ours = timed(folder, "-m", "crowdplatform", "predict", "classifier.zip", "new.csv")
        theirs = timed(folder, "-c", RIVAL, "new.csv")
        cells = [f"{seconds:.1f} s, {peak} MB" for seconds, peak in (ours, theirs)]
        yield [f"{size:,}", *cells, f"{theirs[0] / ours[0]:.1f}"]


def run(data: Path) -> dict[str, str]:
    everything = read_rows(data / "news" / "questions.csv")
    truth = {row["item"]: row["truth"] for row in read_rows(data / "news" / "truth.csv")}
    first = {a["item"]: a for a in reversed(read_rows(data / "news" / "label.csv"))}
    answers = [answer for item, answer in first.items() if item not in truth]
    questions, new = ([q for q in everything if (q["id"] in truth) == side] for side in (0, 1))
    true = [truth[row["id"]] for row in new]

    with TemporaryDirectory() as name, Site() as site:
        project = taught(Client(site.serve().url, site.token()), questions, answers)
        project.download_classifier(path := Path(name) / "classifier.zip")
        began = time.perf_counter()
        found = project.predict(new, batch=len(new))
        print(f"POST predict/: {len(new)} items in {time.perf_counter() - began:.2f} s.")
        print(f"classifier.zip: {path.stat().st_size / 1e6:.1f} MB.")
        rival = rival_of(questions, answers)
        rows = list(speeds(path.parent, everything, rival))
    chances = rival.predict_proba([f"{row['title']} {row['text']}" for row in new])
    ours = marks([row["label"] for row in found], [row["confidence"] for row in found], true)
    theirs = marks(rival.classes_[chances.argmax(axis=1)], chances.max(axis=1), true)
    return {
        "classifier-quality": table(
            ["", "Accuracy", "Mean confidence", "Calibration error"],
            [["Ours", *ours], ["scikit-learn", *theirs]],
        ),
        "classifier-speed": table(["Texts", "Ours", "scikit-learn", "Times as fast"], rows),
    }


if __name__ == "__main__":
    print_tables(run, __doc__)
