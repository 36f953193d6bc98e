"""What content saves of a model worker's calls, on `news` with a simulated model."""

from pathlib import Path

import numpy as np

from assignment import Answers, Fit, Task, constants, fit
from assignment.arrays import Floats, Ints
from assignment.policies import asking_models
from assignment.quality import measuring
from benchmarks.content import Case, vectors_of
from benchmarks.datasets import load
from benchmarks.tables import print_tables, table, with_error

ACCURACY, DRAWS = 0.9, range(10)


def fit_to_model(task: Task, vectors: Floats, labels: Ints, asked: Ints) -> Fit:
    """Return the fit to the model's labels for these questions, with no answer by a person."""
    rows = asked, np.zeros_like(asked), labels[asked]
    answers = Answers(*rows, n_questions=len(labels), n_workers=1, machine=[True])
    return fit(task, answers, vectors=vectors)


def ask_where_unsure(task: Task, vectors: Floats, labels: Ints) -> list[tuple[int, Fit]]:
    """Ask the model in rounds, as the site does. Return the calls so far and the fit after each."""
    rounds, asked = [], measuring.random_order(len(labels))[: constants.FIRST_MODEL_ROUND]
    while True:
        fitted = fit_to_model(task, vectors, labels, asked)
        rounds.append((len(asked), fitted))
        wanted, size = ~np.isin(np.arange(len(labels)), asked), asking_models.allowance(len(asked))
        more = asking_models.ranked([fitted], wanted, asking_models.unsure(fitted), size)
        if not len(more):
            return rounds
        asked = np.append(asked, more)


def savings(folder: Path) -> list[object]:
    news, rows = load(folder, "news"), []
    vectors, size = vectors_of(folder, Case("news", "builtin", ())), news.task.tree.size
    # Where the set has no truth, the simulated model goes by what its people's answers come to.
    truth = np.where(news.truth >= 0, news.truth, fit(news.task, news.answers).beliefs.result)
    for rng in map(np.random.default_rng, DRAWS):
        other = (truth + rng.integers(1, size, len(truth))) % size
        labels = np.where(rng.random(len(truth)) < ACCURACY, truth, other)
        everything = fit_to_model(news.task, vectors, labels, np.arange(len(truth)))
        rounds = ask_where_unsure(news.task, vectors, labels)
        within_a_third = [fitted for calls, fitted in rounds if calls <= len(truth) / 3][-1]
        calls, last = rounds[-1]
        scores = [news.score(each.beliefs.result) for each in (everything, within_a_third, last)]
        rows.append([*scores, calls / len(truth)])
    return list(map(with_error, np.transpose(rows)))


def run(folder: Path) -> dict[str, str]:
    header = [
        "Asked everything",
        "Stopped within a third",
        "Left to finish",
        "Calls",
    ]
    return {"model-rounds": table(header, [savings(folder)])}


if __name__ == "__main__":
    print_tables(run, __doc__)
