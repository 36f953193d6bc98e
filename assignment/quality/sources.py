"""How each source of evidence does alone on the audited questions, beside the results."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from assignment.answers import Answers
from assignment.arrays import TOLERANCE, Bools, Floats, Ints
from assignment.field_task import FieldTask
from assignment.fitting import Fit
from assignment.tables import Table

PEOPLE, MODEL, CONTENT = "people", "model", "content"
#: With fewer audited questions than this, no source is said to add nothing.
FEWEST = 30


@dataclass(frozen=True)
class Source:
    kind: str
    #: A model's number among the workers.
    worker: int | None
    #: The audited questions that it has a value for, and the shares of those that it has right and
    #: that the results have right.
    size: int
    alone: float
    results: float
    #: If it adds nothing: the place of the best source there, which alone matches the results.
    matched_by: int | None


def score(
    fit: Fit, answers: Answers, results: Table, truth: Table, weights: Floats
) -> list[Source]:
    """Return the people, each model, and content, as far as each has a value for any question.

    All is of the m audited questions alone. `answers` carry their prior and no known value, and
    `weights` (m,) are how many results each question stands for.
    """
    field, together = fit.field, is_right(fit.field, results, truth)
    names, speaks, right = [], [], []
    for kind, worker, rows, values in _opinions(fit, answers):
        if len(rows):
            names.append((kind, worker))
            speaks.append(np.isin(np.arange(len(truth)), rows))
            right.append(np.zeros(len(truth), bool))
            right[-1][rows] = is_right(field, values, truth[rows])

    sources = []
    for place, (name, own) in enumerate(zip(names, speaks, strict=True)):
        shares = np.average(np.array([*right, together])[:, own], 1, weights[own])
        best = int(shares[:-1].round(9).argmax())
        is_matched = best != place and shares[best] >= shares[-1] - TOLERANCE
        matched_by = best if is_matched and own.sum() >= FEWEST else None
        alone, joined = float(shares[place]), float(shares[-1])
        sources.append(Source(*name, int(own.sum()), alone, joined, matched_by))
    return sources


def is_right(field: FieldTask, results: Table, truth: Table) -> Bools:
    """Return (n,) whether each result is right, in the sense that its confidence has."""
    said = field.audited_results(results, np.ones(len(results), bool))
    return field.audited_task.scoring.is_right(said, field.audited_truth(results, truth))


def _opinions(fit: Fit, answers: Answers) -> Iterator[tuple[str, int | None, Ints, Table]]:
    """Yield each source's kind and worker, the questions that it speaks of, and its values."""
    rows = np.flatnonzero(answers.count)
    people = answers.by_people.replace(prior=None).select(rows)
    yield PEOPLE, None, rows, fit.without_content().infer(people).result
    for worker in np.flatnonzero(answers.machine).tolist():
        own = answers.take(answers.worker == worker)
        yield MODEL, worker, own.question, own.given
    if answers.prior is not None and fit.content is not None and fit.content.is_used:
        rows = np.flatnonzero(answers.prior.probability.any(axis=1))
        unanswered = answers.take(np.zeros(len(answers), bool)).select(rows)
        yield CONTENT, None, rows, fit.model.infer(unanswered).result
