"""What the maths of every kind of field provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from assignment.agreement.alpha import Squares, pairable
from assignment.agreement.levels import Level
from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints
from assignment.beliefs import Beliefs
from assignment.boards.board import Board
from assignment.boards.value_board import ValueBoard
from assignment.content import check_vectors
from assignment.content.values import learn
from assignment.content.verdicts import CONTENT, MODEL, NOBODY, PEOPLE, REQUESTER
from assignment.errors import InputError
from assignment.fitting import Fit
from assignment.model import Estimates, LearningModel, ValueFit, ValueModel
from assignment.policies import POLICIES
from assignment.quality.stopping import ANSWERS_PER_CORRECTION
from assignment.task import Task
from assignment.tree import Tree
from assignment.values import Values

FieldFit = Fit | ValueFit
FieldBeliefs = Beliefs | Estimates
FieldBoard = Board | ValueBoard

# A worker is declined once this many answers show that theirs have this share of the usual worth.
FEWEST_TO_JUDGE, USELESS = 40, 0.1


class FieldTask(ABC):
    """What a field asks for. A table is an array that has one value in each row."""

    estimates: ClassVar[type[FieldBeliefs]]

    @abstractmethod
    def table(self, values: Sequence[Any]) -> NDArray[Any]: ...

    @abstractmethod
    def answers(self, coded: Answers, table: NDArray[Any]) -> Answers:
        """The answers that `fit` takes, from ones whose `label` and `known` are rows of a table."""

    @abstractmethod
    def results(self, estimates: Any) -> NDArray[Any]:
        """A table of each question's result."""

    @abstractmethod
    def marks(self, given: NDArray[Any], truth: NDArray[Any]) -> Floats:
        """(n,) what each value earns against the truth, from 0 to 1. Both are tables."""

    def score(self, estimates: Any, truth: NDArray[Any]) -> float | None:
        """The usual figure of quality for this kind, against a table of each question's truth."""
        return float(self.marks(self.results(estimates), truth).mean())

    @abstractmethod
    def fit(self, answers: Answers, vectors: Floats | None = None) -> FieldFit: ...

    @abstractmethod
    def load_fit(self, arrays: Arrays) -> FieldFit: ...

    @abstractmethod
    def board(
        self,
        fit: Any,
        answers: Answers,
        policy: str,
        open: Bools,
        count: Ints,
        r_min: int,
        size: int,
    ) -> FieldBoard:
        """As `Board.prepare`."""

    @abstractmethod
    def load_board(self, arrays: Arrays) -> FieldBoard: ...

    def check(self, policy: str, n_questions: int) -> None:
        """Refuse a policy that cannot serve a form that begins with this field."""
        if policy not in (
            able := [n for n, p in POLICIES.items() if p.weighs_fields or p.is_blind]
        ):
            raise InputError(
                f"The policy {policy!r} cannot be used: it needs a first field of one label. "
                f"Choose from: {', '.join(able)}."
            )

    # What is told of the results

    @abstractmethod
    def decided_by(self, estimates: Any, answers: Answers) -> Ints:
        """(n,) where each result came from, as a place in `content.DECIDERS`."""

    def disputed(self, fit: Any, answers: Answers) -> Bools:
        """(n,) where content disagrees with the crowd. `answers` carry content's prior, if any."""
        if answers.prior is None:
            return np.zeros(answers.n_questions, bool)
        return fit.overturned(answers)

    @abstractmethod
    def estimate(self, fit: Any, answers: Answers) -> float | None:
        """The model's own estimate of what an audit would measure."""

    @abstractmethod
    def levels(self, given: NDArray[Any]) -> list[Level]:
        """How far apart a table's values are: at the level that suits them, and then at others."""

    def agreement(self, answers: Answers) -> float | None:
        """Krippendorff's alpha."""
        paired = pairable(answers)
        return Squares(paired.question, self.levels(paired.given)[0].points).alpha

    def confusions(self, answers: Answers, results: NDArray[Any], most: int) -> Ints:
        """Rows of (worker, result, label given instead, answers), for a kind that has such."""
        return np.empty((0, 4), np.intp)

    def declined(self, policy: str, fit: Any, answers: Answers) -> dict[int, str]:
        """As `Policy.declined`."""
        return {}

    @abstractmethod
    def exhausted(self, fit: Any, answers: Answers, open: Bools) -> bool:
        """Whether more answers would do next to nothing for the results."""

    # Audits, which measure labels

    @property
    @abstractmethod
    def audited_task(self) -> Task: ...

    @abstractmethod
    def audited_results(self, results: NDArray[Any], has_result: Bools) -> Ints:
        """The results as labels of `audited_task`, with -1 for none."""

    @abstractmethod
    def audited_truth(self, results: NDArray[Any], truth: NDArray[Any]) -> Ints:
        """The true values as labels of `audited_task`. Both arguments are tables."""

    def no_answers(self) -> Answers:
        return self.answers(Answers([], [], [], n_questions=0, n_workers=0), self.table([]))


