"""What a guarantee costs and how often it holds, and the same for the intervals of labels' shares.

The requester is simulated, and gives each data set's true labels. The shares are compared with
`ppi-python` if PPI_PYTHON names an interpreter that has it.
"""

import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import stats

from assignment import fit
from assignment.arrays import Floats, Ints
from assignment.quality import guarantee, shares
from assignment.quality.guarantee import ALL, REST, TARGET, Findings, Promise
from assignment.quality.sweep import Sweep
from benchmarks.datasets import FLAT, load
from benchmarks.tables import print_tables, table

DRAWS = 500
AUDITED = 100
#: This reads the predictions, the truth and the samples, and prints the intervals of PPI++.
_PPI = """
import json, sys, numpy as np, ppi_py
def interval(said, true, sample):
    ends = ppi_py.ppi_mean_ci(true[sample], said[sample], np.delete(said, sample), alpha=0.05)
    return [float(end[0]) for end in ends]
said, true, samples = map(np.array, json.load(sys.stdin))
print(json.dumps([[interval(*pair, each) for pair in zip(said, true)] for each in samples]))
"""


class Case(NamedTuple):
    """A set's results from all of its answers, cut to the questions whose truth is known."""

    result: Ints
    confidence: Floats
    truth: Ints


class Trial(NamedTuple):
    #: The shares of the results that were labelled, and that were first expected to be.
    labelled: float
    expected: float
    is_kept: bool


def case(folder: Path, name: str) -> Case:
    data = load(folder, name).with_task(metric="accuracy", target=None)
    beliefs, known = fit(data.task, data.answers).beliefs, data.truth >= 0
    return Case(beliefs.result[known], beliefs.confidence[known], data.truth[known])


def sweeps_for(
    promise: Promise, result: Ints, confidence: Floats, rng: np.random.Generator
) -> dict[str, Sweep]:
    """Precision and recall are of label 1, out of two."""
    every, has_target = np.ones(len(result), bool), promise.precision or promise.recall
    target = (result == 1, np.where(result == 1, confidence, 1 - confidence))
    return guarantee.draw(promise, every, ~every, confidence, rng, target if has_target else None)


def label_until_met(
    promise: Promise,
    result: Ints,
    confidence: Floats,
    truth: Ints,
    rng: np.random.Generator,
    designs: dict[str, Sweep] | None = None,
) -> Trial:
    """Label what falls due until the promise is met. `designs` saves designing each time."""
    designs = designs or sweeps_for(promise, result, confidence, rng)
    sweeps = {name: replace(s, ticket=rng.random(len(s.ticket))) for name, s in designs.items()}
    is_wrong, expected = result != truth, None
    nothing, done = np.zeros((2, len(result)), bool)
    while True:
        now = np.where(done, truth, result)
        counts = {ALL: ~nothing, TARGET: now == 1, REST: now != 1}
        seen = done, nothing, nothing, done & ~is_wrong, done & is_wrong, nothing
        findings = {name: Findings(counts[name], *seen) for name in sweeps}
        standing = guarantee.standing(promise, sweeps, findings, looks_ahead=expected is None)
        expected = standing.to_label if expected is None else expected
        if standing.is_met:
            break
        done[standing.queue] = True
    found = ((now == 1) & (truth == 1)).sum()
    figures = (now == truth).mean(), found / max((now == 1).sum(), 1), found / (truth == 1).sum()
    is_kept = all(each >= (least or 0) - 1e-9 for each, least in zip(figures, promise, strict=True))
    return Trial(done.mean(), expected / len(done), is_kept)


def guarantee_cells(promise: Promise, one: Case) -> list[object]:
    rng = np.random.default_rng(0)
    designs = sweeps_for(promise, one.result, one.confidence, rng)
    trials = [label_until_met(promise, *one, rng, designs) for _ in range(DRAWS)]
    labelled, expected, is_kept = np.array(trials).T
    low, high = np.quantile(labelled, [0.1, 0.9])
    return [labelled.mean(), f"{low:.2f} to {high:.2f}", expected.mean(), f"{is_kept.mean():.1%}"]


def hindsight(one: Case, accuracy: float) -> float:
    """Return the share to label, least sure first, for one who knew where to stop."""
    left = (one.result != one.truth)[np.argsort(-one.confidence, kind="stable")].cumsum()
    return float((left > (1 - accuracy) * len(left) + 1e-9).mean())


def shares_cells(one: Case) -> list[object]:
    """Return the coverage and the mean width of our intervals, the sample's own, and PPI's."""
    rng, n = np.random.default_rng(0), len(one.truth)
    labels, strata = np.unique(one.truth)[:, None], np.zeros(n, int)
    said, true = one.result == labels, one.truth == labels
    samples = np.array([rng.choice(n, AUDITED, replace=False) for _ in range(DRAWS)])

    def ours(sample: Ints) -> Floats:
        counts = [
            [shares.tally(says[rows], strata[rows], 1, weights) for rows, weights in parts]
            for says, has in zip(said, true, strict=True)
            for parts in [((np.arange(n), None), (sample, None), (sample, has[sample]))]
        ]
        found = shares.measure(*np.swapaxes(counts, 0, 1))
        return np.column_stack([found.low, found.high])

    tests = (stats.binomtest(count, AUDITED) for count in range(AUDITED + 1))
    wilson = np.array([test.proportion_ci(method="wilson") for test in tests])
    intervals = [np.array(list(map(ours, samples))), wilson[true[:, samples].sum(axis=2).T]]
    if python := os.environ.get("PPI_PYTHON"):
        given = json.dumps([(1.0 * said).tolist(), (1.0 * true).tolist(), samples.tolist()])
        ran = subprocess.run(
            [python, "-c", _PPI], input=given, capture_output=True, text=True, check=True
        )
        intervals.append(np.array(json.loads(ran.stdout)))

    def cell(low: Floats, high: Floats) -> str:
        holds = (low <= true.mean(axis=1)) & (true.mean(axis=1) <= high)
        return f"{holds.mean():.1%}, {(high - low).mean():.3f}"

    cells = [cell(each[..., 0], each[..., 1]) for each in intervals]
    return [*cells, "Not run"][:3]


def run(folder: Path) -> dict[str, str]:
    cases = {f"`{name}`": case(folder, name) for name in FLAT}
    columns = ["Share labelled", "In 80% of draws", "First estimate", "It held in"]
    targeted = {
        "Precision": Promise(precision=0.9),
        "Recall": Promise(recall=0.9),
        "Both": Promise(None, 0.9, 0.9),
    }
    return {
        "guarantee-accuracy": table(
            ["Set", "Results", "Right before", *columns, "In hindsight"],
            (
                [
                    *(name, len(one.truth), (one.result == one.truth).mean()),
                    *(*guarantee_cells(Promise(0.95), one), hindsight(one, 0.95)),
                ]
                for name, one in cases.items()
            ),
        ),
        "guarantee-target": table(
            ["Set", "At least 90%", *columns],
            (
                [name, title, *guarantee_cells(promise, cases[name])]
                for name in ("`rte`", "`product`")
                for title, promise in targeted.items()
            ),
        ),
        "audit-shares": table(
            ["Set", "Ours", "The sample alone (Wilson)", "`ppi-python`"],
            (
                [name, *shares_cells(one)]
                for name, one in cases.items()
                if len(one.truth) >= 2 * AUDITED
            ),
        ),
    }


if __name__ == "__main__":
    print_tables(run, __doc__)
