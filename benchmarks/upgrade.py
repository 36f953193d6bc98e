"""Beside an earlier version, on SQLite: a one-field project's HITs, its migration and a refit."""

import argparse
import resource
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.clients import Api
from benchmarks.load import FLAT, simulated_answers
from benchmarks.releases import RELEASES, check_out
from benchmarks.servers import Site, wait_for

WORKERS = 5
#: Either version can run it. The new revision makes it publish its snapshot.
_REFIT = """
import os, time
from django.db.models import F
from benchmarks.servers import peak_megabytes
from crowdplatform.projects.models import Project
try:
    from crowdplatform.results.refit.refitting import refit
except ImportError:
    from crowdplatform.results.refitting import refit
Project.objects.update(revision=F("revision") + 1)
start = time.process_time()
refit(Project.objects.get().pk)
print(f"{time.process_time() - start:.1f} s of CPU and {peak_megabytes(os.getpid())} MB")
"""


def migration(old: list[object], count: int) -> str:
    """The old version imports three simulated answers a question itself."""
    with Site(old) as site:
        web = site.serve()
        requester = Api(web.url, site.token())
        project = requester.post("projects/", {"name": "Old", "labels": FLAT, "budget": 0})
        route, rows = f"projects/{project['id']}/imports/", simulated_answers(count, 3, FLAT)
        files = {
            "questions": "id,text\n" + "".join(f"{q},Text {q}\n" for q in range(count)),
            "answers": "\n".join(["question,worker,label", *rows]),
        }
        for kind, text in files.items():
            form = {"files": {"files": ("rows.csv", text)}, "data": {"kind": kind}}
            job = f"{route}{requester.send('POST', route, **form).json()['id']}/"
            wait_for(lambda job=job: requester.get(job)["state"] == "done", kind, seconds=3600)
        web.stop()
        then = _refit(site)
        with Site(CROWDPLATFORM_DATA=site.data) as upgraded:
            before, start = _childrens_seconds(), time.perf_counter()
            upgraded.run("migrate")
            seconds, busy = time.perf_counter() - start, _childrens_seconds() - before
            now = _refit(upgraded)
            upgraded.run("verify")
    return (
        f"Migrating {3 * count:,} answers took {seconds:.0f} s, with {busy:.0f} s of CPU.\n"
        f"A refit of {count:,} questions takes {now}, against {then}."
    )


def _refit(site: Site) -> str:
    return site.run("shell", "--verbosity", 0, "--command", _REFIT).stdout.strip()


def hit_cycles(old: list[object], cycles: int) -> str:
    """Simulated workers take turns between the two sites, so that both meet the same noise."""
    questions = {f"q{n}": {"text": f"Text {n}"} for n in range(10_000)}
    settings = {"name": "Plain", "labels": ["a", "b"], "budget": 10**6, "hit_size": 10}
    with ExitStack() as stack:
        teams, seconds = [], ([], [])
        for program in (old, []):
            site = stack.enter_context(Site(program))
            requester = Api(site.serve().url, site.token())
            project = requester.start_project(questions, **settings)
            teams.append([requester.enrol(project, f"w{n}") for n in range(WORKERS)])
        for cycle in range(cycles):
            for team, times in zip(teams, seconds, strict=True):
                worker, start = team[cycle % WORKERS], time.perf_counter()
                hit = worker.take_hit(project)["hit"]
                worker.answer(hit, lambda data: "ab"[int(data["text"][-1]) % 2])
                times.append(time.perf_counter() - start)
    then, now = (1000 * median(times) for times in seconds)
    return f"A HIT of 10 takes {now:.1f} ms against {then:.1f}: {now / then:.2f} times as long."


def _childrens_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commit", default=RELEASES["1.1.0"], help="the earlier version")
    parser.add_argument("--questions", type=int, default=1_000_000, help="0 times only the HITs")
    parser.add_argument("--cycles", type=int, default=500, help="0 leaves the HITs out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        old = [sys.executable, check_out(options.commit, Path(folder)) / "manage.py"]
        if options.cycles:
            print(hit_cycles(old, options.cycles), flush=True)
        if options.questions:
            print(migration(old, options.questions))


if __name__ == "__main__":
    main()
