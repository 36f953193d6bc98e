"""Spans and boxes: the F-score of merged results, their confidence, and the cost of a large fit.

python -m benchmarks.marks DATA [--seeds 5]    The recorded crowds.
python -m benchmarks.marks --size              Simulated ones, up to a million marks.
"""

import argparse
import csv
import json
import resource
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from assignment import Crowd, fit
from assignment.crowd import Results
from assignment.kinds.field import Cell
from assignment.kinds.regions.marks import Marks
from assignment.kinds.regions.task import RegionsTask
from benchmarks.marking_crowds import BOXES, SPANS, Marker, simulate

SETS = {"entities": "spans", "opinions": "spans", "boxes": "boxes"}
#: (questions, answers to each, objects in each)
SIZES = [(1, 5, 100), (1, 5, 1000), (1, 50, 100), (1, 500, 100), (10_000, 5, 24)]


def read(path: Path) -> list[list[str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))[1:]


def load(folder: Path, kind: str, *, with_text: bool = True) -> tuple[Crowd, dict[str, Any]]:
    """Return a recorded crowd, and its truth."""
    rows = [(item, worker, json.loads(cell)) for item, worker, cell in read(folder / "label.csv")]
    texts = read(folder / "questions.csv") if with_text and kind == "spans" else []
    crowd = Crowd(rows, kind=kind, cells={item: {"text": Cell(text)} for item, text in texts})
    return crowd, {item: json.loads(cell) for item, cell in read(folder / "truth.csv")}


def calibration_error(results: Results, truth: dict[str, Any]) -> float:
    """Return the mean gap between confidence and the share right, in five bins of objects."""
    kind, task = results.crowd.kind, results.fit.field
    assert isinstance(task, RegionsTask)
    true = task.table([kind.numeric(kind.clean(truth[name])) for name in results])
    ours = Marks.of(results.fit.beliefs.result, task.axes)
    gap = ours.confidence.copy()
    gap[task.right(ours, Marks.of(true, task.axes))] -= 1
    return fmean(abs(gap[each].mean()) for each in np.array_split(ours.confidence.argsort(), 5))


def recorded(data: Path, seeds: int) -> None:
    for name, kind in SETS.items():
        crowd, truth = load(data / name, kind)
        runs = {"all answers": [crowd.aggregate()]}
        if kind == "spans":
            runs["all, without the text"] = [
                load(data / name, kind, with_text=False)[0].aggregate()
            ]
        for policy in ("auto", "uniform"):
            runs[f"3, {policy}"] = [crowd.replay(3, seed=n, policy=policy) for n in range(seeds)]
        for title, results in runs.items():
            score = fmean(each.score(truth) or 0 for each in results)
            estimate = fmean(each.estimate or 0 for each in results)
            error = fmean(calibration_error(each, truth) for each in results)
            figures = f"F-score {score:.3f}, estimate {estimate:.3f}, calibration error {error:.3f}"
            print(f"{name}, {title}: {figures}", flush=True)


def sizes() -> None:
    for name, task in {"spans": SPANS, "boxes": BOXES}.items():
        for questions, each, size in SIZES:
            answers, _ = simulate(task, [Marker()] * 500, questions, each, size=size)
            start = time.process_time()
            fit(task, answers)
            seconds, peak = time.process_time() - start, resource.getrusage(0).ru_maxrss / 2**20
            marks = f"{sum(map(len, answers.given)):,} marks in {questions:,} × {each} answers"
            print(f"{name}, {marks}: {seconds:.3f} s, {peak:.2f} GB so far", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--size", action="store_true")
    options = parser.parse_args()
    if options.data:
        recorded(options.data, options.seeds)
    if options.size:
        sizes()


if __name__ == "__main__":
    main()
