"""Tags, ratings and a leaderboard on recorded answers. Needs evalica, for its ranking."""

import csv
import json
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import kendalltau

from assignment import Crowd, Results
from benchmarks.tables import print_tables, table, with_error

SEEDS = range(100, 110)


def run(folder: Path) -> dict[str, str]:
    return {"tags": tags(folder), "ratings": ratings(folder), "leaderboard": leaderboard(folder)}


def tags(folder: Path) -> str:
    rows = [
        (r["item"], r["worker"], json.loads(r["labels"])) for r in _read(folder, "medical/label")
    ]
    treats = [row for row in _read(folder, "medical/truth") if row["label"] == "treats"]
    truth = {row["item"]: ["treats"] * int(row["applies"]) for row in treats}

    def by_vote(results: Results) -> float:
        votes = _by_question(results, lambda value: "treats" in value)
        cases = Counter((fmean(votes[name]) > 0.5, bool(truth[name])) for name in truth)
        return (
            2
            * cases[True, True]
            / (2 * cases[True, True] + cases[True, False] + cases[False, True])
        )

    return _compare(
        Crowd(rows, kind="multi", target="treats"), truth, by_vote, "majority vote", ".3f"
    )


def ratings(folder: Path) -> str:
    rows = [(r["item"], r["worker"], float(r["label"])) for r in _read(folder, "emotion/label")]
    truth = {row["item"]: float(row["truth"]) for row in _read(folder, "emotion/truth")}

    def by_mean(results: Results) -> float:
        given = _by_question(results, float)
        return float(np.sqrt(fmean((fmean(given[name]) - truth[name]) ** 2 for name in truth)))

    return _compare(Crowd(rows, kind="rating", scale=(0, 100)), truth, by_mean, "the mean", ".2f")


def leaderboard(folder: Path) -> str:
    import evalica

    rows = [(r["item"], r["worker"], r["label"]) for r in _read(folder, "llm/label")]
    systems = {r["id"]: (r["model_a"], r["model_b"]) for r in _read(folder, "llm/questions")}
    ours = {
        e.system: e.score for e in Crowd(rows, kind="preference").aggregate().leaderboard(systems)
    }
    winner = {"A": evalica.Winner.X, "B": evalica.Winner.Y, "tie": evalica.Winner.Draw}
    first, second = zip(*(systems[item] for item, _, _ in rows), strict=True)
    theirs = evalica.bradley_terry(first, second, [winner[label] for _, _, label in rows]).scores
    tau = kendalltau(list(ours.values()), [theirs[name] for name in ours]).statistic
    return table(
        ["Systems", "Answers", "Kendall's τ with evalica"], [[len(ours), len(rows), float(tau)]]
    )


def _compare(
    crowd: Crowd, truth: dict[str, Any], plain: Callable[[Results], float], name: str, form: str
) -> str:
    rows = []
    for budget in (2, 3, 5):
        fixed, chosen = (
            [crowd.replay(budget, policy=policy, seed=seed) for seed in SEEDS]
            for policy in ("uniform", "auto")
        )
        columns = (
            map(plain, fixed),
            *([run.score(truth) for run in runs] for runs in (fixed, chosen)),
        )
        rows.append([budget, *(with_error(list(column), form) for column in columns)])
    everything = crowd.aggregate()
    rows.append(["All", f"{plain(everything):{form}}", f"{everything.score(truth):{form}}", ""])
    header = ["Answers a question", f"Fixed overlap, {name}", "Fixed overlap, our model", "`auto`"]
    return table(header, rows)


def _by_question(results: Results, read: Callable[[Any], Any]) -> dict[Any, list[Any]]:
    crowd, found = results.crowd, defaultdict(list)
    for question, value in zip(results.answers.question, results.answers.given, strict=True):
        found[crowd.questions[question]].append(read(crowd.value(value)))
    return found


def _read(folder: Path, name: str) -> list[dict[str, str]]:
    with (folder / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


if __name__ == "__main__":
    print_tables(run, __doc__)
