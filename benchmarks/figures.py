"""Regenerate the tables of quality in docs/, each between its pair of comments."""

import argparse
import re
from pathlib import Path

from benchmarks import (
    audits,
    auto_constants,
    btsk,
    classifier,
    confidence,
    content,
    fields,
    flat,
    guarantee,
    model_rounds,
    predictions,
    qasca,
    quality,
    taxonomy,
)

DOCS = Path(__file__).parents[1] / "docs"
MODULES = (
    flat,
    auto_constants,
    quality,
    content,
    audits,
    guarantee,
    fields,
    taxonomy,
    btsk,
    qasca,
    confidence,
    predictions,
    model_rounds,
    classifier,
)
BENCHMARKS = {module.__name__.split(".")[1]: module.run for module in MODULES}


def write_table(docs: Path, name: str, table: str) -> None:
    pages = [page for page in docs.rglob("*.md") if f"<!-- {name} -->" in page.read_text("utf-8")]
    if len(pages) != 1:
        raise ValueError(f"{len(pages)} pages have a place for the table {name}.")
    [page] = pages
    place = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    text = place.sub(lambda match: f"{match[1]}{table}\n{match[2]}", page.read_text("utf-8"))
    page.write_text(text, "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    arguments = parser.parse_args()
    for benchmark in arguments.only:
        for name, table in BENCHMARKS[benchmark](arguments.data).items():
            write_table(DOCS, name, table)
            print(f"Wrote {name}.")


if __name__ == "__main__":
    main()
