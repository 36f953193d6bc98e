"""Large refits and a large replay of simulated answers, beside the last release. Linux only.

python -m benchmarks.refits warm     a refit after a tenth more answers, and one from nothing
python -m benchmarks.refits tags     a refit of 20 fields of 50 tags
python -m benchmarks.refits replay   the command, buying two answers a question out of five
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.files import cost, write_answers
from benchmarks.releases import RELEASES, check_out
from benchmarks.servers import ROOT, Site
from benchmarks.tables import table

# For each piece of work, its CPU seconds and its process's peak megabytes.
Costs = dict[str, tuple[float, float]]
QUESTIONS = {"warm": 200_000, "tags": 10_000, "replay": 100_000}


def warm(root: Path, folder: Path, count: int) -> Costs:
    with Site([sys.executable, root / "manage.py"]) as site:
        site.run("migrate")
        _in_site(site, f"fill_one_label({count}); timed_refit(); add_a_tenth({count})")
        return {
            "A refit after a tenth more answers": _in_site(site, "timed_refit()"),
            "The same from nothing": _in_site(site, "timed_refit(from_nothing=True)"),
        }


def tags(root: Path, folder: Path, count: int) -> Costs:
    with Site([sys.executable, root / "manage.py"]) as site:
        site.run("migrate")
        _in_site(site, f"fill_tags({count}); print([])")
        return {"A refit of 20 fields of 50 tags": _in_site(site, "timed_refit()")}


def replay(root: Path, folder: Path, count: int) -> Costs:
    write_answers(path := folder / "answers.csv", count)
    arguments = "replay", path, "--answers-per-question", 2
    return {"`replay`": cost(sys.executable, root / "manage.py", *arguments)}


def _in_site(site: Site, calls: str) -> tuple[float, float]:
    script = (ROOT / "benchmarks" / "refits_in_site.py").read_text() + calls
    return json.loads(site.run("shell", "--no-imports", "-c", script).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("what", choices=QUESTIONS)
    parser.add_argument("--questions", type=int)
    options, (release, commit) = parser.parse_args(), list(RELEASES.items())[-1]
    work, count = globals()[options.what], options.questions or QUESTIONS[options.what]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        then, now = (
            work(root, folder, count) for root in (check_out(commit, folder / "old"), ROOT)
        )
    rows = [
        [each, *(f"{s:.1f} s, {mb:,.0f} MB" for s, mb in both), *np.divide(*both[::-1])]
        for each, both in ((each, (then[each], now[each])) for each in now)
    ]
    print(table([f"{count:,} questions", release, "Now", "Time, ratio", "Memory, ratio"], rows))


if __name__ == "__main__":
    main()
