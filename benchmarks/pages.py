"""Every page and list route, in a large project beside one of 10,000 questions. Linux only.

The routes come from the URL tables. The sites are kept in the folder, since the large one takes
minutes to fill. Downloads are left to `benchmarks.files`.
"""

import argparse
import json
import re
from pathlib import Path

from benchmarks.servers import ROOT, Site
from benchmarks.tables import table

SMALL = 10_000
_SHORTER = {
    r"/admin/projects/project/<int:project_id>/": "page ",
    r"/api/v1/projects/<int:project_id>/": "API ",
    r"<\w+:(\w+?)(_id)?>": r"<\1>",
}


def figures(folder: Path, count: int, only: str) -> dict[str, list[float] | None]:
    with Site(CROWDPLATFORM_DATA=folder.resolve() / str(count), PYTHONPATH=ROOT) as site:
        site.run("migrate")
        for call in (f"fill({count})", f"walk({only!r})"):
            script = f"from benchmarks.pages_in_site import fill, walk; {call}"
            printed = site.run("shell", "--no-imports", "-c", script).stdout
    return json.loads(printed)


def compared(folder: Path, count: int, only: str) -> str:
    small, large = (figures(folder, each, only) for each in (SMALL, count))
    rows, left_out = [], []
    for route, found in large.items():
        if not (found and found[0] < 400):
            left_out.append(f"{_name(route)} ({found[0] if found else 'nothing to show'})")
            continue
        (_, first, later, size), (_, first_small, later_small, size_small) = found, small[route]
        times = [f"{1000 * each:,.0f}" for each in (first_small, first, later_small, later)]
        ratios = first / first_small, later / later_small
        cells = [*times, *(f"{ratio:.1f}" for ratio in ratios), size - size_small]
        rows.append((max(ratios), [_name(route), *cells]))
    header = ["Route", f"First, {SMALL:,}", f"First, {count:,}", "Later", "Later"]
    header += ["Ratio, first", "Ratio, later", "MB more"]
    listed = table(header, [row for _, row in sorted(rows, reverse=True)])
    return f"{len(rows)} addresses, in ms of CPU\n\n{listed}\n\nLeft out: {', '.join(left_out)}"


def _name(route: str) -> str:
    for long, short in _SHORTER.items():
        route = re.sub(long, short, route)
    return f"`{route}`"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to keep the two sites")
    parser.add_argument("--questions", type=int, default=1_000_000)
    parser.add_argument("--only", default="", help="a regular expression for the routes to time")
    options = parser.parse_args()
    print(compared(options.folder, options.questions, options.only))


if __name__ == "__main__":
    main()
