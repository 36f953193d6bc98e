"""What learning adds to a large project's refit and to a HIT, in CPU time, on SQLite.

The project has ten labels and 384 numbers a vector. Simulated workers answered a tenth of it.
"""

import argparse
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor
from os import getpid

import django
import numpy as np

from benchmarks.encoding import scratch_database
from benchmarks.servers import peak_megabytes
from benchmarks.tables import table

LABELS, DIMENSIONS, WORKERS, HITS = 10, 384, 50, 40


def build(size: int) -> int:
    from crowdplatform.accounts.models import User
    from crowdplatform.exchange.importing import adding
    from crowdplatform.learning import own_vectors
    from crowdplatform.projects.lifecycle import setup, shorthand
    from taxonomy.building import NewLabel

    rng, owner = np.random.default_rng(0), User.objects.create(username="owner", is_staff=True)
    labels, ids = [NewLabel(str(n)) for n in range(LABELS)], list(map(str, range(size)))
    project = shorthand.create(owner, labels, name="Large", budget=size, learn=True)
    adding.add_questions(project, owner, ((name, {"text": name}) for name in ids))
    values = [{"label": label_id} for label_id in project.main_field.labels.ids]
    truth = rng.integers(LABELS, size=size)
    said = np.where(rng.random(size) < 0.8, truth, rng.integers(LABELS, size=size))
    rows = [(ids[n], str(rng.integers(WORKERS)), values[said[n]], None) for n in range(0, size, 10)]
    adding.add_answers(project, owner, rows)
    vectors = rng.random((size, DIMENSIONS), np.float32)
    vectors[np.arange(size), truth] += 1
    own_vectors.add(setup.start(project, owner), owner, ids, vectors)
    return project.pk


def measure(project_id: int, learn: bool) -> list[object]:
    """Run in a new process, so that the peak of memory is the refit's own."""
    from crowdplatform.projects.lifecycle import setup
    from crowdplatform.projects.models import Hit, Project, Worker
    from crowdplatform.projects.people import members
    from crowdplatform.results.refit import refitting, summary
    from crowdplatform.work import intake
    from crowdplatform.work.assigning import handout

    project = Project.objects.get(pk=project_id)
    project = setup.update(project, project.owner, learn=learn)
    start = time.process_time()
    refitting.refit(project_id)
    refit, peak = time.process_time() - start, peak_megabytes(getpid())
    assert summary.read(project).uses_content == learn

    worker, seconds = members.enrol(project, f"learn={learn}", Worker.Kind.SIMULATED), []
    for _ in range(HITS):
        start = time.process_time()
        hit = handout.next_hit(Worker.objects.get(pk=worker.pk))
        seconds.append(time.process_time() - start)
        assert isinstance(hit, Hit)
        intake.submit(
            hit,
            dict.fromkeys(hit.keys, intake.Response({"label": project.main_field.labels.ids[0]})),
        )
    return ["Yes" if learn else "No", f"{refit:.1f}", peak, f"{1000 * np.median(seconds):.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=1_000_000)
    size, spawn = parser.parse_args().questions, multiprocessing.get_context("spawn")
    with (
        scratch_database(),
        ProcessPoolExecutor(1, spawn, django.setup, max_tasks_per_child=1) as pool,
    ):
        project_id = build(size)
        rows = [pool.submit(measure, project_id, learn).result() for learn in (True, False)]
    print(table(["Learns", "Refit, s", "Peak, MB", "HIT, ms"], rows))


if __name__ == "__main__":
    main()
