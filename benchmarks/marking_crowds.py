"""Simulated workers who mark spans or boxes. They are not drawn from the model that merges them.

Each object has a cell of its own, in a row or in a square, and is about 40% as wide as the cell.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from assignment import Answers
from assignment.arrays import Floats, Ints, places_in_groups
from assignment.kinds.regions.marks import Marks
from assignment.kinds.regions.task import RegionsTask
from assignment.tables import Table

LABELS = 3
SPANS, BOXES = RegionsTask(LABELS, 1, 1.0), RegionsTask(LABELS, 2, 0.5)
CELL = 100


class Marker(NamedTuple):
    finds: float = 0.85  # the share of the objects of average difficulty
    invents: float = 0.1  # false marks for each object
    names: float = 0.93  # how often they know the label, and do not guess it
    strays: float = 0.1  # how often their edges are well off


def simulate(
    task: RegionsTask,
    markers: Sequence[Marker],
    n_questions: int,
    each: int,
    *,
    size: float = 3,
    spread: float = 1,
    effort: float = 0,
    seed: int = 0,
) -> tuple[Answers, Table]:
    """Return `each` answers a question, and the truth.

    A question has `size` objects on average. Their difficulty has this `spread`, in log odds,
    and a worker's `effort` varies by so much from one answer to the next.
    """
    rng, n_answers = np.random.default_rng(seed), n_questions * each
    count = rng.poisson(size, n_questions)
    worker = rng.random((n_questions, len(markers))).argsort()[:, :each].ravel()
    finds, invents, names, strays = np.array(markers)[worker].T

    def placed(row: Ints, cell: Ints) -> Marks:
        side = int((12 * size + 12) ** 0.5)
        corner = np.column_stack(np.divmod(cell, side) if task.axes == 2 else [cell])
        low = corner * CELL + rng.integers(20, 35, corner.shape)
        edges = np.hstack([low, low + rng.integers(30, 50, corner.shape)]).astype(float)
        return Marks(row, edges, rng.integers(0, LABELS, len(row)), 0.0 * row, 0 * row)

    question = np.arange(n_questions).repeat(count)
    truth = placed(question, places_in_groups(question))
    of = np.arange(len(question)).repeat(each)
    answer = question[of] * each + np.tile(np.arange(each), len(question))
    keenness = logit(finds) + rng.normal(0, effort, n_answers)
    chance: Floats = expit(keenness[answer] - rng.normal(0, spread, len(question))[of])
    seen = truth.take(of)._replace(row=answer).take(rng.random(len(of)) < chance)

    n, shape = len(seen.row), seen.edges.shape
    moved = (rng.random((n, 1)) < strays[seen.row, None]) * rng.integers(-12, 13, shape)
    moved = moved + (task.axes == 2) * rng.normal(0, 1.5, shape).round(1)
    label = np.where(rng.random(n) < names[seen.row], seen.label, rng.integers(0, LABELS, n))
    seen = seen._replace(edges=seen.edges + moved, label=label)
    row = np.arange(n_answers).repeat(rng.poisson(invents * size))
    false = placed(row, count[row // each] + rng.integers(0, int(10 * size + 10), len(row)))

    marks = Marks(*(np.concatenate(both) for both in zip(seen, false, strict=True)))
    given = marks.take(np.lexsort((marks.edges[:, 0], marks.row))).table(n_answers)
    rows = np.arange(n_answers)
    coded = Answers(rows // each, worker, rows, n_questions=n_questions, n_workers=len(markers))
    return task.answers(coded, given), truth.table(n_questions)
