"""Regenerate the tables in docs/benchmarks.md, each between its pair of comments."""

import argparse
import re
from pathlib import Path

from benchmarks import btsk, crowd_kit, growth, methods, qasca
from benchmarks.tables import Benchmark

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"
# Crowd-Kit comes first, so that a missing install shows at once.
BENCHMARKS: dict[str, Benchmark] = {
    "crowd_kit": crowd_kit.run,
    "btsk": btsk.run,
    "methods": methods.run,
    "growth": growth.run,
    "qasca": qasca.run,
}


def with_table(page: str, name: str, table: str) -> str:
    place = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    page, found = place.subn(lambda match: f"{match[1]}{table}\n{match[2]}", page)
    if found != 1:
        raise ValueError(f"The page has {found} places for the table {name}.")
    return page


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    arguments = parser.parse_args()
    for benchmark in arguments.only:
        for name, table in BENCHMARKS[benchmark](arguments.data).items():
            PAGE.write_text(with_table(PAGE.read_text("utf-8"), name, table), "utf-8")
            print(f"Wrote {name}.")


if __name__ == "__main__":
    main()
