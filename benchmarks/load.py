"""The site under load, over HTTP on loopback, with `auto` and refits running. Needs Linux."""

import argparse
import itertools
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path

from benchmarks.clients import Api, Visitor
from benchmarks.releases import RELEASES, check_out
from benchmarks.rival import Turkle
from benchmarks.rush import OurWorker, TurkleWorker, answer_to, in_turns, rush, text_of
from benchmarks.servers import (
    Postgres,
    Redis,
    Server,
    Site,
    cpu_seconds,
    job_megabytes,
    passwords,
    wait_for,
    web_megabytes,
)
from benchmarks.tables import table

WORKERS = 8
#: Every site that is compared gets this many web processes.
PROCESSES = 2
SECONDS = 40
#: A link admits only so many people from one address.
SIGN_UPS_A_LINK = 250
FLAT = ["yes", "no"]
#: 140 leaves under 9 branches.
TAXONOMY = [f"Branch {leaf % 9} > Leaf {leaf}" for leaf in range(140)]
FILTERS = ["", "?confidence=0-80", "?order=surest&page=100", "?show=flagged", "?q=777"]
PAGES = ["", *(f"results/{query}" for query in FILTERS), "workers/", "payouts/"]


class Stage:
    """A served site with one running project, of simulated questions and imported answers."""

    def __init__(
        self,
        site: Site,
        labels: Sequence[str],
        questions: int,
        answers_each: int,
        web: Server | None = None,
        **settings: float,
    ) -> None:
        self.site, self.labels, self.web = site, labels, web or site.serve()
        self._numbers = itertools.count()
        self.api = Api(self.web.url, site.token())
        body = {"name": "Load", "labels": labels, "budget": 3 * questions + 100_000, **settings}
        body.setdefault("learn", False)
        body["decline_workers"] = False  # The load is to stay the same throughout.
        project_id = self.api.post("projects/", body)["id"]
        self.project = f"projects/{project_id}/"
        self.questions = self.write("questions", "id,text", _questions(questions))
        self.upload(self.questions)
        if answers_each:
            rows = simulated_answers(questions, answers_each, labels)
            self.upload(self.write("answers", "question,worker,label", rows))
        self.api.post(f"{self.project}start/")
        fitted = (
            "SELECT 1 FROM results_snapshot JOIN projects_project project"
            " ON project.id = project_id WHERE published AND project.id = %s"
            " AND results_snapshot.revision = project.revision"
        )
        wait_for(lambda: site.sql(fitted, project_id), "the first refit", 3600)

    def workers(self, count: int, webs: Sequence[Server] = ()) -> list[OurWorker]:
        urls, crowd = [web.url for web in (self.web, *webs)], []
        for number in itertools.islice(self._numbers, count):
            if len(crowd) % SIGN_UPS_A_LINK == 0:
                panel = {"for_panel": True, "completion_code": "DONE"}
                link = self.api.post(f"{self.project}invitations/", panel)["url"]
            crowd.append(OurWorker(urls[number % len(urls)], link, number, self.labels))
        return crowd

    def write(self, kind: str, header: str, rows: Iterable[str]) -> Path:
        path = self.site.folder / f"{kind}.csv"
        with path.open("w") as file:
            file.writelines(f"{row}\n" for part in ([header], rows) for row in part)
        return path

    def upload(self, path: Path) -> None:
        """Its name says which kind of import it is."""
        kind = path.stem
        with path.open("rb") as file:
            route = f"{self.project}imports/"
            job = self.api.send("POST", route, files={"files": file}, data={"kind": kind}).json()
        while job["state"] != "done":
            assert job["state"] in ("queued", "running"), job
            time.sleep(1)
            job = self.api.get(f"{route}{job['id']}/")


def _questions(count: int) -> Iterable[str]:
    return (f"{question},{text_of(question)}" for question in range(count))


