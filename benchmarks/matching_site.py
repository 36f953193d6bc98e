"""What matching costs in the site, stage by stage, on simulated people. Linux only.

python -m benchmarks.matching_site 10000 100000

Each stage runs in a process of its own on SQLite, and reports its CPU time and peak memory.
"""

import argparse
import csv
import json
import sys
from pathlib import Path

from benchmarks import matching_tables
from benchmarks.servers import Site
from benchmarks.tables import table

PROGRAM = """
import json, os, time
from django.test import Client
from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import imports, running
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.projects.lifecycle import shorthand
from crowdplatform.projects.models import Project
from crowdplatform.projects.records import pairing
from crowdplatform.results.refit import refitting

user, _ = User.objects.get_or_create(username="requester", is_staff=True)
project = Project.objects.first() or shorthand.create(user, name="A", budget=9, match="within")
browser = Client(SERVER_NAME="127.0.0.1")
browser.force_login(user)
pages = f"/admin/projects/project/{{project.pk}}/"

def get(page):
    reply = browser.get(pages + page)
    assert reply.status_code == 200
    for _ in getattr(reply, "streaming_content", ()):
        pass

{before}
start = time.process_time()
{timed}
seconds = time.process_time() - start
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(json.dumps([seconds, int(peak.split()[1]) // 1000, Project.objects.get().question_count]))
"""
UPLOAD = 'job = imports.upload(project, user, [Source.from_path("people.csv")])'
#: What is done first, and what is timed. A page is timed once the process has served it before.
STAGES = {
    "Importing the file": (UPLOAD, 'running.run(imports.start(job, user, "records").pk)'),
    "Proposing pairs, and making them questions": ("", "pairing.run(project.pk)"),
    "Fitting": ("", "refitting.refit(project.pk)"),
    "A page of clusters": ('get("clusters/")', 'get("clusters/?page=2")'),
    "A search of the clusters": ('get("clusters/")', 'get("clusters/?q=bana+1")'),
    "Downloading `clusters.csv`": ('get("")', 'get("downloads/clusters.csv")'),
    "A join, and the page after it": (
        'get("clusters/")',
        'browser.post(pages + "clusters/join/", {"record": [0, 1]})\n'
        'assert project.mends.count() == 1\nget("clusters/")',
    ),
}


def write_people(path: Path, count: int) -> None:
    world = matching_tables.World(0)
    rows = matching_tables.one_table(world, matching_tables.person, count, again=0.3).left
    with path.open("w", encoding="utf-8", newline="") as file:
        names = dict.fromkeys(name for row in rows.values() for name in row)
        writer = csv.DictWriter(file, ["id", *names])
        writer.writeheader()
        writer.writerows({"id": name} | row for name, row in rows.items())


def measure(count: int) -> dict[str, str]:
    figures = {}
    with Site() as site:
        write_people(site.folder / "people.csv", count)
        site.run("migrate")
        for stage, (before, timed) in STAGES.items():
            done = site.run("shell", "-c", PROGRAM.format(before=before, timed=timed))
            seconds, megabytes, pairs = json.loads(done.stdout.splitlines()[-1])
            figures[stage] = f"{seconds:,.2f} s, {megabytes:,} MB"
            print(f"{count:,} records. {stage}: {figures[stage]}", file=sys.stderr)
        size = sum(path.stat().st_size for path in site.data.glob("db.sqlite3*")) // 10**6
    return figures | {"Pairs": f"{pairs:,}", "The database": f"{size:,} MB"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+")
    sizes = parser.parse_args().sizes
    columns = [measure(size) for size in sizes]
    rows = [[name, *(each[name] for each in columns)] for name in columns[0]]
    print(table(["Records", *(f"{size:,}" for size in sizes)], rows))


if __name__ == "__main__":
    main()
