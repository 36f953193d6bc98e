"""Learning from content on recorded answers, beside cleanlab on the same vectors.

Vectors are kept in the data folder's `vectors/`, or in the folder that CROWDPLATFORM_VECTORS
names, as SET-ENCODER.npz. Those that are missing are made, which needs the `learn` extra.
"""

import os
from pathlib import Path
from typing import NamedTuple

import numpy as np

from assignment import Plan, fit, replay
from assignment.arrays import Floats
from benchmarks import activelab
from benchmarks.datasets import Dataset, load, question_ids
from benchmarks.tables import print_tables, table, with_error
from crowdplatform.exchange.offline.encoding import encode_questions
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.readers.vectors import read_vectors

SEEDS = range(5)
# Half a point is far less than two replays differ by chance.
MANY_SEEDS = range(40)


class Case(NamedTuple):
    name: str
    encoder: str
    budgets: tuple[float, ...]  # answers a question


CASES = (
    Case("photos", "facebook/dinov2-small", (0.25, 0.5, 1)),
    Case("news", "builtin", (0.25,)),
    Case("news", "sentence-transformers/all-MiniLM-L6-v2", (0.1,)),
    Case("product", "builtin", (0.5,)),
)


def vectors_of(folder: Path, case: Case) -> Floats:
    kept = Path(os.environ.get("CROWDPLATFORM_VECTORS", folder / "vectors"))
    path = kept / f"{case.name}-{Path(case.encoder).name}.npz"
    if not path.exists():
        (questions,) = (folder / case.name).glob("questions.*")
        ids, vectors = encode_questions(Source.from_path(questions), case.encoder)
        kept.mkdir(exist_ok=True)
        np.savez(path, ids=ids, vectors=vectors)
    ids, vectors = read_vectors(Source.from_path(path))
    row = {name: at for at, name in enumerate(ids)}
    return vectors[:][[row[name] for name in question_ids(folder, case.name)]].astype(np.float16)


def ours(data: Dataset, vectors: Floats | None, plan: Plan, seeds: range = SEEDS) -> Floats:
    """Return (seeds,) the set's metric."""
    runs = [replay(data.task, data.answers, plan, seed, vectors=vectors) for seed in seeds]
    return np.array([data.score(run.fit.beliefs.result) for run in runs])


def cleanlab(data: Dataset, vectors: Floats, budgets: tuple[float, ...]) -> Floats:
    """(budgets, seeds)"""
    answers = [Plan(budget).budget(len(vectors)) for budget in budgets]
    runs = [activelab.results(data.answers, vectors, answers, seed) for seed in SEEDS]
    return np.array([[data.score(result) for result in run] for run in runs]).T


def savings(folder: Path) -> str:
    rows = []
    for case in CASES:
        data, vectors = load(folder, case.name), vectors_of(folder, case)
        in_full = data.score(fit(data.task, data.answers).beliefs.result)
        for budget, theirs in zip(case.budgets, cleanlab(data, vectors, case.budgets), strict=True):
            scores = ours(data, vectors, Plan(budget, r_min=0))
            names = f"`{case.name}`", f"`{Path(case.encoder).name}`", f"{budget:g}"
            rows.append([*names, with_error(scores), with_error(theirs), in_full])
    header = ["Data", "Encoder", "Answers a question", "Ours", "cleanlab"]
    return table([*header, "All 3 answers, no content"], rows)


def useless_vectors(folder: Path) -> str:
    rows, plan = [], Plan(2, refit_growth=0.5)
    for name in ("dog", "rte", "sentiment"):
        data = load(folder, name)
        noise = np.random.default_rng(0).normal(size=(data.answers.n_questions, 64))
        plain, with_noise = (ours(data, vectors, plan, MANY_SEEDS) for vectors in (None, noise))
        rows.append([f"`{name}`", plain.mean(), with_error(100 * (with_noise - plain), "+.1f")])
    return table(["Data", "Without vectors", "Points gained with random ones"], rows)


def run(folder: Path) -> dict[str, str]:
    return {"content": savings(folder), "random-vectors": useless_vectors(folder)}


if __name__ == "__main__":
    print_tables(run, __doc__)
