"""What the maths of every kind of field provides."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import expit

from assignment.agreement.alpha import Squares, pairable
from assignment.agreement.levels import Level
from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints, log_odds
from assignment.beliefs import Beliefs
from assignment.content import Content, disputes, verdicts
from assignment.content.predictor import Predictor
from assignment.content.teaching import learn_from_content
from assignment.content.values import LearningModel, ValueLearner, ValuePredictor
from assignment.errors import InputError
from assignment.model import Model
from assignment.prior import Prior
from assignment.tables import Table
from assignment.task import Task
from assignment.tree import Tree


class Learnt(NamedTuple):
    """What `FieldTask.learn` makes of the answers and the vectors. See `Fit` for each part."""

    model: Model
    prior: Prior | None = None
    content: Content | None = None
    unaided: Model | None = None


class FieldTask(ABC):
    """What a field asks for, and how a value is judged. Many values make a `Table`.

    A new kind provides the four abstract members. The others suit most kinds as they are.
    """

    #: The class of what the model's `infer` returns.
    beliefs: ClassVar[type[Beliefs]] = Beliefs
    #: The class of what labels new questions from their content.
    predictor: ClassVar[type[Predictor]] = ValuePredictor
    #: The model's name. Only a field of one label has other methods.
    method: str = "auto"

    @property
    @abstractmethod
    def model(self) -> type[Model]: ...

    @abstractmethod
    def table(self, values: Sequence[Any]) -> Table: ...

    @abstractmethod
    def marks(self, given: Table, truth: Table) -> Floats:
        """Return (n,) what each value earns against the truth: 1, 0, or part marks between."""

    @abstractmethod
    def levels(self, given: Table) -> list[Level]:
        """Return how far apart the values are: at the level that suits them, and then at others."""

    def levels_of(self, answers: Answers) -> list[Level]:
        """Return the `levels` of some answers. A kind may need to know whose question is whose."""
        return self.levels(answers.given)

    @property
    def label_task(self) -> Task:
        """The labels and their metric, for the policies that serve only a field of one label."""
        raise InputError("it needs a first field of one label")

    # Fitting

    def answers(self, coded: Answers, table: Table) -> Answers:
        """Return the answers that `fit` takes, from ones whose `label` and `known` are rows."""
        return coded.replace(table=table)

    def no_answers(self) -> Answers:
        return self.answers(Answers([], [], [], n_questions=0, n_workers=0), self.table([]))

    def check(self, n_questions: int) -> None:  # noqa: B027
        """Refuse a method that cannot serve the field, or so many questions."""

    def learn(self, answers: Answers, vectors: Floats | None, start: Model | None = None) -> Learnt:
        """Fit the model, and learn each question's prior from its vector if the model can.

        `start` is the model of an earlier fit, as `Model.refit` takes it.
        """
        model = start.refit(answers) if start else self.model.fit(self, answers)
        if vectors is None or not isinstance(model, LearningModel):
            return Learnt(model, answers.prior)
        lesson, content = learn_from_content(partial(ValueLearner, model), answers, vectors)
        assert isinstance(lesson.learner, ValueLearner)
        return Learnt(lesson.learner.sighted if content.is_used else model, lesson.prior, content)

    def load_model(self, arrays: Arrays) -> Model:
        return self.model.from_arrays(self, arrays)

    # People against content

    def concord(self, one: Table, other: Table) -> Floats:
        """Return (n,) how well the rows of two tables agree, from 0 to 1."""
        return self.marks(one, other)

    def upheld(self, model: Model, beliefs: Beliefs, answers: Answers) -> tuple[Ints, Beliefs]:
        """Return the rows where content overturns people, and the beliefs that uphold them."""
        rows = np.flatnonzero(disputes.unbacked(self.concord, beliefs.result, answers))
        answers = answers.select(rows)
        unaided = model.infer(answers.replace(prior=None))
        # A result that blends several answers may agree with none of them, with or without content.
        is_blend = disputes.unbacked(self.concord, unaided.result, answers)
        is_same = self.concord(unaided.result, beliefs.result[rows]) == 1
        differs = np.flatnonzero(~(is_blend & is_same))
        return rows[differs], unaided.select(differs)

    def contested(self, answers: Answers) -> Bools:
        """Return (n,) where content disagrees with people, whether or not it sways the result."""
        return np.zeros(answers.n_questions, bool)

    # Confidence

    def plausible(self, beliefs: Any) -> tuple[Table, Floats]:
        """Return a few truths for each question, and their chances. Both begin with (n, truths).

        Returning the results alone, as here, makes shared errors look rarer where answers are few.
        """
        return beliefs.result[:, None], np.ones((len(beliefs), 1))

    def blind(self, beliefs: Any) -> Floats:
        """Return how often a result would be right for another question, picked at random.

        There is one figure for each of `audited_results`' labels, or else one for them all.
        """
        return np.zeros(1)

    def tempered(self, confidence: Floats, design_effect: Floats) -> Floats:
        """Return (n,) each confidence, had its evidence been `design_effect` times weaker.

        A result that is less likely than not is so for want of evidence, and stays as it is.
        """
        return np.minimum(confidence, expit(log_odds(confidence) / design_effect))

    def with_confidence(self, beliefs: Any, confidence: Floats) -> Beliefs:
        """Return the same results at this confidence, with whatever else is believed to match."""
        return replace(beliefs, confidence=confidence)

    # What is told of the results

    def score(self, beliefs: Beliefs, truth: Table) -> float | None:
        """Return the kind's usual figure of quality, against each question's truth."""
        return float(self.marks(beliefs.result, truth).mean())

    def expected(self, results: Table, beliefs: Beliefs, answers: Answers) -> float | None:
        """Return what an audit of the results is expected to measure, if the beliefs hold."""
        has_result = self.decided_by(beliefs, answers) != verdicts.NOBODY
        return float(beliefs.confidence[has_result].mean()) if has_result.any() else None

    def decided_by(self, beliefs: Beliefs, answers: Answers) -> Ints:
        """Return (n,) each result's place in `DECIDERS`. Here every answer has a part in it."""
        return verdicts.decided_by(answers, np.ones(len(answers), bool))

    def agreement(self, answers: Answers) -> float | None:
        """Return Krippendorff's alpha."""
        paired = pairable(answers)
        return Squares(paired.question, self.levels_of(paired)[0].points).alpha

    def confusions(self, answers: Answers, results: Table, most: int) -> Ints:
        """Return rows of (worker, result, label given instead, answers), if the kind has such."""
        return np.empty((0, 4), np.intp)

    # Audits, which measure labels

    @property
    def audited_task(self) -> Task:
        """The task by which each result claims to be right, and is wrong without a full mark."""
        return Task(Tree.flat(["right", "wrong"]))

    def audited_results(self, results: Table, has_result: Bools) -> Ints:
        """Return the results as labels of `audited_task`, with -1 for none."""
        return np.where(has_result, 0, -1)

    def audited_parts(self, results: Table, truth: Table) -> tuple[Floats, Floats] | None:
        """Return (n,) what each result earns and what it could, where an audit gives part marks.

        The audited figure is then the ratio of their totals.
        """
        return None

    def audited_truth(self, results: Table, truth: Table) -> Ints:
        """Return the true values as labels of `audited_task`."""
        return (self.marks(results, truth) < 1).astype(np.intp)
