"""How long simulated workers wait for a HIT cycle, over HTTP on loopback. Needs Linux.

python -m benchmarks.waits crowd     1,000 workers who take 5 s a question, against a lone one
python -m benchmarks.waits bulk      one worker, while a million answers come in and are deleted
"""

import argparse
import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from benchmarks.load import FLAT, Stage, simulated_answers
from benchmarks.rush import Browser, Rush
from benchmarks.servers import Postgres, Redis, Site
from benchmarks.tables import table

HIT_SIZE = 10
SECONDS_A_QUESTION = 5
#: The bystander's pause. It is short, so that they meet every long wait.
PAUSE = 0.05


def paced(workers: Sequence[Browser], pause: float, meanwhile: Callable[[], object]) -> Rush:
    """Each pauses about so long between cycles, until `meanwhile` returns."""
    ended, start = threading.Event(), time.perf_counter()

    def work(number: int) -> Rush:
        rng, answers, cycles = random.Random(number), 0, []
        workers[number].hang_up()
        wait = rng.uniform(0, pause)
        while not ended.wait(wait):
            began = time.perf_counter()
            answers += workers[number].cycle()
            cycles.append(time.perf_counter() - began)
            wait = pause * rng.uniform(0.5, 1.5)
        return Rush(0, answers, tuple(cycles))

    with ThreadPoolExecutor(len(workers)) as pool:
        working = [pool.submit(work, number) for number in range(len(workers))]
        try:
            meanwhile()
        finally:
            ended.set()
    return sum((each.result() for each in working), Rush(time.perf_counter() - start))


def crowd(site: Site, count: int, settles: bool, serves: int) -> str:
    settings = {"settle_at": 0.9} if settles else {}
    stage = Stage(site, FLAT, 100_000, 0, r_max=3, hit_size=HIT_SIZE, **settings)
    others = [site.serve() for _ in range(serves - 1)]
    pause = HIT_SIZE * SECONDS_A_QUESTION
    # The lone worker hurries, or there would be too few cycles for a percentile.
    alone = paced(stage.workers(1), 0.25, lambda: time.sleep(40))
    together = paced(stage.workers(count, others), pause, lambda: time.sleep(3 * pause))
    rows = [
        [
            f"{workers:,}",
            f"{len(run.cycles):,}",
            *(f"{run.milliseconds(percentile):,.0f}" for percentile in (50, 95)),
            f"{run.milliseconds(95) / alone.milliseconds(95):.1f}",
        ]
        for workers, run in ((1, alone), (count, together))
    ]
    figures = table(["Workers", "Cycles", "Median, ms", "95th, ms", "95th, against one"], rows)
    [(events,)] = site.sql("SELECT COUNT(*) FROM projects_settlement")
    return f"{figures}\n{events:,} events in the feed. {site.run('verify').stdout.strip()}"


def bulk(site: Site, answers: int) -> str:
    """The worker is in the project that is imported into, and then in another."""
    stage = Stage(site, FLAT, answers // 4, 0, hit_size=HIT_SIZE)
    other = Stage(site, FLAT, 100_000, 0, web=stage.web, hit_size=HIT_SIZE)
    inside, outside = stage.workers(1), other.workers(1)
    rows = simulated_answers(answers // 4, 4, FLAT)
    path = stage.write("answers", "question,worker,label", rows)

    def delete() -> None:
        stage.api.send("DELETE", f"{stage.project}?owed_at_most=1000000", timeout=3600)

    runs = {
        "Nothing else": paced(inside, PAUSE, lambda: time.sleep(20)),
        f"Importing {answers:,} answers": paced(inside, PAUSE, lambda: stage.upload(path)),
        "Deleting that project": paced(outside, PAUSE, delete),
    }
    ordinary = runs["Nothing else"].milliseconds()
    return table(
        ["Meanwhile", "Seconds", "Median, ms", "99th, ms", "Longest, ms", "In ordinary cycles"],
        [
            [
                name,
                f"{run.seconds:.0f}",
                *(f"{run.milliseconds(percentile):,.0f}" for percentile in (50, 99)),
                f"{1000 * max(run.cycles):,.0f}",
                f"{1000 * max(run.cycles) / ordinary:.1f}",
            ]
            for name, run in runs.items()
        ],
    )


def _site(stack: ExitStack, has_postgresql: bool, has_celery: bool) -> Site:
    database = stack.enter_context(Postgres()).url if has_postgresql else ""
    redis = stack.enter_context(Redis()).url if has_celery else ""
    site = stack.enter_context(Site(DATABASE_URL=database, REDIS_URL=redis))
    if has_celery:
        site.run("migrate")
        site.celery_worker()
        site.celery_beat()
    return site


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=["crowd", "bulk"])
    parser.add_argument("--workers", type=int, default=1000)
    parser.add_argument("--answers", type=int, default=1_000_000)
    parser.add_argument("--postgresql", action="store_true", help="in place of SQLite")
    parser.add_argument("--celery", action="store_true", help="with PostgreSQL and two `serve`s")
    parser.add_argument("--settles", action="store_true", help="the crowd's project settles at 0.9")
    options = parser.parse_args()
    with ExitStack() as stack:
        site = _site(stack, options.postgresql or options.celery, options.celery)
        if options.what == "crowd":
            print(crowd(site, options.workers, options.settles, serves=1 + options.celery))
        else:
            print(bulk(site, options.answers))


if __name__ == "__main__":
    main()
