"""Simulated workers and models for flat labels, and a project for them to work on."""

from dataclasses import dataclass

import numpy as np

from assignment import POLICIES, Answers, Board, Task, Tree, fit
from assignment.arrays import Bools, Floats, Ints
from benchmarks.datasets import Dataset

HIT_SIZE = 4
REFITS = 15


@dataclass(frozen=True)
class Team:
    """Honest workers' accuracies are spread evenly over a range. The bad workers come first."""

    size: int = 20
    accuracy: tuple[float, float] = (0.7, 0.9)
    clickers: int = 0  # answer at random
    bloc: int = 0  # always give label 0
    turncoats: int = 0  # are the best of all until half the budget is spent, and then click
    frequency: tuple[float, ...] = (0.5, 0.3, 0.2)  # of each label

    @property
    def bad(self) -> int:
        return self.clickers + self.bloc + self.turncoats

    def answer(self, worker: int, truth: Ints, late: bool, rng: np.random.Generator) -> Ints:
        n_labels = len(self.frequency)
        if worker < self.bloc:
            return np.zeros_like(truth)
        if worker < self.bloc + self.clickers or (worker < self.bad and late):
            return rng.integers(n_labels, size=len(truth))
        honest = np.linspace(*self.accuracy, self.size - self.bad)
        accuracy = self.accuracy[1] if worker < self.bad else honest[worker - self.bad]
        return _right_if(rng.random(len(truth)) < accuracy, truth, n_labels, rng)


@dataclass(frozen=True)
class Outcome:
    accuracy: float
    answers: Answers
    declined: dict[int, str]  # at the last refit


def work(
    team: Team,
    seed: int,
    policy: str = "auto",
    method: str = "auto",
    *,
    n_questions: int = 600,
    answers_per_question: int = 3,
) -> Outcome:
    """Workers ask for HITs in a random order until the budget is spent."""
    rng, task = np.random.default_rng(seed), Task(Tree.flat(len(team.frequency)))
    truth = rng.choice(task.tree.size, n_questions, p=team.frequency)
    budget, everything = n_questions * answers_per_question, np.ones(n_questions, bool)
    answers = Answers([], [], [], n_questions=n_questions, n_workers=team.size)
    for goal in np.linspace(0, budget, REFITS + 1)[1:].round():
        fitted = fit(task, answers, method)
        declined = POLICIES[policy].declined(fitted, answers)
        board = Board.prepare(
            fitted, answers, policy, open=everything, count=answers.count, r_min=1
        )
        accepted = [worker for worker in range(team.size) if worker not in declined]
        while (spent := board.count.sum()) < goal:
            available = (w for w in rng.permutation(accepted) if not board.answered_by(w).all())
            worker = next(available, None)
            if worker is None:
                accepted = list(range(team.size))
                continue
            hit = board.choose(
                worker,
                min(HIT_SIZE, budget - spent),
                allowed=~board.answered_by(worker),
                held=np.zeros_like(board.count),
                r_min=1,
                spare=budget - spent - np.count_nonzero(board.count == 0),
                rng=rng,
            )
            label = team.answer(worker, truth[hit], spent >= budget / 2, rng)
            board.add(hit, np.full(len(hit), worker), label, np.ones(len(hit)))
        answers = answers.followed_by(board.answers.take(slice(len(answers), None)))
    result = fit(task, answers, method).beliefs.result
    return Outcome(float(np.mean(result == truth)), answers, declined)


def with_model(data: Dataset, kind: str, seed: int, copies: int = 1) -> Dataset:
    """The data with a simulated model's prediction for every question. It needs all the truth."""
    # A stream of its own, or the model's draws could be the very ones that made the truth.
    rng = np.random.default_rng([seed, 1])
    label, probability = _predict(kind, data.truth, data.task.tree.size, rng)
    return data.with_predictions(label, probability, copies)


def _predict(
    kind: str, truth: Ints, n_labels: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    n = len(truth)
    # Calibrated, and right on 85% of questions.
    probability = 0.5 + 0.5 * rng.beta(1.4, 0.6, n)
    good = _right_if(rng.random(n) < probability, truth, n_labels, rng)
    return {
        "good": (good, probability),
        "good, no probabilities": (good, np.ones(n)),
        "useless": (rng.integers(n_labels, size=n), probability),
        "confidently wrong": (
            _right_if(rng.random(n) < 0.3, truth, n_labels, rng),
            np.full(n, 0.99),
        ),
        "surest where wrong": (
            _right_if(probability < np.median(probability), truth, n_labels, rng),
            probability,
        ),
    }[kind]


def _right_if(right: Bools, truth: Ints, n_labels: int, rng: np.random.Generator) -> Ints:
    return np.where(right, truth, (truth + rng.integers(1, n_labels, len(truth))) % n_labels)
