"""Simulated taxonomies and crowds, of shapes that the recorded taxonomies do not have.

The workers are deliberately not drawn from the model that `auto` fits.
"""

from dataclasses import dataclass

import numpy as np

from assignment import Answers, Task, Tree
from assignment.arrays import Ints
from benchmarks.datasets import Dataset


def grow(branching: tuple[int, ...], rng: np.random.Generator | None = None) -> Tree:
    """A tree with this many roots, children of each, and so on. With `rng`, a ragged one."""
    parent, level = [-1] * branching[0], range(branching[0])
    for children in branching[1:]:
        first = len(parent)
        for node in level:
            parent += [node] * (children if rng is None else int(rng.poisson(children)))
        level = range(first, len(parent))
    return Tree(parent)


@dataclass(frozen=True)
class Crowd:
    """Careful workers give the true leaf, an ancestor of it, or a leaf near it in the tree."""

    n_workers: int = 60
    exact: float = 0.55  # a careful worker's mean share of exact answers
    careless: float = 0.25  # the share of workers who click among a few labels of their own
    states_confidence: bool = True
    skew: float = 0.0  # the leaves' frequencies fall as rank ** -skew
    clickers: float = 0.0  # the share who click any label at random
    bloc: float = 0.0  # the share who always give one and the same leaf
    hopeless: float = 0.0  # the share of questions on which everyone has to guess

    @property
    def n_bad(self) -> int:
        """The careless workers, the clickers and the bloc come first, in that order."""
        return round((self.careless + self.clickers + self.bloc) * self.n_workers)

    def answer(self, tree: Tree, n_questions: int, overlap: int, seed: int = 0) -> Dataset:
        rng = np.random.default_rng(seed)
        leaves = tree.preorder[tree.is_leaf[tree.preorder]]
        frequency = rng.permutation(np.arange(1.0, len(leaves) + 1) ** -self.skew)
        place = rng.choice(len(leaves), n_questions, p=frequency / frequency.sum())
        truth = leaves[place]
        question = np.arange(n_questions).repeat(overlap)
        gaps = rng.integers(1, self.n_workers // overlap + 1, (n_questions, overlap))
        first = rng.integers(self.n_workers, size=(n_questions, 1))
        worker = ((first + gaps.cumsum(axis=1)) % self.n_workers).ravel()
        size = len(worker)

        skill = np.log(self.exact / (1 - self.exact)) + rng.normal(size=self.n_workers)
        ease = skill[worker] + rng.normal(size=n_questions)[question]
        exact = rng.logistic(size=size) < ease
        distance = rng.geometric(0.2, size) * rng.choice([-1, 1], size)
        near = leaves[(place[question] + distance) % len(leaves)]
        cautious = (rng.random(size) < rng.random(self.n_workers)[worker]) & (not tree.is_flat)
        general = _up(tree, truth[question], rng.geometric(0.6, size))
        label = np.where(exact, truth[question], np.where(cautious, general, near))

        lost = (np.arange(n_questions) < self.hopeless * n_questions)[question]
        label[lost], exact[lost] = rng.choice(leaves, lost.sum()), False

        bad = worker < self.n_bad
        label[bad] = leaves[0]
        clicks = worker < round((self.careless + self.clickers) * self.n_workers)
        label[clicks] = rng.integers(tree.size, size=size)[clicks]
        careless = worker < round(self.careless * self.n_workers)
        favourites = rng.integers(tree.size, size=(self.n_workers, 30))
        label[careless] = favourites[worker, rng.geometric(0.2, size) % 30][careless]
        felt = rng.normal(3, 0.7, self.n_workers)[worker] + rng.normal(exact & ~bad)
        confidence = felt.round().clip(1, 5) / 5 if self.states_confidence else None
        answers = Answers(
            question, worker, label, confidence, n_questions=n_questions, n_workers=self.n_workers
        )
        return Dataset("simulated", Task(tree), answers, truth)


def with_model(data: Dataset, kind: str, seed: int = 0, copies: int = 1) -> Dataset:
    """The data with a simulated model's prediction for every question. It needs all the truth."""
    # A stream of its own, or the model's draws could be the very ones that made the truth.
    rng, tree, n = np.random.default_rng([seed, 1]), data.task.tree, data.answers.n_questions
    leaves = tree.preorder[tree.is_leaf[tree.preorder]]
    place = np.searchsorted(tree.position[leaves], tree.position[data.truth])
    neighbour, calibrated = leaves[(place + 1) % len(leaves)], rng.beta(1.4, 0.6, n)
    label, probability = {
        "good": (np.where(rng.random(n) < calibrated, data.truth, neighbour), calibrated),
        "useless": (rng.choice(leaves, n), calibrated),
        # The hardest kind to see through: always in the right branch, and seldom at the right leaf.
        "confidently wrong": (np.where(rng.random(n) < 0.1, data.truth, neighbour), [0.99] * n),
    }[kind]
    return data.with_predictions(label, probability, copies)


def _up(tree: Tree, label: Ints, steps: Ints) -> Ints:
    for step in range(steps.max(initial=0)):
        label = np.where((step < steps) & (tree.parent[label] >= 0), tree.parent[label], label)
    return label


def shapes() -> dict[str, tuple[Tree, Crowd]]:
    rng = np.random.default_rng(0)
    return {
        "several roots": (grow((6, 4, 4), rng), Crowd()),
        "shallow": (grow((5, 6)), Crowd()),
        "deep": (grow((1, *[2] * 8)), Crowd()),
        "5,000 labels": (grow((17, 17, 17)), Crowd()),
        "a flat list of 200": (Tree.flat(200), Crowd()),
        "a few common leaves": (grow((6, 4, 4), rng), Crowd(skew=1.3)),
        "5,000 labels, a few of them common": (grow((10, 10, 50)), Crowd(skew=1.5)),
        "no stated confidence": (grow((6, 4, 4), rng), Crowd(states_confidence=False)),
        "a small accurate team": (grow((3, 3, 3)), Crowd(5, 0.9, 0, False, skew=1)),
    }
