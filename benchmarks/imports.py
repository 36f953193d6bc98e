"""How fast files go in and out, and in how much memory. The questions are generated. Linux only.

python -m benchmarks.imports speed TURKLE     against Turkle 3.1.0, in the environment TURKLE
python -m benchmarks.imports memory           a million in and out, while a worker works
"""

import argparse
import csv
import random
import tempfile
import threading
import time
from pathlib import Path
from statistics import median

from benchmarks.clients import Api
from benchmarks.rival import Turkle
from benchmarks.servers import Server, Site, children_of, peak_megabytes, wait_for, web_megabytes
from benchmarks.tables import table

WORDS = "the soup was cold and our waiter kind but slow café prices fair we would go again".split()  # noqa: SIM905
SETTINGS = {"name": "Imports", "labels": ["yes", "no"], "budget": 10**7, "learn": False}

# What Turkle's figure covers too: from a file to committed rows, in a process that is running.
IN_PROCESS = """
import time
from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import imports, running
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.projects.lifecycle import shorthand
from taxonomy.names import NewLabel

user = User.objects.create_user("importer", is_staff=True)
labels = [NewLabel("yes"), NewLabel("no")]
project = shorthand.create(user, labels, name="Imports", budget=1, learn=False)
start = time.perf_counter()
job = imports.start(imports.upload(project, user, [Source.from_path({path!r})]), user, "questions")
running.run(job.pk)
seconds = time.perf_counter() - start
job.refresh_from_db()
assert job.added == {count}, job.error
print(seconds)
"""


def write_questions(path: Path, count: int) -> Path:
    rng = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text"])
        writer.writerows((f"q{n}", " ".join(rng.choices(WORDS, k=18))) for n in range(count))
    return path


def write_answers(path: Path, count: int) -> Path:
    rng = random.Random(0)
    rows = (f"q{n},w{rng.randrange(500)},{rng.choice(['yes', 'no'])}\n" for n in range(count))
    path.write_text("question,worker,label\n" + "".join(rows))
    return path


def import_over_http(api: Api, project: int, path: Path, kind: str, count: int) -> float:
    start, route = time.perf_counter(), f"projects/{project}/imports/"
    with path.open("rb") as file:
        job = api.send("POST", route, files={"files": file}, data={"kind": kind}).json()
    wait_for(lambda: api.get(f"{route}{job['id']}/")["finished_at"], "the import", 3600)
    seconds = time.perf_counter() - start
    if (job := api.get(f"{route}{job['id']}/"))["added"] != count:
        raise RuntimeError(f"The import went wrong: {job}")
    return seconds


def speed(folder: Path, turkle: Path, count: int, repeats: int) -> str:
    path = write_questions(folder / "questions.csv", count)
    runs = []
    for _ in range(repeats):
        with Turkle(turkle, path) as rival:
            theirs = rival.import_seconds
        with Site() as site:
            web = site.serve()
            api = Api(web.url, site.token())
            project = api.post("projects/", SETTINGS)["id"]
            live = import_over_http(api, project, path, "questions", count)
            web.stop()
            script = IN_PROCESS.format(path=str(path), count=count)
            ours = float(site.run("shell", "--no-imports", "-c", script).stdout)
        runs.append((theirs, ours, live))
    names = ["Turkle 3.1.0, in process", "Crowdplatform, in process", "Crowdplatform, over HTTP"]
    rows = [
        [name, f"{median(r[at] for r in runs):.1f}", f"{median(r[0] / r[at] for r in runs):.1f}"]
        for at, name in enumerate(names)
    ]
    return table([f"{count:,} questions, median of {repeats}", "Seconds", "Times as fast"], rows)


class Bystander(threading.Thread):
    """Takes and submits HITs in another project, and notes the slowest request."""

    def __init__(self, api: Api) -> None:
        super().__init__(daemon=True)
        questions = {f"q{n}": {"text": "Fresh?"} for n in range(4000)}
        self.project = api.start_project(
            questions, **SETTINGS, hit_size=1, policy="uniform", method="mv"
        )
        self.api = api.enrol(self.project, "bystander")
        self.waits: list[float] = []
        self.ended = threading.Event()

    def run(self) -> None:
        while not self.ended.wait(0.5):
            start = time.perf_counter()
            hit = self.api.take_hit(self.project)["hit"]
            taken = time.perf_counter()
            self.api.answer(hit, lambda _: "yes")
            self.waits += [taken - start, time.perf_counter() - taken]

    def longest_wait(self) -> str:
        waits, self.waits = self.waits, []
        return f"{max(waits):.1f}" if waits else ""


def importer(web: Server) -> int:
    """The first large job of a new site is the import, so its process is the first spawned."""
    return min(
        child
        for child in children_of(web.children()[0])
        if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes()
    )


def memory(folder: Path, count: int) -> str:
    files = {
        "questions": write_questions(folder / "questions.csv", count),
        "answers": write_answers(folder / "answers.csv", count),
    }
    rows = []
    with Site() as site:
        web = site.serve()
        api = Api(web.url, site.token())
        project = api.post("projects/", SETTINGS)["id"]
        worker = Bystander(api)
        worker.start()
        for kind, path in files.items():
            seconds = import_over_http(api, project, path, kind, count)
            peaks = web_megabytes(web), peak_megabytes(importer(web))
            size = f"{path.stat().st_size // 10**6} MB"
            rows.append(
                [f"Import {kind}, {size}", f"{seconds:.0f}", "", *peaks, worker.longest_wait()]
            )
        for name in ("results.csv", "results.xlsx", "results.jsonl", "answers.csv"):
            start = time.perf_counter()
            chunks = api.send("GET", f"projects/{project}/{name}", stream=True).iter_content(None)
            size = len(next(chunks))
            first = time.perf_counter() - start
            size += sum(map(len, chunks))
            times = f"{time.perf_counter() - start:.0f}", f"{first:.2f}"
            peak = web_megabytes(web)
            rows.append(
                [f"Export {name}, {size // 10**6} MB", *times, peak, "", worker.longest_wait()]
            )
        worker.ended.set()
        worker.join()
    header = ["Seconds", "First byte, s", "Web process, MB", "Import process, MB", "Slowest HIT, s"]
    return table([f"{count:,} rows", *header], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=["speed", "memory"])
    parser.add_argument("turkle", type=Path, nargs="?")
    parser.add_argument("--questions", type=int)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if options.what == "speed" and not options.turkle:
        parser.error("speed needs Turkle's environment.")
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "speed":
            print(speed(Path(folder), options.turkle, options.questions or 10**5, options.repeats))
        else:
            print(memory(Path(folder), options.questions or 10**6))


if __name__ == "__main__":
    main()
