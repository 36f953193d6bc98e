"""BTSK's scheduling rounds (Han et al., CIKM 2017, sections 3.2 and 3.3).

Each round buys one more answer for the questions whose answers so far are of least quality.
The four policies differ in how they estimate it.
"""

from abc import abstractmethod

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.inference.tally import Tally
from assignment.policies.policy import round_size
from assignment.policies.uniform import FewestFirst
from assignment.task import Task
from assignment.tree import Tree


class Rounds(FewestFirst):
    uses_rounds = True

    @abstractmethod
    def weights(self, tree: Tree, answers: Answers) -> Floats:
        """Return the weight γ of each answer."""

    def quality(self, tree: Tree, answers: Answers) -> Floats:
        """Return (n,) the sum of each question's weights (Eq. 12)."""
        return sum_by(answers.question, self.weights(tree, answers), answers.n_questions)

    def next_round(
        self, task: Task, answers: Answers, eligible: Bools, round_alpha: float, affordable: int
    ) -> Ints:
        """Choose by Algorithm 2, within the budget. Ties go to the earlier question."""
        questions = np.flatnonzero(eligible)
        quality = self.quality(task.tree, answers)[questions].round(9)
        size = min(round_size(answers.n_questions, round_alpha), max(affordable, 0))
        return questions[np.argsort(quality, kind="stable")[:size]]


class SpecificityWeight(Rounds):
    summary = "Rounds that ask again where the answers are least specific."

    def weights(self, tree: Tree, answers: Answers) -> Floats:
        return tree.specificity[answers.label]


class ConfidenceWeight(Rounds):
    summary = "Rounds that ask again where workers stated the least confidence."

    def weights(self, tree: Tree, answers: Answers) -> Floats:
        return answers.confidence


class SpecificityConfidenceWeight(Rounds):
    summary = "Rounds that ask again where the answers are least specific and confident."

    def weights(self, tree: Tree, answers: Answers) -> Floats:
        return tree.specificity[answers.label] * answers.confidence


class QuadraticForm(SpecificityConfidenceWeight):
    summary = "BTSK's rounds: ask again where the answers support each other least."

    def quality(self, tree: Tree, answers: Answers) -> Floats:
        """Sum γγ' over the ordered pairs in which one answer covers the other (Eq. 14)."""
        tally = Tally(answers, tree.size)
        weight = tally.total(self.weights(tree, answers))
        return tally.per_question(weight * (weight + tally.ancestors(tree) @ weight))
