"""The labels that each question was given, which is all that several methods need to store."""

import numpy as np
from scipy import sparse

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, sum_by
from assignment.beliefs import every_label
from assignment.inference.method import Distribution
from assignment.prior import Prior
from assignment.tree import Tree


class Tally:
    """The distinct (question, label) pairs among the answers, in that order.

    Work on pairs costs the same for two labels as for twenty thousand. The labels that a
    `prior` lists are pairs too.
    """

    def __init__(self, answers: Answers, n_labels: int, prior: Prior | None = None) -> None:
        keys = answers.question * n_labels + answers.label
        if prior is not None:
            keys = np.append(keys, np.arange(len(prior))[:, None] * n_labels + prior.label)
        cells = answers.n_questions * n_labels
        if cells <= 8 * len(keys):
            # Counting is linear where sorting is not.
            present = np.bincount(keys, minlength=cells) > 0
            pairs, self.pair = np.flatnonzero(present), (present.cumsum() - 1)[keys]
        else:
            pairs, self.pair = np.unique(keys, return_inverse=True)
        self.question, self.label = np.divmod(pairs, n_labels)
        # Each pair's log prior odds against a label that is no pair.
        self._log_prior: Floats | float = 0.0
        if prior is not None:
            self.pair, listed = np.split(self.pair, [len(answers)])
            probability = sum_by(listed, prior.probability.ravel(), len(pairs))
            self._log_prior = np.log1p(probability * n_labels / prior.rest[self.question])
        self.n_questions, self.n_labels = answers.n_questions, n_labels
        known = answers.known[self.question]
        self._settled = np.flatnonzero(known >= 0)
        self._is_known = self.label[self._settled] == known[self._settled]

    def total(self, per_answer: Floats) -> Floats:
        """Return (pairs,) the sum over each pair's answers."""
        return sum_by(self.pair, per_answer, len(self.label))

    def per_question(self, per_pair: Floats) -> Floats:
        return sum_by(self.question, per_pair, self.n_questions)

    def ancestors(self, tree: Tree) -> sparse.csr_array:
        """Return sparse (pairs, pairs): 1 where the column is above the row, on one question."""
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

    def posterior(self, evidence: Floats) -> tuple[Floats, Floats]:
        """Apply Bayes' rule, given each pair's log-likelihood over that of a label nobody gave.

        Without a prior, labels are equally likely. Returns each pair's probability, and
        the log of each question's normalising sum.
        """
        evidence, others = evidence + self._log_prior, self._not_given()
        highest = np.where(others > 0, 0.0, -np.inf)
        np.maximum.at(highest, self.question, evidence)
        weight = np.exp(evidence - highest[self.question])
        total = self.per_question(weight) + others * np.exp(-np.maximum(highest, 0))
        return weight / total[self.question], highest + np.log(total)

    def distribution(self, probability: Floats, width: int) -> Distribution:
        """Return rows of the likeliest pairs, filled up with labels that nobody gave.

        Those share equally what the pairs leave of 1.
        """
        share = np.maximum(1 - self.per_question(probability), 0) / np.maximum(self._not_given(), 1)
        matrix = share[:, None].repeat(min(width, self.n_labels), axis=1)
        if self.n_labels <= width:
            matrix[self.question, self.label] = probability
            return every_label(np.arange(self.n_labels), self.n_questions), matrix

        order = np.lexsort((-probability.round(11), self.question))
        column = np.arange(len(order)) - np.searchsorted(self.question, self.question)
        kept, column = order[column < width], column[column < width]
        label = self._fillers(width)
        label[self.question[kept], column] = self.label[kept]
        matrix[self.question[kept], column] = probability[kept]
        return label, matrix

    def _not_given(self) -> Ints:
        return self.n_labels - np.bincount(self.question, minlength=self.n_questions)

    def _fillers(self, width: int) -> Ints:
        """Return (n, width) the first labels, with each row's own in front, to be overwritten."""
        free = np.ones((self.n_questions, width + 1), bool)
        free[self.question, np.minimum(self.label, width)] = False
        # Backwards, so that the last labels are the ones to make room.
        backwards = np.argsort(free[:, width - 1 :: -1], axis=1, kind="stable")
        return (width - 1 - backwards).astype(np.int32)
