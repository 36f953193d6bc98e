"""The time and memory of `auto` on large taxonomies and large projects, with simulated answers."""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from assignment import POLICIES, Board, fit
from assignment.quality.estimate import estimate
from benchmarks.tables import table
from benchmarks.taxonomy_crowds import Crowd, grow

# The tree's branching, and the questions, which get three answers each from 2,000 workers.
SIZES = (((20, 10, 10, 9), 100_000), ((1, 4, 6, 5), 1_000_000))
HIT_SIZE = 10
VISITS = 200


def measure(branching: tuple[int, ...], n_questions: int) -> list[str]:
    data = Crowd(2000).answer(grow(branching), n_questions, 3)
    answers, start = data.answers, time.process_time()
    fitted = fit(data.task, answers)
    estimate(fitted, answers)
    POLICIES["auto"].declined(fitted, answers)
    board = Board.prepare(
        fitted, answers, "auto", open=answers.known < 0, count=answers.count, r_min=1
    )
    refit = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    sizes = (f"{size:,}" for size in (data.task.tree.size, n_questions, len(answers)))
    return [*sizes, f"{refit:.0f}", f"{peak:,.0f}", *(f"{ms:.1f}" for ms in visit(board))]


def visit(board: Board) -> list[float]:
    """The median milliseconds to choose a HIT, and to fold its answers in."""
    rng, held, times = np.random.default_rng(0), np.zeros_like(board.count), []
    for worker in range(VISITS):
        start = time.process_time()
        allowed = ~board.answered_by(worker)
        hit = board.choose(
            worker, HIT_SIZE, allowed=allowed, held=held, r_min=1, spare=HIT_SIZE, rng=rng
        )
        chosen = time.process_time()
        label = rng.choice(board.task.tree.leaves, HIT_SIZE)
        board.add(hit, [worker] * HIT_SIZE, label, np.ones(HIT_SIZE))
        times.append([chosen - start, time.process_time() - chosen])
    return list(1000 * np.median(times, axis=0))


def run(folder: Path | None = None) -> dict[str, str]:
    # A process of its own for each size, so that the peak is that size's.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        rows = [pool.submit(measure, *size).result() for size in SIZES]
    header = ["Labels", "Questions", "Answers", "Refit, s", "Peak of the process, MB"]
    return {"taxonomy-size": table([*header, "Choose a HIT, ms", "Fold it in, ms"], rows)}


if __name__ == "__main__":
    print(*run().values())
