"""What a policy ranks from. The site and replay both hand out HITs through it."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints, largest, prefixed, unprefixed
from assignment.beliefs import Beliefs
from assignment.decisions import target_probability
from assignment.expected_fscore import Outside, terms
from assignment.fitting import Fit
from assignment.policies import POLICIES
from assignment.policies.policy import Visit, discounted
from assignment.task import Task

SHORTLIST = 10_000
# Noise far below any real difference in score settles ties at random.
TIE_NOISE = 1e-12


class Board:
    """The m questions worth asking next, with their answers, beliefs and the frozen model.

    Row i of every array here is the question `questions[i]`.
    """

    def __init__(
        self,
        fit: Fit,
        policy: str,
        questions: Ints,
        count: Ints,
        answers: Answers,
        beliefs: Beliefs,
        priority: Floats,
        outside: Outside,
    ) -> None:
        self.fit, self.task = fit, fit.task
        self.policy_name, self.policy = policy, POLICIES[policy]
        self.questions, self.count = questions, count
        self.beliefs, self.priority = beliefs, priority
        # For F-score: each row's chance of being the target, and the sums over all other questions.
        self.target, self.outside = _target(self.task, beliefs), outside
        # Kept apart so that adding a few answers never copies or sorts the many.
        self._settled, self._recent = answers, answers.take(slice(0))

    @classmethod
    def prepare(
        cls,
        fit: Fit,
        answers: Answers,
        policy: str,
        *,
        open: Bools,
        count: Ints,
        r_min: int,
        size: int = SHORTLIST,
    ) -> Self:
        """A board of the open questions, or of the best `size` of them. `fit` is of `answers`."""
        questions, count = np.flatnonzero(open), np.asarray(count, dtype=np.intp)
        beliefs = fit.beliefs.select(questions)
        priority = np.array(POLICIES[policy].priority(fit, beliefs, count[questions]), float)
        if len(questions) > size:
            share = POLICIES[policy].comparisons(fit.task)
            kept = _shortlist(priority, count[questions], r_min, size, share, seed=len(answers))
            questions, beliefs, priority = questions[kept], beliefs.select(kept), priority[kept]
        own, outside = answers.select(questions), _outside(fit, questions)
        return cls(fit, policy, questions, count[questions], own, beliefs, priority, outside)

    @property
    def answers(self) -> Answers:
        """Every answer to the board's questions, which are numbered by row."""
        return self._settled.followed_by(self._recent)

    def answers_to(self, rows: Ints) -> Answers:
        """The answers to these distinct rows, which are renumbered from 0 as listed."""
        place = np.full(len(self.questions), -1, np.int32)
        place[rows] = np.arange(len(rows))
        renumbered = self._recent.replace(question=place[self._recent.question])
        return self._settled.select(rows).followed_by(renumbered.take(renumbered.question >= 0))

    def answered_by(self, worker: int) -> Bools:
        answered = np.zeros(len(self.questions), bool)
        for part in (self._settled, self._recent):
            answered[part.question[part.worker == worker]] = True
        return answered

    def answered_since(self, worker: int) -> Ints:
        """The rows that the worker has answered since the fit."""
        return self._recent.question[self._recent.worker == worker]

    def add(
        self, question: ArrayLike, worker: ArrayLike, label: ArrayLike, confidence: ArrayLike
    ) -> None:
        """Fold in new answers by rescoring their rows. Those off the board are ignored."""
        if not len(self.questions):
            return
        question = np.asarray(question, dtype=np.intp)
        row = np.searchsorted(self.questions, question)
        here = self.questions.take(row, mode="clip") == question
        if not here.any():
            return
        row, worker = row[here], np.asarray(worker, dtype=np.intp)[here]
        stated = np.asarray(confidence, dtype=float)[here]
        machine = self._recent.machine
        if (newcomers := worker.max() + 1 - len(machine)) > 0:
            machine = np.pad(machine, (0, newcomers))
        added = self._recent.replace(
            question=row,
            worker=worker,
            label=np.asarray(label, dtype=np.intp)[here],
            confidence=np.where(np.isnan(stated), 1.0, stated),
            machine=machine,
        )
        self._recent = self._recent.followed_by(added)
        np.add.at(self.count, row[~machine[worker]], 1)
        self._rescore(np.unique(row))

    def choose(
        self,
        worker: int,
        k: int,
        *,
        allowed: Bools,
        held: Ints,
        r_min: int,
        spare: int,
        rng: np.random.Generator,
        reserves: int = 0,
    ) -> Ints:
        """A HIT of up to k questions, best first, and then up to `reserves` runners-up.

        `held` counts the answers in flight. At most `spare` of the HIT already have r_min
        answers given or held, so that money which others need to reach r_min is kept for them.
        """
        rows: Ints = np.flatnonzero(allowed)
        wanted = k + reserves
        if spare <= 0:
            rows = rows[self.count[rows] + held[rows] < r_min]
        if not len(rows) or k <= 0:
            return self.questions[:0]

        def best(rows: Ints, scores: Floats, count: int) -> Ints:
            """The best rows; where spare money is short, also the best of those under r_min."""
            scores = scores + TIE_NOISE * rng.random(len(rows))
            if not 0 < spare < k:
                return rows[largest(scores, count)]
            needy = self.count[rows] + held[rows] < r_min
            parts = [np.flatnonzero(side) for side in (needy, ~needy)]
            kept = np.concatenate([part[largest(scores[part], count)] for part in parts])
            return rows[kept[np.argsort(-scores[kept])]]

        limit = self.policy.candidates(self.task)
        if limit is not None and len(rows) > max(limit, wanted):
            limit, share = max(limit, wanted), self.policy.comparisons(self.task)
            drawn = min(int(share * limit), limit - k)
            priority = discounted(self.priority[rows], held[rows])
            rows = best(rows, _with_answered(priority, self.count[rows], drawn, rng), limit)
        scores = self.policy.scores(self, Visit(worker, k, rows, held[rows], rng))
        rows = best(rows, scores, wanted)
        if 0 < spare < k:
            beyond = self.count[rows] + held[rows] >= r_min
            rows = rows[~beyond | (beyond.cumsum() <= spare)][:wanted]
        return self.questions[rows]

    def to_arrays(self) -> Arrays:
        return {
            "policy": np.array(self.policy_name),
            "questions": self.questions,
            "count": self.count,
            "priority": self.priority,
            "outside": np.array(self.outside),
            **prefixed("fit", self.fit.to_arrays()),
            **prefixed("answers", self.answers.to_arrays()),
            **prefixed("beliefs", self.beliefs.to_arrays()),
        }

    @classmethod
    def from_arrays(cls, task: Task, arrays: Arrays) -> Self:
        """The inverse of `to_arrays`. It copies what `add` changes."""
        beliefs = Beliefs.from_arrays(unprefixed("beliefs", arrays))
        return cls(
            Fit.from_arrays(task, unprefixed("fit", arrays)),
            str(arrays["policy"]),
            arrays["questions"],
            arrays["count"].copy(),
            Answers.from_arrays(unprefixed("answers", arrays)),
            beliefs.select(np.arange(len(beliefs))),
            arrays["priority"].copy(),
            tuple(arrays["outside"]),
        )

    def _rescore(self, rows: Ints) -> None:
        if self.policy.uses_beliefs:
            beliefs = self.fit.infer(self.answers_to(rows))
            self.beliefs.overwrite(rows, beliefs)
            self.target[rows] = _target(self.task, beliefs)
        else:
            beliefs = self.beliefs.select(rows)
        self.priority[rows] = self.policy.priority(self.fit, beliefs, self.count[rows])


