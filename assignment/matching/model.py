"""The fitted model of a matching project: what people's answers add to what is believed of a pair.

Everything else that bears on a pair is in its prior: its records, its rivals, and the answers to
the other pairs of its link. So the frozen model folds in a new answer as any other model does.
"""

from dataclasses import dataclass, field, fields, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit, rel_entr

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints, sum_by
from assignment.beliefs import Beliefs, every_label, likeliest
from assignment.inference.method import Distribution, Method
from assignment.matching.audit import Interval
from assignment.matching.clustering import Clusters
from assignment.matching.constants import (
    CROWD_WEIGHT,
    DOUBTFUL,
    FIRST_ACCURACY,
    FIRST_MISLEADING,
    MISLEADING_WEIGHT,
    MOST_MISLEADING,
    SUREST,
    UNSHARED,
    WORKER_WEIGHT,
)
from assignment.matching.holding import Held
from assignment.model import Standing
from assignment.prior import StakedPrior
from assignment.task import Task

# Of EM, which starts from the assumed crowd each time.
PASSES = 10


class Outcome(NamedTuple):
    """What a fit says of the records as a whole."""

    clusters: Clusters
    never_proposed: Interval  # matches
    to_hold: Held
    outdated: int  # the pairs whose result would differ if no cluster were held


@dataclass(frozen=True, eq=False)
class PairBeliefs(Beliefs):
    stake: Floats  # (n,) as in `StakedPrior`

    def top(self, width: int) -> Self:
        label, probability = likeliest(self.label, self.probability, width)
        return type(self)(label, probability, self.result, self.confidence, self.stake)


