"""Turn the three MATLAB files published with the BTSK paper into the `breeds` data set."""

import argparse
import csv
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from scipy.io import loadmat


def convert(original: Path, out: Path) -> None:
    def load(name: str) -> Any:
        return loadmat(original / f"{name}.mat", squeeze_me=True)[name]

    cells, truth, parents = load("Data3"), load("GroundTruth"), load("ParentList2")
    out.mkdir(parents=True, exist_ok=True)
    _write(out / "label.csv", ["item", "worker", "label", "confidence"], _answers(cells))
    _write(out / "truth.csv", ["item", "truth"], enumerate(truth, 1))
    nodes = ((label, parent or "") for label, parent in enumerate(parents, 1))
    _write(out / "taxonomy.csv", ["label", "parent"], nodes)


def _answers(cells: Any) -> Iterator[Sequence[object]]:
    """A row of cells is one question's answers in order. A worker's first answer is kept."""
    seen = set()
    for cell in cells.ravel():
        if cell.size and (pair := (int(cell["TaskIdx"]), int(cell["WorkerIdx"]))) not in seen:
            seen.add(pair)
            yield *pair, int(cell["ResponseId"]), (int(cell["Confidence"]) + 1) / 5


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("original", type=Path, help="the folder with the three .mat files")
    parser.add_argument("out", type=Path, help="the folder to write, such as DATA/breeds")
    arguments = parser.parse_args()
    convert(arguments.original, arguments.out)
