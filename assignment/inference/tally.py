"""The labels that each question was given, which is all that several methods need to store."""

import numpy as np
from scipy import sparse

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, sum_by
from assignment.beliefs import every_label
from assignment.inference.method import Distribution
from assignment.tree import Tree


class Tally:
    """The distinct (question, label) pairs among the answers, in that order.

    Work on pairs costs the same for two labels as for twenty thousand.
    """

    def __init__(self, answers: Answers, n_labels: int) -> None:
        keys = answers.question * n_labels + answers.label
        cells = answers.n_questions * n_labels
        if cells <= 8 * len(keys):
            # Counting is linear where sorting is not.
            present = np.bincount(keys, minlength=cells) > 0
            pairs, self.pair = np.flatnonzero(present), (present.cumsum() - 1)[keys]
        else:
            pairs, self.pair = np.unique(keys, return_inverse=True)
        self.question, self.label = np.divmod(pairs, n_labels)
        self.n_questions, self.n_labels = answers.n_questions, n_labels
        known = answers.known[self.question]
        self._settled = np.flatnonzero(known >= 0)
        self._is_known = self.label[self._settled] == known[self._settled]

    def total(self, per_answer: Floats) -> Floats:
        """(pairs,) the sum over each pair's answers."""
        return sum_by(self.pair, per_answer, len(self.label))

    def per_question(self, per_pair: Floats) -> Floats:
        return sum_by(self.question, per_pair, self.n_questions)

    def ancestors(self, tree: Tree) -> sparse.csr_array:
        """Sparse (pairs, pairs): 1 where the column is an ancestor of the row, on one question."""
        keys = self.question * self.n_labels + self.label
        pair, label = np.arange(len(keys)), self.label
        lower, upper = [pair[:0]], [pair[:0]]
        while (above := tree.parent[label] >= 0).any():
            pair, label = pair[above], tree.parent[label[above]]
            wanted = self.question[pair] * self.n_labels + label
            found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
            given = keys[found] == wanted
            lower.append(pair[given])
            upper.append(found[given])
        cells = np.concatenate(lower), np.concatenate(upper)
        return sparse.csr_array((np.ones(len(cells[0])), cells), shape=(len(keys), len(keys)))

    def anchor(self, probability: Floats) -> Floats:
        """Replace the pairs' probabilities with the truth wherever it is known."""
        probability[self._settled] = self._is_known
        return probability

    def posterior(self, evidence: Floats, prior: Floats) -> tuple[Floats, Floats]:
        """Bayes' rule, given each pair's log-likelihood over that of a label nobody gave.

        Returns each pair's probability, and for each question the factor that turns the
        prior of a label that nobody gave into its probability.
        """
        others = 1 - self.per_question(prior[self.label])
        others[others < 1e-12] = 0
        highest = np.where(others > 0, 0.0, -np.inf)
        np.maximum.at(highest, self.question, evidence)
        weight = prior[self.label] * np.exp(evidence - highest[self.question])
        scale = np.exp(-np.maximum(highest, 0))
        total = self.per_question(weight) + others * scale
        return weight / total[self.question], scale / total

    def distribution(
        self, probability: Floats, factor: Floats, prior: Floats, width: int
    ) -> Distribution:
        """Rows of the likeliest pairs, filled up with labels that nobody gave."""
        if self.n_labels <= width:
            matrix = factor[:, None] * prior
            matrix[self.question, self.label] = probability
            return every_label(np.arange(self.n_labels), self.n_questions), matrix

        order = np.lexsort((-probability.round(11), self.question))
        column = np.arange(len(order)) - np.searchsorted(self.question, self.question)
        kept, column = order[column < width], column[column < width]
        label = self._fillers(prior, width)
        matrix = factor[:, None] * prior[label]
        label[self.question[kept], column] = self.label[kept]
        matrix[self.question[kept], column] = probability[kept]
        return label, matrix

    def _fillers(self, prior: Floats, width: int) -> Ints:
        """(n, width) the commonest labels, each row's own moved to the front to be overwritten."""
        common = np.argsort(-prior.round(11), kind="stable")[:width].astype(np.int32)
        column = np.full(self.n_labels, width)
        column[common] = np.arange(width)
        free = np.ones((self.n_questions, width + 1), bool)
        free[self.question, column[self.label]] = False
        # The rarest come first, so that they are the ones to make room.
        return common[::-1][np.argsort(free[:, width - 1 :: -1], axis=1, kind="stable")]
