"""Voting weighted by ability and by the taxonomy (Han et al., CIKM 2017, Algorithm 3)."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from assignment.answers import Answers
from assignment.arrays import Floats, sum_by
from assignment.inference.method import estimate_accuracy
from assignment.inference.tally import Tally
from assignment.inference.voting import MajorityVote, shares
from assignment.task import Task


@dataclass(frozen=True, eq=False)
class KnowledgeVotePlus(MajorityVote):
    """score(label) ∝ its ability-weighted votes + β × those of its ancestors

    Only labels that someone gave are scored. A worker's ability is the mean score of their
    answers. The passes are counted, not run to convergence, as in the published results.
    """

    summary = "MWK+: weighted votes, with β of a general label's passed down to specific ones."
    passes: ClassVar[int] = 30

    ability: Floats  # (n_workers + 1,)

    @classmethod
    def beta(cls, task: Task) -> float:
        return task.beta

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        tally = Tally(answers, task.tree.size)
        passed_down = cls.beta(task) * tally.ancestors(task.tree)
        given = np.bincount(answers.worker, minlength=answers.n_workers + 1)
        ability = np.ones(len(given))
        # The last pass is the one that `distribution` makes.
        for _ in range(cls.passes - 1):
            scores = _conduct(tally, passed_down, ability[answers.worker])
            earned = tally.anchor(shares(tally, scores))[tally.pair]
            ability = sum_by(answers.worker, earned, len(given)) / np.maximum(given, 1)
        ability[given == 0] = earned.mean() if len(answers) else 1
        return cls(task, estimate_accuracy(answers, earned), ability)

    def scores(self, tally: Tally, answers: Answers) -> Floats:
        passed_down = self.beta(self.task) * tally.ancestors(self.task.tree)
        return _conduct(tally, passed_down, self.ability[self.slot(answers.worker)])


class KnowledgeVote(KnowledgeVotePlus):
    summary = "MWK: weighted votes, with all of a general label's passed down to specific ones."

    @classmethod
    def beta(cls, task: Task) -> float:
        return 1


class WeightedVote(KnowledgeVotePlus):
    summary = "MWW: a vote counts by how often its worker agrees with the others."
    passes = 100

    @classmethod
    def beta(cls, task: Task) -> float:
        return 0


def _conduct(tally: Tally, passed_down: sparse.csr_array, weight: Floats) -> Floats:
    votes = tally.total(weight)
    return votes + passed_down @ votes
