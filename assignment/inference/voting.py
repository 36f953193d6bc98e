"""Majority voting, plain and weighted by confidence (Han et al., CIKM 2017, section 4.2)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.inference.method import Distribution, Method, estimate_accuracy
from assignment.inference.tally import Tally
from assignment.metrics.decisions import Decision, likeliest_label
from assignment.task import Task


@dataclass(frozen=True, eq=False)
class MajorityVote(Method):
    """The label with the most votes wins, and a tie goes to the label listed first.

    A label's probability is its share of the votes after one more vote is spread over all
    labels, so that a lone answer does not read as certain.
    """

    summary = "Majority vote: every answer counts the same."
    has_own_rule = True

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        tally = Tally(answers, task.tree.size)
        agreement = tally.anchor(shares(tally, tally.total(np.ones(len(answers)))))
        return cls(task, estimate_accuracy(answers, agreement[tally.pair]))

    def scores(self, tally: Tally, answers: Answers) -> Floats:
        """Return (pairs,) the votes for each label that a question was given."""
        return tally.total(np.ones(len(answers)))

    def distribution(self, answers: Answers) -> Distribution:
        size = self.task.tree.size
        tally = Tally(answers, size)
        given = np.bincount(answers.question)[tally.question]
        votes = shares(tally, self.scores(tally, answers)) * given
        label, probability = tally.distribution((votes + 1 / size) / (given + 1), self.width)
        if answers.prior is not None:
            rows = np.flatnonzero(np.diff(answers.by_question[1]) == 0)
            label[rows], probability[rows] = self._unanswered(answers.select(rows))
        return label, probability

    def _unanswered(self, answers: Answers) -> Distribution:
        """Return beliefs from the prior alone.

        It has no vote, but is all that is known without answers.
        """
        tally = Tally(answers, self.task.tree.size, answers.prior)
        return tally.distribution(tally.posterior(np.zeros(len(tally.label)))[0], self.width)

    def decide(self, label: Ints, probability: Floats, threshold: float | None) -> Decision:
        return likeliest_label(label, probability)


class ConfidenceVote(MajorityVote):
    """MWC. The published figures weigh a vote by specificity too, though the paper omits it."""

    summary = "MWC: a vote counts by its stated confidence and by how specific its label is."

    def scores(self, tally: Tally, answers: Answers) -> Floats:
        return tally.total(answers.confidence * self.task.tree.specificity[answers.label])


def shares(tally: Tally, scores: Floats) -> Floats:
    """Return (pairs,) scores scaled to sum to 1 on each question, and equal where all are zero."""
    scores = np.maximum(scores, 1e-300)
    return scores / tally.per_question(scores)[tally.question]
