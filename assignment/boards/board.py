"""One field's shortlist of questions, kept up to date for its policy."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints, prefixed, unprefixed
from assignment.beliefs import Beliefs
from assignment.boards.choosing import SHORTLIST, Choosing, shortlisted
from assignment.content.exploration import Exploration
from assignment.field_task import FieldTask
from assignment.fitting import Fit
from assignment.metrics.expected_fscore import Outside
from assignment.policies import POLICIES
from assignment.policies.policy import Visit
from assignment.policies.shortlist import Shortlist
from assignment.quality import measuring
from assignment.task import Task


class Board(Shortlist, Choosing):
    """A shortlist with its policy. It takes in new answers, and chooses each HIT."""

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
        exploration: Exploration | None = None,
        sample: Ints | None = None,
    ) -> None:
        super().__init__(fit, questions, count, answers, beliefs)
        self.policy_name, self.policy, self.exploration = policy, POLICIES[policy], exploration
        self.priority, self.outside = priority, outside
        #: The rows that are in the random sample which keeps models measured, in its order.
        self.sample = questions[:0] if sample is None else sample
        self.target = self.policy.target(fit, beliefs)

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
        """Return a board of the open questions, or of the best `size`. `fit` is of `answers`."""
        questions, count = np.flatnonzero(open), np.asarray(count, dtype=np.intp)
        beliefs = fit.posterior.select(questions)
        priority = np.array(POLICIES[policy].priority(fit, beliefs, count[questions]), float)
        exploration = fit.content.exploration if fit.content and POLICIES[policy].explores else None
        if exploration:
            priority = exploration.weighed(priority, questions, count[questions])
        sample = measuring.still_to_measure(answers, open & POLICIES[policy].explores)
        if len(questions) > size:
            share, ranking = POLICIES[policy].comparisons(fit), priority.copy()
            if exploration:
                wanted = [int(constants.EXPLORING * size)] * 2
                explored = exploration.explore(questions, count[questions], wanted)
                ranking[np.searchsorted(questions, explored)] = np.inf
            ranking[np.isin(questions, sample[: int(constants.MEASURING * size)])] = np.inf
            kept = shortlisted(ranking, count[questions], r_min, size, share, seed=len(answers))
            questions, beliefs, priority = questions[kept], beliefs.select(kept), priority[kept]
        own, outside = answers.select(questions).compact(), POLICIES[policy].outside(fit, questions)
        if fit.prior is not None:
            own = own.replace(prior=fit.prior.select(questions))
        own = own.replace(distribution=None)  # The prior holds what it says.
        exploration, count = exploration and exploration.select(questions), count[questions]
        sample = np.searchsorted(questions, sample[np.isin(sample, questions)])
        return cls(
            fit, policy, questions, count, own, beliefs, priority, outside, exploration, sample
        )

    def add(
        self, question: ArrayLike, worker: ArrayLike, label: ArrayLike, confidence: ArrayLike
    ) -> None:
        """Fold in new answers, whose `label` is a table. Those off the board are ignored."""
        if len(rows := self._record(question, worker, label, confidence)):
            self._rescore(rows)

    @property
    def candidates(self) -> int | None:
        return self.policy.candidates(self.fit)

    @property
    def comparisons(self) -> float:
        return self.policy.comparisons(self.fit)

    def scores(self, visit: Visit) -> Floats:
        scores = self.policy.scores(self, visit)
        if self.exploration:
            return self.exploration.weighed(scores, visit.rows, self.count[visit.rows])
        return scores

    def explored(self, rows: Ints, held: Ints, k: int, rng: np.random.Generator) -> Ints:
        explored = self._for_content(rows, held, k, rng)
        if not len(self.sample) or not (size := rng.binomial(k, constants.MEASURING)):
            return explored
        sample = self.sample[self.count[self.sample] + held[self.sample] < measuring.PEOPLE]
        sample = sample[np.isin(sample, rows) & ~np.isin(sample, explored)]
        return np.append(explored, sample[:size])

    def _for_content(self, rows: Ints, held: Ints, k: int, rng: np.random.Generator) -> Ints:
        if not self.exploration:
            return rows[:0]
        share = constants.EXPLORING
        wanted = rng.multinomial(k, [share, share, 1 - 2 * share])[:2]
        if not wanted.any():
            return rows[:0]
        return self.exploration.explore(rows, self.count[rows] + held[rows], wanted)

    def to_arrays(self) -> Arrays:
        return {
            "policy": np.array(self.policy_name),
            "questions": self.questions,
            "count": self.count,
            "priority": self.priority,
            "sample": self.sample,
            "outside": np.array(self.outside),
            **prefixed("fit", self.fit.to_arrays()),
            **prefixed("answers", self.answers.to_arrays()),
            **prefixed("beliefs", self.beliefs.to_arrays()),
            **prefixed("exploration", vars(self.exploration) if self.exploration else {}),
        }

    @classmethod
    def from_arrays(cls, task: Task | FieldTask, arrays: Arrays) -> Self:
        """Return the board that `to_arrays` stored. It copies what `add` changes."""
        fit = Fit.from_arrays(task, unprefixed("fit", arrays))
        beliefs = fit.field.beliefs.from_arrays(unprefixed("beliefs", arrays))
        exploration = unprefixed("exploration", arrays)
        return cls(
            fit,
            str(arrays["policy"]),
            arrays["questions"],
            arrays["count"].copy(),
            Answers.from_arrays(unprefixed("answers", arrays)),
            beliefs.select(np.arange(len(beliefs))),
            arrays["priority"].copy(),
            tuple(arrays["outside"]),
            Exploration(**exploration) if exploration else None,
            arrays["sample"],
        )

    def _rescore(self, rows: Ints) -> None:
        if self.policy.uses_beliefs:
            beliefs = self.fit.posterior_of(self.answers_to(rows))
            self.beliefs.overwrite(rows, beliefs)
            self.target[rows] = self.policy.target(self.fit, beliefs)
        else:
            beliefs = self.beliefs.select(rows)
        self.priority[rows] = self.policy.priority(self.fit, beliefs, self.count[rows])
