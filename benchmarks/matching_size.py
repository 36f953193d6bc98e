"""The time and memory that pairing takes, on simulated people. See docs/results/matching.md.

python -m benchmarks.matching_size 100000 1000000
"""

import argparse
import multiprocessing
import resource
import sys
import time

import numpy as np

from assignment import Answers, Task, Tree, fit
from assignment.matching import MatchTask, Records, propose
from benchmarks.matching_tables import World, one_table, person
from benchmarks.tables import table


def measured(size: int) -> list[object]:
    """Return one row of the table. The peak memory includes the records themselves."""
    rows, _, truth = one_table(World(0), person, size, again=0.4)
    rows, truth = list(rows.values()), np.array(list(truth.values()))
    start = time.process_time()
    pairs = propose(Records(rows))
    paired, peak = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Paired {size:,} in {paired - start:.0f} s, with {peak:,} KiB.", file=sys.stderr)
    del rows

    is_same, sizes = truth[pairs.one] == truth[pairs.other], np.bincount(truth)
    asked = np.arange(300)
    answers = Answers(asked, asked % 5, ~is_same[asked], n_questions=len(pairs), n_workers=5)
    fit(MatchTask(Task(Tree.flat(2), "fscore", 0), pairs=pairs), answers)
    return [
        f"{size:,}",
        f"{len(pairs):,}",
        is_same.sum() / (sizes @ (sizes - 1) / 2),
        f"{paired - start:.0f} s",
        f"{peak * 1024 / 1e9:.2f} GB",
        f"{time.process_time() - paired:.1f} s",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", type=int, nargs="+", help="numbers of records")
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:  # Each size has a peak of its own.
        rows = list(pool.imap(measured, parser.parse_args().sizes))
    header = ["Records", "Pairs", "Matches proposed", "CPU to pair", "Peak memory", "CPU to fit"]
    print(table(header, rows))


if __name__ == "__main__":
    main()