class ValueTask(FieldTask):
    """A field with one model of its own, which also says what an answer is worth."""

    @property
    @abstractmethod
    def model(self) -> type[ValueModel]: ...

    def answers(self, coded: Answers, table: NDArray[Any]) -> Values:
        return Values.of(coded, table)

    def fit(self, answers: Answers, vectors: Floats | None = None) -> ValueFit:
        assert isinstance(answers, Values)
        model, prior, content = self.model.fit(self, answers), None, None
        if vectors is not None and isinstance(model, LearningModel):
            vectors = check_vectors(vectors, answers.n_questions)
            model, prior, content = learn(model, answers, vectors)
        answers = answers.replace(prior=prior)
        fitted = ValueFit(model, model.infer(answers), prior, content)
        return fitted.tried(answers) if prior else fitted

    def load_fit(self, arrays: Arrays) -> ValueFit:
        return ValueFit.from_arrays(self, arrays)

    def board(
        self,
        fit: Any,
        answers: Answers,
        policy: str,
        open: Bools,
        count: Ints,
        r_min: int,
        size: int,
    ) -> ValueBoard:
        assert isinstance(answers, Values)
        return ValueBoard.prepare(fit, answers, open=open, count=count, r_min=r_min, size=size)

    def load_board(self, arrays: Arrays) -> ValueBoard:
        return ValueBoard.from_arrays(self, arrays)

    def decided_by(self, estimates: Any, answers: Answers) -> Ints:
        is_answered = np.bincount(answers.question, minlength=answers.n_questions) > 0
        has_prior = answers.prior.probability.any(axis=1) if answers.prior else False
        cases = [answers.known >= 0, answers.count > 0, is_answered, has_prior]
        return np.select(cases, [REQUESTER, PEOPLE, MODEL, CONTENT], NOBODY)

    def estimate(self, fit: Any, answers: Answers) -> float | None:
        """Nothing is known of quality until some answers can be compared."""
        has_result = self.decided_by(fit.beliefs, answers.replace(prior=fit.prior)) != NOBODY
        if np.isnan(fit.worker_accuracy).all() or not has_result.any():
            return None
        return float(fit.beliefs.confidence[has_result].mean())

    def declined(self, policy: str, fit: Any, answers: Answers) -> dict[int, str]:
        """Those whose answers are worth next to nothing beside the usual worker's."""
        count = np.bincount(answers.worker, minlength=answers.n_workers)
        judged = np.flatnonzero((count >= FEWEST_TO_JUDGE) & ~np.isnan(fit.worker_accuracy))
        judged = judged[~answers.machine[judged]]
        if not POLICIES[policy].weighs_fields or len(judged) < 3:
            return {}
        unanswered = fit.infer(
            self.answers(Answers([], [], [], n_questions=1, n_workers=0), self.table([]))
        )
        worth = np.array([fit.model.gain(unanswered, worker)[0] for worker in judged])
        useless = judged[worth < USELESS * np.median(worth)]
        return dict.fromkeys(
            useless.tolist(), "Their answers say next to nothing about the results."
        )

    def exhausted(self, fit: Any, answers: Answers, open: Bools) -> bool:
        gain = fit.model.gain(fit.beliefs.select(np.flatnonzero(open)), answers.n_workers)
        return bool(gain.max(initial=0) * ANSWERS_PER_CORRECTION < 1)

    @property
    def audited_task(self) -> Task:
        """Each result claims to be right, and is wrong unless it earns a full mark."""
        return Task(Tree.flat(["right", "wrong"]))

    def audited_results(self, results: NDArray[Any], has_result: Bools) -> Ints:
        return np.where(has_result, 0, -1)

    def audited_truth(self, results: NDArray[Any], truth: NDArray[Any]) -> Ints:
        return (self.marks(results, truth) < 1).astype(np.intp)
