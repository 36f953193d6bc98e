"""Searching made-up texts of 100 characters, and a bulk edit of what a search finds.

python -m benchmarks.searching [--questions 1000000] [--postgres]
"""

import argparse
import json
import time
from collections.abc import Callable
from contextlib import ExitStack

import numpy as np
from django.db import connections

from benchmarks.encoding import scratch_database
from benchmarks.servers import Postgres
from benchmarks.tables import table

QUERIES = {
    "A word in 1 of 100,000": "Zanzibar",
    "A word in 1 of 50": "refund",
    "Two Chinese characters, in 1 of 50": "退款",
    "A letter in nearly all": "e",
}


def build(size: int) -> int:
    from crowdplatform import sql
    from crowdplatform.accounts.models import User
    from crowdplatform.projects.lifecycle import shorthand
    from crowdplatform.projects.locking import locked
    from crowdplatform.projects.models import Question
    from crowdplatform.projects.questions import batches
    from taxonomy.building import NewLabel

    rng, owner = np.random.default_rng(0), User.objects.create_user("owner", is_staff=True)
    words = ["".join(rng.choice(list("etaoinshrdlucmfw"), 6)) for _ in range(5000)]
    texts = [" ".join(rng.choice(words, 14)) for _ in range(997)]

    def text(number: int) -> str:
        rare = " Zanzibar" * (number % 100_000 == 7)
        return texts[number % 997] + rare + {0: " Refund", 25: " 申请退款"}.get(number % 50, "")

    labels = [NewLabel("yes"), NewLabel("no")]
    made = shorthand.create(owner, labels, name="Search", budget=size, learn=False)
    with locked(made.pk) as project:
        rows = [(n, f"q{n}", json.dumps({"text": text(n)})) for n in range(size)]
        sql.insert_copies(Question(project=project), ("number", "name", "data"), rows)
        batches.publish(project, owner, question_count=size, columns=[{"name": "text"}], message="")
    return made.pk


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Return the seconds that it takes, and how many of those are this process's CPU."""
    began = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - began[0], time.process_time() - began[1]


def measure(project_id: int) -> list[list[object]]:
    from crowdplatform.projects.models import Project, Question
    from crowdplatform.results import bulk_edits
    from crowdplatform.search import finding, pages

    project = Project.objects.get(pk=project_id)

    def search(query: str) -> None:
        finding._found.cache_clear()
        finding.matching(project, query)

    in_rows = Question.objects.filter(project=project, data__text__icontains="refund")
    rows = {
        "The database's own search of one column": timed(in_rows.count),
        "Writing the pages of text, once": timed(lambda: pages.write_missing(project_id)),
    }
    for title, query in QUERIES.items():
        rows[title] = min(timed(lambda query=query: search(query)) for _ in range(3))
    rows["The same search again"] = timed(lambda: finding.matching(project, query))

    numbers, field = np.flatnonzero(finding.matching(project, "refund")), project.main_field
    value = field.type.clean("no")
    edit = bulk_edits.start(project, project.owner, "relabel", numbers, field, value=value)
    rows[f"Relabelling {len(numbers):,}"] = whole = timed(lambda: bulk_edits.run(edit.pk))
    rows["One step of that, on average"] = tuple(np.divide(whole, edit.parts.count()))
    bulk_edits.undo(edit, project.owner)
    rows["Undoing it"] = timed(lambda: bulk_edits.run(edit.pk))
    return [[title, *(round(1000 * each) for each in times)] for title, times in rows.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=1_000_000)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    with ExitStack() as stack:
        url = stack.enter_context(Postgres(is_durable=False)).url if options.postgres else ""
        stack.enter_context(scratch_database(url))
        print(table(["Work", "ms", "Of which our CPU"], measure(build(options.questions))))
        connections.close_all()


if __name__ == "__main__":
    main()
