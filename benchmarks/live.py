"""Play `bluebird`'s recorded workers against a live server, and compare the outcome with replay.

Each worker answered every question, so each can give their recorded answer to whatever they get.
"""

import argparse
import random
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np

from assignment import Plan, replay
from benchmarks.clients import Api
from benchmarks.datasets import Dataset, load
from benchmarks.servers import Site
from benchmarks.tables import table, with_error

PAIRINGS = [("uniform", "mv"), ("qasca", "dawid-skene"), ("qasca", "auto"), ("auto", "auto")]
ANSWERS_A_QUESTION = 8
HIT_SIZE = 4
AT_ONCE = 8


def play(requester: Api, data: Dataset, policy: str, method: str, seed: int) -> float:
    """The accuracy of one project's downloaded results."""
    record, names = data.answers, data.task.tree.names
    said = np.empty((record.n_workers, record.n_questions), int)
    said[record.worker, record.question] = record.label
    project = requester.start_project(
        {str(number): {"text": str(number)} for number in range(record.n_questions)},
        name=f"{policy} {seed}",
        labels=list(names),
        budget=ANSWERS_A_QUESTION * record.n_questions,
        hit_size=HIT_SIZE,
        policy=policy,
        method=method,
    )
    workers = [requester.enrol(project, f"recorded-{n}") for n in range(record.n_workers)]
    # As in replay's arrival order. A worker is one person, so does one HIT at a time.
    visits = list(range(record.n_workers)) * (record.n_questions // HIT_SIZE)
    random.Random(seed).shuffle(visits)
    waiting, busy = deque(visits), {}

    def work(seat: int) -> None:
        while waiting:
            with suppress(IndexError):
                worker = waiting.popleft()
                if busy.setdefault(worker, seat) != seat:
                    waiting.append(worker)
                    time.sleep(0.01)
                    continue
                reply = workers[worker].take_hit(project)
                if hit := reply["hit"]:
                    workers[worker].answer(hit, lambda q, w=worker: names[said[w, int(q["text"])]])
                elif reply["reason"] == "finished":
                    waiting.clear()
                del busy[worker]

    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(work, range(AT_ONCE)))
    assert requester.get(f"projects/{project}/")["state"] == "finished"
    results = requester.rows(f"projects/{project}/results.csv")
    return float(np.mean([r["label"] == names[data.truth[int(r["question"])]] for r in results]))


def replayed(data: Dataset, policy: str, method: str, seed: int) -> float:
    plan = Plan(ANSWERS_A_QUESTION, policy, method, hit_size=HIT_SIZE)
    return data.score(replay(data.task, data.answers, plan, seed).fit.beliefs.result)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--runs", type=int, default=10)
    arguments = parser.parse_args()
    data, seeds = load(arguments.data, "bluebird"), range(arguments.runs)
    with Site() as site:
        requester = Api(site.serve().url, site.token())
        rows = [
            [
                *(f"`{name}`" for name in pairing),
                with_error([play(requester, data, *pairing, seed) for seed in seeds]),
                with_error([replayed(data, *pairing, seed) for seed in seeds]),
            ]
            for pairing in PAIRINGS
        ]
    print(table(["Policy", "Method", "Live", "Replay"], rows))


if __name__ == "__main__":
    main()