@dataclass(frozen=True, eq=False)
class PairModel(Method):
    """Each worker has one accuracy on pairs that differ, and another on matches.

    A share of the pairs of each sort is misleading: people answer those as if they were of the
    other sort. So however many agree, they can hardly outweigh what the structure makes plain.
    """

    summary = "Learns from the records, the answers and the structure of the clusters."
    foresees_gain = weighs_content = True

    right: Floats  # (n_workers + 1, 2) the chance of a right answer: if different, and if the same
    counted: Ints  # (n_workers + 1,) answers
    misleading: Floats  # (2,)
    news: float = 1.0  # the share of an answer's weight that the records have not told already
    #: Only the fit itself has it, since it is too large to store with every board.
    outcome: Outcome | None = field(default=None, kw_only=True)

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        """Learn the workers by EM, against the priors."""
        slots = answers.n_workers + 1
        right = np.full((slots, 2), FIRST_ACCURACY)
        counted = np.bincount(answers.worker, minlength=slots)
        model = cls(task, right.mean(axis=1), right, counted, np.full(2, FIRST_MISLEADING))
        answers = answers.select(np.unique(answers.question))
        for _ in range(PASSES if len(answers) else 0):
            model = model._improved(answers)
        return model

    def _improved(self, answers: Answers) -> Self:
        """Return the model after one pass. Axes of length 2 are: different, the same."""
        before = expit(self.prior_log_odds(answers).clip(-SUREST / 2, SUREST / 2))
        before = np.where(answers.is_known, answers.known == self.same, before)
        seems, passing = (
            expit(self.testimony(answers)),
            np.abs(np.eye(2) - self.misleading[:, None]),
        )
        # This is (what a pair is, what it seems to people, pairs).
        joint = np.stack([1 - before, before])[:, None] * passing[:, :, None]
        joint = joint * np.stack([1 - seems, seems]) + 1e-300
        joint /= joint.sum(axis=(0, 1))

        # People do worse on doubtful pairs than on plain ones, and only the doubtful ones matter.
        matters = np.where(answers.is_known, 1, np.minimum(before * (1 - before) / DOUBTFUL, 1))
        cases = joint @ matters
        misled = cases[[0, 1], [1, 0]] + MISLEADING_WEIGHT * FIRST_MISLEADING
        misleading = np.minimum(misled / (cases.sum(axis=1) + MISLEADING_WEIGHT), MOST_MISLEADING)

        def of_crowd(right: Floats, met: Floats) -> Floats:
            return (right.sum(-1) + CROWD_WEIGHT * FIRST_ACCURACY) / (met.sum(-1) + CROWD_WEIGHT)

        def of_workers(right: Floats, met: Floats, skill: Floats | float = 0.0) -> Floats:
            earned, given = (sum_by(answers.worker, each, len(self.right)) for each in (right, met))
            usual = expit(logit(of_crowd(right, met)) + skill)
            return (earned + WORKER_WEIGHT * usual) / (given + WORKER_WEIGHT)

        says = np.stack([answers.label != self.same, answers.label == self.same])
        true, seeming = (joint.sum(axis=axis)[:, answers.question] for axis in (1, 0))
        accuracy = of_workers((true * says).sum(axis=0), np.ones(len(answers)))
        # A worker who has met one sort of pair is taken to be as good or as bad at the other.
        skill = logit(accuracy) - logit(accuracy[-1])
        own = [of_workers(met * said, met, skill) for met, said in zip(seeming, says, strict=True)]
        doubtful = seeming * matters[answers.question]
        on_doubtful, on_all = (logit(of_crowd(met * says, met)) for met in (doubtful, seeming))
        right = expit(logit(np.column_stack(own)) + on_doubtful - on_all).clip(0.01, 0.99)
        return replace(self, accuracy=accuracy, right=right, misleading=misleading)

    @property
    def same(self) -> int:
        """The number of the label that says that two records match."""
        return self.task.target or 0

    # Beliefs

    def prior_log_odds(self, answers: Answers) -> Floats:
        if answers.prior is None:
            return np.zeros(answers.n_questions)
        logs = np.log(answers.prior.listed(2) + 1e-30)
        return logs[:, self.same] - logs[:, 1 - self.same]

    def prior(self, log_odds: Floats, stake: Floats) -> StakedPrior:
        probability = self._both(log_odds).astype(np.float32)
        return StakedPrior(every_label(np.arange(2), len(stake)), probability, stake)

    def testimony(self, answers: Answers) -> Floats:
        """Return (n,) the log-likelihood ratio of each pair's answers, were they independent."""
        return sum_by(answers.question, self._ratios(answers), answers.n_questions)

    def tempered(self, testimony: Floats) -> Floats:
        """Return the log-likelihood ratio that allows for misleading pairs."""
        seems, (false, missed) = expit(testimony), self.misleading
        if_same = (1 - missed) * seems + missed * (1 - seems)
        if_different = false * seems + (1 - false) * (1 - seems)
        return (1 - UNSHARED) * np.log(if_same / if_different) + UNSHARED * testimony

    def distribution(self, answers: Answers) -> Distribution:
        log_odds = self.prior_log_odds(answers) + self.tempered(self.testimony(answers))
        return every_label(np.arange(2), answers.n_questions), self._both(log_odds)

    def infer(self, answers: Answers) -> PairBeliefs:
        stake = getattr(answers.prior, "stake", np.ones(answers.n_questions, np.float32))
        label, probability = self.distribution(answers)
        decision = self.decide(label, probability, self.threshold)
        beliefs = PairBeliefs(label, probability, *decision, stake.copy())
        known = np.flatnonzero(answers.is_known)
        beliefs.probability[known] = label[known] == answers.known[known, None]
        beliefs.result[known], beliefs.confidence[known] = answers.known[known], 1
        return beliefs

    def with_threshold(self, answers: Answers) -> Self:
        """The threshold was set with the clusters, which the results must agree with."""
        return self

    @property
    def shared_errors(self) -> tuple[float, float]:
        """The posterior allows for them already."""
        return 0.0, 0.0

    def _both(self, log_odds: Floats) -> Floats:
        return expit(log_odds[:, None] * np.where(np.arange(2) == self.same, 1, -1))

    def _ratios(self, answers: Answers) -> Floats:
        """Return (answers,) each one's log-likelihood ratio. A contrary worker's count for 0."""
        rejects, finds = self.right[self.slot(answers.worker)].T
        ratio = np.where(answers.label == self.same, finds / (1 - rejects), (1 - finds) / rejects)
        return self.news * np.log(ratio) * (finds + rejects > 1)

    # The worth of one more answer

    def likelihood(self, worker: int, said: Ints, truth: Ints) -> Floats:
        right = self._in_all(self.right[self.slot(worker)])[(truth == self.same).astype(int)]
        return np.where(said == truth, right, 1 - right)

    def loss(self, beliefs: PairBeliefs) -> Floats:  # type: ignore[override]
        return beliefs.stake * beliefs.probability.prod(axis=1) * 2

    def gain(self, beliefs: PairBeliefs, worker: int) -> Floats:  # type: ignore[override]
        """Return (n,) the expected fall in Brier's score, over all the pairs that are at stake."""
        rejects, finds = self._in_all(self.right[self.slot(worker)])
        chance = beliefs.probability[:, self.same]
        says = chance * finds + (1 - chance) * (1 - rejects)
        explained = chance * (1 - chance) * max(finds + rejects - 1, 0) ** 2 / (says * (1 - says))
        # Until n answers have tested the model, it could be wrong about one pair in n unnoticed.
        return self.loss(beliefs) * explained + (beliefs.stake > 0) / (1 + self.counted.sum())

    def follows(self, beliefs: PairBeliefs) -> Bools:
        return beliefs.stake == 0

    def priority(self, beliefs: Beliefs, count: Ints) -> Floats:
        return self.loss(beliefs) * self.promise(count)  # type: ignore[arg-type]

    def promise(self, count: Ints) -> Floats:
        """A pair that several answers have not settled is probably one that people cannot."""
        return 1 / np.maximum(count, 1)

    @property
    def comparisons(self) -> float:
        return 0

    def _in_all(self, right: Floats) -> Floats:
        """Return (..., 2) the chances of a right answer, misleading pairs included."""
        return (1 - self.misleading) * right + self.misleading * (1 - right[..., ::-1])

    # The workers

    def standing(self, answers: Answers, optimism: float) -> Standing:
        """Return each worker's worth: the nats that their answer tells of an even pair."""

        def information(right: Floats) -> Floats:
            says = (1 - right[..., :1] + right[..., 1:]) / 2
            told = np.stack([1 - right[..., 0], right[..., 1]], axis=-1)
            nats = (rel_entr(told, says) + rel_entr(1 - told, 1 - says)).mean(axis=-1)
            return nats * (right.sum(axis=-1) > 1)

        error = np.sqrt(self.right * (1 - self.right) / (self.counted[:, None] / 2 + WORKER_WEIGHT))
        at_best = np.minimum(self.right + (1 + optimism) * error, 0.99)
        enough = float(information(np.full(2, (1 + constants.ENOUGH_SKILL) / 2)))
        support = np.zeros(len(answers))
        return Standing(information(self.right)[:-1], information(at_best)[:-1], support, enough)

    def to_arrays(self) -> Arrays:
        stored = {each.name: getattr(self, each.name) for each in fields(self)[1:]}
        del stored["outcome"]
        return {name: np.asarray(each) for name, each in stored.items() if each is not None}
