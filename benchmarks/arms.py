"""QASCA's experiment on a live site: its six systems as arms, beside `replay` of each alone.

Recorded workers visit over HTTP in a random order, and answer whatever they are asked. So the set
must have every worker's answer to every question, as `bluebird` has.
"""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from assignment import Plan, replay
from assignment.arrays import Floats
from benchmarks.clients import Api
from benchmarks.datasets import Dataset, load
from benchmarks.servers import Site
from benchmarks.tables import table, with_error

SYSTEMS = ("qasca", "random", "cdas", "askit", "maxmargin", "exploss")
METHOD, ANSWERS_EACH, HIT_SIZE = "dawid-skene", 3, 24


def play(requester: Api, data: Dataset, seed: int) -> Floats:
    """Return each arm's score by an audit of every question."""
    record, names, task = data.answers, data.task.tree.names, data.task
    said = np.full((record.n_workers, record.n_questions), -1)
    said[record.worker, record.question] = record.label
    assert (said >= 0).all()
    project = requester.start_project(
        {str(n): {"text": str(n)} for n in range(record.n_questions)},
        name="QASCA's experiment",
        labels=list(names),
        compare=SYSTEMS,
        budget=len(SYSTEMS) * ANSWERS_EACH * record.n_questions,
        hit_size=HIT_SIZE,
        method=METHOD,
        metric=task.metric,
        target_label=None if task.target is None else names[task.target],
    )
    route, rng = f"projects/{project}/", np.random.default_rng(seed)
    workers = [requester.enrol(project, f"recorded-{project}-{n}") for n in range(len(said))]
    while True:
        worker = int(rng.integers(len(workers)))
        reply = workers[worker].take_hit(project)
        if reply["hit"]:
            workers[worker].answer(reply["hit"], lambda q, w=worker: names[said[w, int(q["text"])]])
        elif reply["reason"] == "finished":
            break
        # People are slow enough for the arms' refits to keep up. Reading the standings makes sure.
        requester.get(f"{route}comparison/")

    requester.post(f"{route}audit/", {"size": record.n_questions})
    while hit := requester.post(f"{route}audit/hits/")["hit"]:
        requester.answer(hit, lambda q: names[data.truth[int(q["text"])]])
    arms = requester.get(f"{route}comparison/")["results"]
    assert {arm["answers"] for arm in arms} == {ANSWERS_EACH * record.n_questions}
    return np.array([arm["value"] for arm in arms])


def replayed(data: Dataset, policy: str, seeds: range) -> list[float]:
    plan = Plan(ANSWERS_EACH, policy, METHOD, hit_size=HIT_SIZE // len(SYSTEMS))
    runs = (replay(data.task, data.answers, plan, seed) for seed in seeds)
    return [data.score(run.fit.beliefs.result) for run in runs]


def quality(requester: Api, data: Dataset, runs: int, replays: int) -> str:
    live = np.array([play(requester, data, seed) for seed in range(runs)])
    rows = []
    for policy, scores in zip(SYSTEMS, live.T, strict=True):
        alone = replayed(data, policy, range(replays))
        gap = scores.mean() - np.mean(alone)
        error = np.std(alone, ddof=1) * np.sqrt(1 / runs + 1 / replays)
        cells = with_error(scores), with_error(alone), f"{gap / error:+.1f}"
        rows.append([f"`{policy}`", *cells])
    return table(["Policy", "Live, as an arm", "`replay`", "Gap, in standard errors"], rows)


def cycle_cost(site: Site, questions: int, hits: int) -> str:
    """Compare the web process's CPU time for taking and submitting a HIT, in alternating turns."""
    server = site.serve()
    requester, web = Api(server.url, site.token()), server.children()[1:]
    rows = {str(n): {"text": str(n)} for n in range(questions)}
    lineups: dict[str, dict[str, Any]] = {
        "`qasca` alone": {"policy": "qasca"},
        "`auto` alone": {"policy": "auto"},
        "QASCA's six systems": {"compare": SYSTEMS},
        "`auto` and five of them": {"compare": ("auto", *SYSTEMS[:5])},
    }
    common = {"labels": ["0", "1"], "budget": 18 * questions, "hit_size": HIT_SIZE}
    crowds = {}
    for name, lineup in lineups.items():
        project = requester.start_project(rows, name=name, **common, **lineup)
        crowds[name] = project, [requester.enrol(project, f"w-{project}-{n}") for n in range(10)]
        for route in ("results/?limit=1", "comparison/"):  # These make the first snapshots.
            requester.get(f"projects/{project}/{route}")

    rng, seconds, turn = np.random.default_rng(0), dict.fromkeys(lineups, 0.0), 10
    for lap in range(hits // turn + 1):
        for name, (project, workers) in crowds.items():
            before = _cpu_seconds(web)
            for worker in workers:
                hit = worker.take_hit(project)["hit"]
                assert len(hit["questions"]) == HIT_SIZE
                worker.answer(hit, lambda q: str((int(q["text"]) + (rng.random() < 0.2)) % 2))
            seconds[name] += (_cpu_seconds(web) - before) * (lap > 0)  # The first lap warms up.
    base = seconds["`qasca` alone"]
    cells = [[name, f"{1000 * s / hits:.0f}", f"{s / base:.2f}"] for name, s in seconds.items()]
    return table([f"{questions:,} questions", "CPU for a HIT, ms", "Against `qasca`"], cells)


def _cpu_seconds(processes: Sequence[int]) -> float:
    stats = (
        Path(f"/proc/{each}/stat").read_text().rpartition(")")[2].split() for each in processes
    )
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--runs", type=int, default=6, help="live ones, for each metric")
    parser.add_argument("--metrics", nargs="+", default=["accuracy", "fscore"])
    parser.add_argument("--replays", type=int, default=20)
    parser.add_argument("--questions", type=int, default=2_000, help="for the cost of a HIT")
    parser.add_argument("--hits", type=int, default=40, help="for the cost of a HIT")
    options = parser.parse_args()
    data = load(options.data, "bluebird")
    if options.runs:
        with Site() as site:
            requester = Api(site.serve().url, site.token())
            for metric in options.metrics:
                each = data.with_task(metric=metric, target=1 if metric == "fscore" else None)
                found = quality(requester, each, options.runs, options.replays)
                print(f"{each.task.scoring.title}\n\n{found}\n", flush=True)
    if options.hits:
        with Site() as site:
            print(cycle_cost(site, options.questions, options.hits))


if __name__ == "__main__":
    main()
