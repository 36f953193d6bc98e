"""How wide an audit's interval is, and how often it holds the true figure."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator

from assignment import Answers, Beliefs, Task, fit
from assignment.arrays import Ints
from assignment.quality.audit import measure
from assignment.quality.sampling import OUTSIDE, draw
from benchmarks.datasets import BY_FSCORE, FLAT, Dataset, load
from benchmarks.tables import print_tables, table

SIZE = 100
AUDITS = 400
# Fewer than the site's: the noise that this adds to one interval averages out over the audits.
DRAWS = 2000

# Each question's stratum, and the questions drawn.
Sample = tuple[Ints, Ints]


@dataclass(frozen=True)
class Case:
    """A set's results, cut to the questions whose truth is known."""

    name: str
    task: Task
    truth: Ints
    beliefs: Beliefs
    early: Beliefs  # from a random half of the answers

    @classmethod
    def of(cls, data: Dataset) -> "Case":
        known = np.flatnonzero(data.truth >= 0)

        def beliefs(answers: Answers) -> Beliefs:
            return fit(data.task, answers).beliefs.select(known)

        half = data.answers.take(np.random.default_rng(0).random(len(data.answers)) < 0.5)
        name = f"`{data.name}`, {data.task.metric}"
        return cls(name, data.task, data.truth[known], beliefs(data.answers), beliefs(half))

    @property
    def true(self) -> float:
        return self.task.scoring.score(self.beliefs.result, self.truth) or 0.0

    def draw(
        self, rng: Generator, beliefs: Beliefs, size: int, so_far: Sample | None, share: float = 1
    ) -> Sample:
        """From the first `share` of the questions."""
        n, metric = len(beliefs), self.task.scoring
        strata, drawn = so_far or (np.full(n, OUTSIDE), np.empty(0, int))
        guess, admitted = metric.guess_marks(beliefs), np.arange(n) < share * n
        strata, more = draw(
            metric, beliefs.result, guess, size, rng, strata=strata, drawn=drawn, admitted=admitted
        )
        return strata, np.concatenate([drawn, more])


def as_drawn(case: Case, rng: Generator) -> Sample:
    return case.draw(rng, case.beliefs, SIZE, None)


def simple(case: Case, rng: Generator) -> Sample:
    return np.zeros(len(case.truth), int), rng.choice(len(case.truth), SIZE, replace=False)


def drawn_early(case: Case, rng: Generator) -> Sample:
    return case.draw(rng, case.early, SIZE, None)


def topped_up(case: Case, rng: Generator) -> Sample:
    return case.draw(rng, case.beliefs, SIZE // 2, case.draw(rng, case.early, SIZE // 2, None, 0.5))


def half_labelled(case: Case, rng: Generator) -> Sample:
    strata, sample = as_drawn(case, rng)
    return strata, sample[: SIZE // 2]


DESIGNS = {
    "A simple random sample": simple,
    "Drawn when half of the answers were in": drawn_early,
    "50 drawn then, from half of the questions, and 50 at the end": topped_up,
    "Only the first 50 labelled": half_labelled,
}


def held_and_width(case: Case, design: Callable[[Case, Generator], Sample]) -> tuple[str, float]:
    rng = np.random.default_rng(0)
    samples = (design(case, rng) for _ in range(AUDITS))
    found = [
        measure(case.task, case.beliefs, s, case.truth[s], strata, draws=DRAWS)
        for strata, s in samples
    ]
    low, high = np.array([(audit.low, audit.high) for audit in found], float).T
    held = np.mean((low - 1e-9 <= case.true) & (case.true <= high + 1e-9))
    return f"{held:.1%}", float(np.nanmean(high - low))


def datasets(folder: Path) -> Iterator[Dataset]:
    yield from (load(folder, name) for name in FLAT)
    breeds = load(folder, "breeds")
    yield from (breeds.with_task(metric=name) for name in ("accuracy", "coherence", "hit-rate"))


def run(folder: Path) -> dict[str, str]:
    cases = [(data.name, Case.of(data)) for data in datasets(folder)]
    stratified = [case for name, case in cases if name in BY_FSCORE]
    return {
        "audit-intervals": table(
            ["Results", "True", "Intervals that hold it", "Mean width"],
            ([case.name, case.true, *held_and_width(case, as_drawn)] for _, case in cases),
        ),
        "audit-designs": table(
            ["Intervals that hold it, and their width", *(case.name for case in stratified)],
            (
                [name, *("{}, {:.3f}".format(*held_and_width(case, how)) for case in stratified)]
                for name, how in DESIGNS.items()
            ),
        ),
    }


if __name__ == "__main__":
    print_tables(run, __doc__)
