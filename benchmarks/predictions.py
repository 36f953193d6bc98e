"""Whether people's answers improve on a model's predictions, and never spoil them."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from assignment import Answers, Plan, fit, replay
from benchmarks.datasets import Dataset, question_ids, read_rows
from benchmarks.replays import dataset
from benchmarks.tables import print_tables, table, with_error

SEEDS, BUDGETS, BEST = range(10), (0.02, 0.05, 0.1, 0.25, 0.5, 1), "gpt-4o"
ITEMS, ACCURACY, DRAWS = 400, 0.92, range(40)


def with_models(folder: Path, name: str, only: str | None) -> Dataset:
    """Return the set with its recorded models' labels, or with one model's."""
    data, rows = dataset(folder, name), read_rows(folder / name / "models.csv")
    answers, names = data.answers, data.task.tree.names
    number = {item: at for at, item in enumerate(question_ids(folder, name))}
    rows = [row for row in rows if row["item"] in number and only in (None, row["model"])]
    models, model = np.unique([row["model"] for row in rows], return_inverse=True)
    machine = np.append(answers.machine, np.ones(len(models), bool))
    predictions = Answers(
        [number[row["item"]] for row in rows],
        answers.n_workers + model,
        [names.index(row["label"]) for row in rows],
        n_questions=answers.n_questions,
        n_workers=len(machine),
        machine=machine,
    )
    return replace(data, answers=answers.followed_by(predictions))


def recorded(folder: Path) -> Iterator[list[object]]:
    for name in "aspects", "support":
        for only in BEST, None:
            data = with_models(folder, name, only)
            row = [
                f"`{name}`",
                f"`{only}`" if only else "All six",
                _score(data, data.answers.by_models),
            ]
            for budget in BUDGETS:
                runs = (replay(data.task, data.answers, Plan(budget, r_min=0), s) for s in SEEDS)
                scores = [data.score(run.fit.beliefs.result) for run in runs]
                row.append(f"{np.mean(scores):.3f} ({min(scores):.3f})")
            yield row


def against_people(folder: Path, gold: int) -> list[object]:
    """Return the accuracy, outside the gold, of a simulated model, `news`'s people, and both."""
    news, scores = dataset(folder, "news"), []
    for rng in map(np.random.default_rng, DRAWS):
        rows = rng.permutation(np.flatnonzero(news.truth >= 0))[:ITEMS]
        truth, size, is_gold = news.truth[rows], news.task.tree.size, np.arange(ITEMS) < gold
        answers = news.answers.select(rows).replace(known=np.where(is_gold, truth, -1))
        people = replace(news, answers=answers, truth=np.where(is_gold, -1, truth))
        other = (truth + rng.integers(1, size, ITEMS)) % size
        predicted = np.where(rng.random(ITEMS) < ACCURACY, truth, other)
        both = people.with_predictions(predicted, np.ones(ITEMS)).answers
        scores.append([people.score(predicted), _score(people, answers), _score(people, both)])
    return [gold, *map(with_error, np.transpose(scores))]


def _score(data: Dataset, answers: Answers) -> float:
    return data.score(fit(data.task, answers).beliefs.result)


def run(folder: Path) -> dict[str, str]:
    header = ["Data", "Models", "Alone", *(f"At {budget:g}" for budget in BUDGETS)]
    return {
        "predictions-recorded": table(header, recorded(folder)),
        "predictions-gold": table(
            ["Gold questions", "The model", "The people", "Both"],
            [against_people(folder, gold) for gold in (0, 10, 50)],
        ),
    }


if __name__ == "__main__":
    print_tables(run, __doc__)
