"""Simulated workers who label through the client, each in a thread."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from benchmarks.servers import ROOT, wait_for


@contextmanager
def labelling(project, answer, size=4, seconds_a_hit=0.2):
    """Yields the receipts of their HITs so far. A worker's failure is raised at the end."""
    receipts, is_over = [], threading.Event()

    def work(worker):
        while not is_over.wait(seconds_a_hit):
            if hit := worker.take_hit():
                receipts.append(worker.submit(hit, answer))

    workers = [project.enrol(f"worker-{project.id}-{n}", simulated=True) for n in range(size)]
    with ThreadPoolExecutor(size) as pool:
        working = [pool.submit(work, worker) for worker in workers]
        try:
            yield receipts
        finally:
            is_over.set()
    for each in working:
        each.result()


def run_with_workers(arguments, client, variables, folder, **crowd):
    """Run Python to its end, and return its output. Workers answer once it has printed a link."""
    variables = os.environ | variables | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": "1"}
    output = folder / "output"
    with output.open("w") as file:
        script = subprocess.Popen(
            [sys.executable, *arguments], cwd=folder, env=variables, stdout=file, stderr=file
        )
    try:
        wait_for(lambda: "/join/" in output.read_text() or script.poll(), "a link", 600)
        assert not script.poll(), output.read_text()
        with labelling(list(client.projects())[-1], size=3, **crowd):
            assert script.wait(300) == 0, output.read_text()
    finally:
        script.kill()
        script.wait()
    return output.read_text()
