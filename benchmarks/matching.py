"""How well records are matched, beside dedupe and Splink. See docs/results/matching.md.

python -m benchmarks.matching DATA [--rivals RIVALS] [--only NAME ...]
python -m benchmarks.matching DATA --recorded
"""

import argparse
import copy
import json
import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from assignment import Crowd
from assignment.matching import Matcher
from benchmarks.datasets import read_rows
from benchmarks.matching_tables import SIMULATED, Tables, public
from benchmarks.tables import table

BUDGET, ACCURACY, WORKERS, HIT_SIZE = 300, 0.95, 5, 10


def pairs_in(groups: Iterable[object]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())


def fscore(found: dict, truth: dict) -> float:
    """Return the F-score over all pairs of records. Both map each record to its cluster."""
    both = pairs_in((found[name], truth[name]) for name in found)
    return 2 * both / (pairs_in(found.values()) + pairs_in(truth.values()))


def scored(matcher: Matcher, truth: dict) -> float:
    return fscore({name: each.cluster for name, each in matcher.clusters().items()}, truth)


def held(matcher: Matcher, tables: Tables) -> float:
    """Return the share of the true matches that were proposed. Two tables' lie between them."""
    truth = tables.truth
    sides = [tables.left, tables.right] if tables.right else []
    total = pairs_in(truth.values()) - sum(pairs_in(map(truth.get, side)) for side in sides)
    return sum(truth[a] == truth[b] for a, b in matcher.pairs) / total


def simulate(
    matcher: Matcher, truth: dict, seed: int, budget: int = BUDGET, hit_size: int = HIT_SIZE
) -> list[tuple[str, str, bool]]:
    """Have simulated workers answer, and return what they said."""
    rng, said = np.random.default_rng(seed), []
    while len(said) < budget:
        worker = int(rng.integers(WORKERS))
        if not (hit := matcher.next_hit(worker, min(hit_size, budget - len(said)), seed)):
            break
        for a, b in hit:
            said.append((a, b, (truth[a] == truth[b]) == (rng.random() < ACCURACY)))
            matcher.answer(worker, *said[-1])
    return said


def by_rival(rivals: Path, name: str, tables: Tables, seed: int, said: list) -> float:
    """Return the F-score of the best of the rival's clusterings."""
    truth, sides = tables.truth, (tables.left, tables.right or {})
    repeats = sum(pairs_in(map(truth.get, side)) for side in sides)
    left, right = ({key: list(row.values()) for key, row in side.items()} for side in sides)
    job = {
        "left": left,
        "right": right,
        "truth": truth,
        "one_each": bool(right) and repeats < 0.02 * len(truth),
        "seed": seed,
        "budget": BUDGET,
        "accuracy": ACCURACY,
        "said_same": [(a, b) for a, b, same in said if same],
    }
    command = [rivals / "bin/python", Path(__file__).with_name("matching_rivals.py"), name]
    printed = subprocess.check_output(command, input=json.dumps(job), text=True)
    number, scores = {key: n for n, key in enumerate(truth)}, []
    for groups in json.loads(printed.splitlines()[-1]):
        ends = np.array([(number[g[0]], number[x]) for g in groups for x in g], int).reshape(-1, 2)
        graph = sparse.coo_array((np.ones(len(ends)), ends.T), (len(truth), len(truth)))
        found = connected_components(graph, directed=False)[1].tolist()
        scores.append(fscore(dict(zip(truth, found, strict=True)), truth))
    return max(scores)


def row(tables: Tables, seeds: int, rivals: Path | None, rival_seeds: int) -> list[object]:
    unanswered = Matcher(tables.left, tables.right)
    runs = [copy.deepcopy(unanswered) for _ in range(seeds)]
    said = [simulate(run, tables.truth, seed) for seed, run in enumerate(runs)]
    figures: list[object] = [
        f"{len(unanswered.pairs) / len(tables.truth):.1f}",
        held(unanswered, tables),
        scored(unanswered, tables.truth),
        float(np.mean([scored(run, tables.truth) for run in runs])),
    ]
    for name in ("dedupe", "splink") if rivals else ():
        scores = [by_rival(rivals, name, tables, seed, said[seed]) for seed in range(rival_seeds)]
        figures.append(float(np.mean(scores)))
    return figures


def recorded(folder: Path, seeds: int) -> str:
    """Return the table of replays of the recorded pairs of `product`."""
    rows = [tuple(each.values()) for each in read_rows(folder / "label.csv")]
    truth = {each["item"]: each["truth"] for each in read_rows(folder / "truth.csv")}
    pairs = {
        each["item"]: ({"name": each["product_a"]}, {"name": each["product_b"]})
        for each in read_rows(folder / "questions.csv")
    }
    crowd, lines = Crowd(rows, metric="fscore", target="1", pairs=pairs, match="between"), []
    for budget in 0, 100, 400, 1000, 4000, 12_000:
        runs = [crowd.replay(budget / len(pairs), seed=seed) for seed in range(seeds)]
        bought = np.mean([len(run.answers) for run in runs])
        lines.append([f"{budget:,}", f"{bought:,.0f}", np.mean([run.score(truth) for run in runs])])
    lines.append(["All, by `aggregate`", f"{len(rows):,}", crowd.aggregate().score(truth)])
    return table(["Budget", "Answers bought", "F-score"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--recorded", action="store_true", help="replay `product` instead")
    parser.add_argument("--only", nargs="+", help="the names of the tables to match")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--rivals", type=Path, help="an environment with dedupe and Splink")
    parser.add_argument("--rival-seeds", type=int, default=5)
    options = parser.parse_args()
    if options.recorded:
        print(recorded(options.data / "product", options.seeds))
        return
    sets = {name: lambda n=name: public(options.data / n) for name in ("catalogues", "sites")}
    header = ["Tables", "Pairs a record", "Matches proposed", "No answers", f"{BUDGET} answers"]
    lines = [
        [name, *row(tables(), options.seeds, options.rivals, options.rival_seeds)]
        for name, tables in (sets | SIMULATED).items()
        if name in (options.only or [name])
    ]
    print(table(header + ["dedupe", "Splink"] * bool(options.rivals), lines))


if __name__ == "__main__":
    main()
