"""How fast a model works through a project, and what that does to workers' HITs.

    python -m benchmarks.model_workers [--celery]

The endpoint is a stand-in on loopback. The site is a whole `serve`, and the time runs from
`POST models/` until the last answer is among the project's answers.
"""

import argparse
import statistics
import time
from contextlib import ExitStack

from benchmarks.servers import Redis, Site, cpu_seconds
from crowdplatform.client import Client, Project
from tests.llm.endpoint import StandIn

AT_ONCE = 16


def new_project(client: Client, questions: int) -> Project:
    project = client.create_project("Timed", labels=["yes", "no"], budget=10**6, learn=False)
    project.add_questions({"id": n, "text": f"Question {n}. " * 20} for n in range(questions))
    project.start()
    return project


def hit_seconds(project: Project, name: str) -> list[float]:
    """Return the times in which a new worker is handed some HITs."""
    worker, times = project.enrol(name, simulated=True), []
    for _ in range(15):
        began = time.perf_counter()
        hit = worker.take_hit()
        times.append(time.perf_counter() - began)
        assert hit is not None
        worker.submit(hit, lambda data: "yes")
        time.sleep(0.1)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--celery", action="store_true")
    parser.add_argument("--questions", type=int, default=960)
    options = parser.parse_args()
    with ExitStack() as stack:
        server = stack.enter_context(StandIn())
        redis = {"REDIS_URL": stack.enter_context(Redis()).url} if options.celery else {}
        site = stack.enter_context(Site(CROWDPLATFORM_LLM_URL=server.url, **redis))
        web = site.serve()
        processes = [web, site.celery_worker()] if options.celery else [web]
        client = Client(web.url, site.token())

        print("| A reply takes | Questions | A second | Of the most possible | CPU a question |")
        print("|---|---|---|---|---|")
        for server.seconds in (1, 0.1):
            project = new_project(client, options.questions)
            began, cpu = time.monotonic(), sum(cpu_seconds(p.process.pid) for p in processes)
            project.add_model("stand-in", concurrency=AT_ONCE)
            while next(project.rows("workers"))["answers"] < options.questions:
                time.sleep(0.25)
            rate = options.questions / (time.monotonic() - began)
            cpu = sum(cpu_seconds(p.process.pid) for p in processes) - cpu
            share, each = rate * server.seconds / AT_ONCE, 1000 * cpu / options.questions
            print(
                f"| {server.seconds} s | {options.questions:,} | {rate:.1f} | {share:.0%} "
                f"| {each:.0f} ms |"
            )

        server.seconds, project = 1, new_project(client, 4000)
        model, beside, alone = project.add_model("stand-in", concurrency=AT_ONCE), [], []
        for turn in range(6):  # By turns, so that both meet the same load on the machine.
            for act, times in ((model.start, beside), (model.pause, alone)):
                act()
                time.sleep(2)
                times += hit_seconds(project, f"{act.__name__}-{turn}")
        ratio = statistics.median(beside) / statistics.median(alone)
        print(f"\nWhile a model runs, a HIT takes {ratio:.2f} times as long to hand out.")


if __name__ == "__main__":
    main()