def _target(task: Task, beliefs: Beliefs) -> Floats:
    if task.metric != "fscore":
        return np.zeros(len(beliefs))
    return target_probability(task, beliefs.label, beliefs.probability)


def _outside(fit: Fit, questions: Ints) -> Outside:
    task = fit.task
    if task.metric != "fscore":
        return 0, 0
    assert task.target is not None
    target = np.delete(_target(task, fit.beliefs), questions)
    chosen = task.tree.covers(task.target, np.delete(fit.beliefs.result, questions))
    return terms(target, chosen, task.f_alpha)


def _shortlist(
    priority: Floats, count: Ints, r_min: int, size: int, comparisons: float, seed: int
) -> Ints:
    """The best `size` rows, sorted. Those under r_min get half the places if they can use them."""
    rng = np.random.default_rng(seed)
    priority = priority + TIE_NOISE * rng.random(len(priority))
    short = np.flatnonzero(count < r_min)
    priority[short[largest(priority[short], (size + 1) // 2)]] = np.inf
    return np.sort(largest(_with_answered(priority, count, int(comparisons * size), rng), size))


def _with_answered(priority: Floats, count: Ints, size: int, rng: np.random.Generator) -> Floats:
    """Put up to `size` random rows that have answers first, in place."""
    if size and len(answered := np.flatnonzero(count)):
        priority[rng.choice(answered, min(size, len(answered)), replace=False)] = np.inf
    return priority
