"""The labels that content tells apart, as the columns of a dense matrix."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, largest, row_sums, sum_by
from assignment.beliefs import Beliefs, every_label, likeliest
from assignment.prior import Prior
from assignment.tree import Tree

MOST_CLASSES = 200
# How many labels a question's prior lists.
WIDTH = 16


@dataclass(frozen=True, eq=False)
class Classes:
    """A class for each label. Of very many labels, the least answered share one last class."""

    tree: Tree
    labels: Ints  # those with a class of their own
    of_label: Ints  # (labels,) each one's class
    votes: Floats  # (classes,) smoothed, and at least half of one for each label

    @classmethod
    def of(cls, tree: Tree, answers: Answers) -> Self:
        given = np.append(answers.label, answers.known[answers.known >= 0])
        votes = np.bincount(given, minlength=tree.size) + 0.5
        labels = np.sort(largest(votes, MOST_CLASSES))
        of_label = np.full(tree.size, len(labels))
        of_label[labels] = np.arange(len(labels))
        return cls(tree, labels, of_label, np.bincount(of_label, votes).astype(float))

    def __len__(self) -> int:
        return len(self.votes)

    @property
    def sizes(self) -> Ints:
        """The (classes,) numbers of labels that each class stands for."""
        return np.bincount(self.of_label)

    def summed(self, row: Ints, label: Ints, weight: Floats, n_rows: int) -> Floats:
        """Return (n_rows, classes) the weights of these (row, label) entries."""
        cell = row * len(self) + self.of_label[label]
        return sum_by(cell.ravel(), weight.ravel(), n_rows * len(self)).reshape(n_rows, len(self))

    def of_beliefs(self, beliefs: Beliefs) -> Floats:
        """Return (n, classes) probabilities. What a row leaves unlisted follows the votes."""
        n = len(beliefs)
        listed = self.summed(np.arange(n)[:, None], beliefs.label, beliefs.probability, n)
        others = self.votes * ((listed == 0) | (self.sizes > 1))
        return listed + others * (beliefs.unlisted / np.maximum(row_sums(others), 0.5))[:, None]

    def of_prior(self, prior: Prior, frequency: Floats) -> Floats:
        """Return (n, classes) a prior's probabilities, given the classes' frequencies."""
        n = len(prior)
        listed = self.summed(np.arange(n)[:, None], prior.label, prior.probability, n)
        return listed + prior.rest[:, None] * frequency

    def of_relatives(self, weights: Floats) -> Floats:
        """Return (n, classes) the summed weight under each inner label at or above each class."""
        return weights @ self._kinship

    def as_prior(self, probability: Floats) -> Prior:
        """Return (n, classes) as a prior. What the last class holds for many labels is unlisted."""
        return prior_over(self.labels, probability)

    @cached_property
    def _kinship(self) -> Floats:
        """The (classes, classes) numbers of inner labels that cover both."""
        above = self.tree.ancestry[self.labels][:, np.flatnonzero(~self.tree.is_leaf)]
        return np.pad((above @ above.T).toarray(), (0, len(self) - len(self.labels)))


def prior_over(labels: Ints, probability: Floats) -> Prior:
    """Return the prior whose likeliest `labels` have the first columns of `probability`."""
    label, probability = every_label(labels, len(probability)), probability[:, : len(labels)]
    if len(labels) > WIDTH:
        label, probability = likeliest(label, probability, WIDTH)
    return Prior(label, probability.astype(np.float32))