def simulated_answers(questions: int, each: int, labels: Sequence[str]) -> Iterable[str]:
    """From simulated workers of 1,500 answers each."""
    rng = random.Random(0)
    accuracy = [rng.uniform(0.5, 0.9) for _ in range(questions * each // 1500)]
    for question in range(questions):
        for worker in rng.sample(range(len(accuracy)), each):
            label = answer_to(question, labels, accuracy[worker], rng)
            yield f"{question},imported-{worker},{label}"


def _flat_out(stack: ExitStack, hit_size: int, program: Sequence[object] = ()) -> Stage:
    site = stack.enter_context(Site(program, CROWDPLATFORM_PROCESSES=PROCESSES))
    return Stage(site, FLAT, 100_000, 0, r_max=3, hit_size=hit_size)


def beside_release(seconds: float) -> str:
    """Compare answers a second with release 1.1.0's."""
    rows = []
    for size in (1, 10):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            earlier = [sys.executable, check_out(RELEASES["1.1.0"], folder) / "manage.py"]
            stages = [_flat_out(stack, size, program) for program in (earlier, ())]
            crowds = {stage.web: stage.workers(WORKERS) for stage in stages}
            for worker in crowds[stages[0].web]:
                worker.input_name = "typed-"
            before = [cpu_seconds(web.process.pid) for web in crowds]
            runs = in_turns(crowds, seconds)
            costs = [
                1000 * (cpu_seconds(web.process.pid) - start) / len(run.cycles)
                for web, start, run in zip(crowds, before, runs, strict=True)
            ]
        then, now = (run.answers_a_second for run in runs)
        rows.append([size, f"{then:.0f}", f"{now:.0f}", f"{now / then:.2f}"])
        rows[-1] += [f"{cost:.1f}" for cost in costs]
    header = ["HITs of", "1.1.0's answers a second", "Now", "Ratio"]
    return table([*header, "1.1.0's CPU for a HIT, ms", "Now"], rows)


def beside_turkle(environment: Path) -> str:
    with ExitStack() as stack:
        plain = "Crowdplatform, HITs of 1, without JavaScript"
        sizes = {"Crowdplatform, HITs of 1": 1, "Crowdplatform, HITs of 10": 10, plain: 1}
        stages = {name: _flat_out(stack, size) for name, size in sizes.items()}
        questions = next(iter(stages.values())).questions
        turkle = stack.enter_context(Turkle(environment, questions, WORKERS, PROCESSES))
        crowds = {turkle: [TurkleWorker(turkle.url, number) for number in range(WORKERS)]}
        crowds |= {stage.web: stage.workers(WORKERS) for stage in stages.values()}
        for worker in crowds[stages[plain].web]:
            del worker.headers["Prefer"]
        rushes = in_turns(crowds, SECONDS)
    rows = [
        [
            name,
            f"{run.answers_a_second:.1f}",
            f"{run.answers_a_second / rushes[0].answers_a_second:.1f}",
            *(f"{run.milliseconds(percentile):,.0f}" for percentile in (50, 95)),
        ]
        for name, run in zip(["Turkle 3.1.0", *stages], rushes, strict=True)
    ]
    return table(["", "Answers a second", "× Turkle", "Median cycle, ms", "95th, ms"], rows)


def at_size(labels: Sequence[str], questions: int, answers_each: int) -> str:
    with Site() as small, Site() as large:
        stages = [
            Stage(site, labels, count, answers_each)
            for site, count in ((small, 10_000), (large, questions))
        ]
        rushes = in_turns({stage.web: stage.workers(WORKERS) for stage in stages}, SECONDS)
        columns = [
            [
                *(f"{run.milliseconds(percentile):,.0f}" for percentile in (50, 95)),
                f"{run.milliseconds() / rushes[0].milliseconds():.2f}",
                *_page_milliseconds(stage),
                web_megabytes(stage.web),
                job_megabytes(stage.web),
            ]
            for stage, run in zip(stages, rushes, strict=True)
        ]
    names = ["Median cycle, ms", "95th, ms", "Median, against 10,000"]
    names += ["`results/` for the first time after a refit, ms"]
    names += [f"`{page or 'dashboard'}`, ms" for page in PAGES]
    names += ["Web process, MB", "Refit or import, MB"]
    return table(["Questions", "10,000", f"{questions:,}"], zip(names, *columns, strict=True))


def _page_milliseconds(stage: Stage) -> Iterable[str]:
    visitor, dashboard = Visitor(), f"{stage.web.url}/admin/projects/project/1/"
    visitor.sign_in(dashboard, "admin", passwords(stage.web)["admin"])
    yield f"{visitor.session.get(f'{dashboard}results/').elapsed.total_seconds() * 1000:,.0f}"
    for page in PAGES:
        times = [visitor.session.get(dashboard + page) for _ in range(5)]
        assert all(reply.status_code == 200 and not reply.history for reply in times)
        yield f"{statistics.median(reply.elapsed.total_seconds() for reply in times) * 1000:,.0f}"


def scaled_out(workers: int = 200, processes: int = 3) -> str:
    """Any reply but a HIT ends the run, as does a broken invariant."""
    with (
        Postgres() as postgres,
        Redis() as redis,
        Site(DATABASE_URL=postgres.url, REDIS_URL=redis.url) as site,
    ):
        site.run("migrate")
        site.celery_worker()
        site.celery_beat()
        stage = Stage(site, FLAT, 100_000, 0, r_max=3)
        run = rush(stage.workers(workers, [site.serve() for _ in range(processes - 1)]), SECONDS)
        [(stored,)] = site.sql("SELECT COUNT(*) FROM projects_answer")
        verdict = site.run("verify").stdout.strip().splitlines()[-1]
    row = [f"{run.answers:,}", f"{stored:,}", f"{run.answers_a_second:.0f}"]
    row += [*(f"{run.milliseconds(percentile):,.0f}" for percentile in (50, 95)), verdict]
    header = ["Acknowledged", "Stored", "Answers a second", "Median cycle, ms", "95th, ms"]
    return table([*header, "`verify`"], [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parts = parser.add_subparsers(dest="part", required=True)
    parts.add_parser("turkle").add_argument("environment", type=Path, help="where it is installed")
    for name in ("flat", "taxonomy"):
        part = parts.add_parser(name)
        part.add_argument("--questions", type=int, default=1_000_000)
        part.add_argument("--answers-each", type=int, default=3)
    parts.add_parser("release").add_argument("--seconds", type=float, default=SECONDS)
    parts.add_parser("scaled-out")
    arguments = parser.parse_args()
    match arguments.part:
        case "turkle":
            print(beside_turkle(arguments.environment))
        case "release":
            print(beside_release(arguments.seconds))
        case "scaled-out":
            print(scaled_out())
        case shape:
            labels = FLAT if shape == "flat" else TAXONOMY
            print(at_size(labels, arguments.questions, arguments.answers_each))


if __name__ == "__main__":
    main()
