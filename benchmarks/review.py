"""What 100 reviews from the queue gain over 100 at random, with the truth as the reviewer."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.random import Generator

from assignment import Answers, Beliefs, fit
from assignment.arrays import Floats, Ints
from assignment.kinds.choice.task import ChoiceTask
from assignment.quality import review
from benchmarks.datasets import FLAT, Dataset, load
from benchmarks.tables import print_tables, table, with_error

REVIEWS = 100
SEEDS = 10
# `bluebird` has only 108 questions. The last two are many people under three names.
SETS = (*(name for name in FLAT if name != "bluebird"), "breeds", "photos", "news")

# Each question's priority.
Order = Callable[[Dataset, Answers, Beliefs], Floats]


def by_queue(data: Dataset, answers: Answers, beliefs: Beliefs) -> Floats:
    dissent = review.dissent(ChoiceTask(data.task), beliefs.result, answers)
    return review.doubt(beliefs.confidence, dissent, np.zeros(len(beliefs), bool))


ORDERS: dict[str, Order] = {
    "Random": lambda data, answers, beliefs: np.zeros(len(beliefs)),
    "Least sure": lambda data, answers, beliefs: 1 - beliefs.confidence,
    "Queue": by_queue,
}


def some(answers: Answers, each: int | None, rng: Generator) -> Answers:
    """At most `each` answers to every question, chosen at random."""
    if each is None:
        return answers
    order = np.lexsort((rng.random(len(answers)), answers.question))
    grouped = answers.question[order]
    place = np.arange(len(order)) - np.searchsorted(grouped, grouped)
    return answers.take(np.sort(order[place < each]))


def reviewed(data: Dataset, result: Ints, priority: Floats, rng: Generator) -> Ints:
    """The results, with the first questions put right. Ties are broken at random."""
    known = np.flatnonzero(data.truth >= 0)
    first = known[np.lexsort((rng.random(len(known)), -priority[known]))[:REVIEWS]]
    result = result.copy()
    result[first] = data.truth[first]
    return result


def row(data: Dataset, each: int | None) -> list[object]:
    before, wrong = [], []
    after: dict[str, list[float]] = {name: [] for name in ORDERS}
    mended: dict[str, list[float]] = {name: [] for name in ORDERS}
    beliefs = None
    for seed in range(SEEDS):
        rng = np.random.default_rng(seed)
        answers = some(data.answers, each, rng)
        if beliefs is None or len(answers) < len(data.answers):
            beliefs = fit(data.task, answers).beliefs
        before.append(data.score(beliefs.result))
        wrong.append(((data.truth >= 0) & (data.truth != beliefs.result)).sum())
        for name, order in ORDERS.items():
            result = reviewed(data, beliefs.result, order(data, answers, beliefs), rng)
            after[name].append(data.score(result))
            mended[name].append((result != beliefs.result).sum())
    return [
        f"`{data.name}`",
        f"{np.mean(wrong):,.0f}",
        *(with_error(mended[name], ".1f") for name in ORDERS),
        *(float(np.mean(scores)) for scores in (before, after["Random"], after["Queue"])),
    ]


def tables(folder: Path) -> dict[str, str]:
    sets = [load(folder, name) for name in SETS]
    header = [
        *("Set", "Wrong"),
        *(f"Mended: {name.lower()}" for name in ORDERS),
        *("Score before", "After random", "After queue"),
    ]
    return {
        title: table(header, [row(data, each) for data in sets])
        for title, each in (("Three answers a question", 3), ("Every recorded answer", None))
    }


if __name__ == "__main__":
    print_tables(tables, __doc__)
