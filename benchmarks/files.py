"""Reading and writing large files, by CPU time. The answers are generated. Linux only.

python -m benchmarks.files aggregate PYTHON   beside pandas with Crowd-Kit, which PYTHON has
python -m benchmarks.files site               imports and a download, beside the last release
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.releases import RELEASES, check_out
from benchmarks.servers import ROOT, Site
from benchmarks.tables import table

CROWD_KIT = """
import sys, pandas
from crowdkit.aggregation import DawidSkene
answers = pandas.read_csv(sys.argv[1]).rename(columns={"question": "task"})
DawidSkene().fit_predict(answers).to_csv(sys.stdout)
"""


def write_answers(path: Path, questions: int) -> None:
    """Five of 1,000 workers answer each question, and three answers in four are not guesses."""
    rng, names = np.random.default_rng(0), np.array(["cat", "dog", "bird", "fish"])
    question = np.arange(questions).repeat(5)
    worker = (rng.integers(1000, size=questions)[:, None] + 37 * np.arange(5)).ravel() % 1000
    truth, guess = rng.integers(4, size=questions)[question], rng.integers(4, size=len(question))
    label = names[np.where(rng.random(len(question)) < 0.75, truth, guess)]
    rows = zip(question.tolist(), worker.tolist(), label.tolist(), strict=True)
    path.write_text("question,worker,label\n" + "".join(f"q{q},w{w},{x}\n" for q, w, x in rows))


def cost(*command: object) -> tuple[float, float]:
    """Return a process's CPU seconds and peak megabytes."""
    timed = ["/usr/bin/time", "--format", "%U %S %M", *map(str, command)]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(timed, env=one_thread, capture_output=True, text=True, check=True)
    user, system, kilobytes = map(float, done.stderr.splitlines()[-1].split())
    return user + system, kilobytes / 1000


def aggregate(folder: Path, python: Path, repeats: int) -> str:
    write_answers(path := folder / "answers.csv", 200_000)
    commands = {
        "pandas with Crowd-Kit": (python, "-c", CROWD_KIT, path),
        "`aggregate`": (sys.executable, ROOT / "manage.py", "aggregate", path),
    }
    runs = np.array([[cost(*command) for command in commands.values()] for _ in range(repeats)])
    figures = np.hstack([np.median(runs, axis=0), np.median(runs / runs[:, :1], axis=0)])
    rows = [
        [name, f"{seconds:.1f}", f"{size:.0f}", f"{time:.2f}", f"{memory:.2f}"]
        for name, (seconds, size, time, memory) in zip(commands, figures, strict=True)
    ]
    return table(["A million answers", "CPU seconds", "MB", "Time, ratio", "Memory, ratio"], rows)


def site(folder: Path, repeats: int) -> str:
    release, commit = list(RELEASES.items())[-1]
    script = (ROOT / "benchmarks" / "files_in_site.py").read_text()
    runs = []
    for root in (check_out(commit, folder / release), ROOT) * repeats:
        with Site([sys.executable, root / "manage.py"]) as each:
            each.run("migrate")
            runs.append(json.loads(each.run("shell", "--no-imports", "-c", script).stdout))
    rows = []
    for work in runs[0]:
        before, now = (median(run[work] for run in runs[first::2]) for first in (0, 1))
        rows.append([work, f"{before:.1f}", f"{now:.1f}", f"{now / before:.2f}"])
    return table(["CPU seconds", f"Release {release}", "Now", "Ratio"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=["aggregate", "site"])
    parser.add_argument("python", type=Path, nargs="?")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    if options.what == "aggregate" and not options.python:
        parser.error("aggregate needs a Python that has Crowd-Kit.")
    with tempfile.TemporaryDirectory() as folder:
        if options.what == "aggregate":
            print(aggregate(Path(folder), options.python, options.repeats))
        else:
            print(site(Path(folder), options.repeats))


if __name__ == "__main__":
    main()
