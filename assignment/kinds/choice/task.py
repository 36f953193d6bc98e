"""One label from a list or a taxonomy. Its models are the methods in `assignment.inference`."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from assignment.agreement.levels import Level, nominal
from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints, sum_by
from assignment.beliefs import Beliefs
from assignment.content import disputes, verdicts
from assignment.content.classifier import LabelPredictor
from assignment.content.judging import comparable
from assignment.content.labels import LabelLearner, learn_from_predictions
from assignment.content.teaching import learn_from_content
from assignment.errors import InputError
from assignment.field_task import FieldTask, Learnt
from assignment.inference import METHODS, check_method
from assignment.kinds.choice.confusions import confusions
from assignment.model import Model
from assignment.tables import Table
from assignment.task import Task, score
from assignment.tree import Tree

# This many of a question's labels are tried as its truth, to measure shared errors.
PLAUSIBLE = 5


@dataclass(frozen=True)
class ChoiceTask(FieldTask):
    """A value is a label's number, so answers need no table."""

    task: Task
    method: str = "auto"

    predictor = LabelPredictor

    @property
    def model(self) -> type[Model]:
        return METHODS[self.method].for_task(self.task)

    def table(self, values: Sequence[Any]) -> Ints:
        return np.array(values, np.intp)

    def marks(self, given: Table, truth: Table) -> Floats:
        """Return 1 for a label that is the true one or below it, and otherwise 0."""
        return self.task.tree.covers(truth, given).astype(float)

    def levels(self, given: Table) -> list[Level]:
        """Return the nominal level and, in a taxonomy, one that counts the steps between labels."""
        tree = self.task.tree
        exact = Level("nominal", nominal(given, tree.size), has_labels=True)
        return [exact] if tree.is_flat else [exact, Level("hierarchical", tree.ancestry[given])]

    @property
    def label_task(self) -> Task:
        return self.task

    def answers(self, coded: Answers, table: Table) -> Answers:
        return coded.replace(label=table[coded.label], known=np.append(table, -1)[coded.known])

    def check(self, n_questions: int) -> None:
        check_method(self.task, self.method, n_questions)

    def learn(self, answers: Answers, vectors: Floats | None, start: Model | None = None) -> Learnt:
        """Learn the prior and then the model, since a prior lets workers be learnt from lone
        answers.
        """
        _check_labels(self.task.tree, answers)
        prior, content = answers.prior, None
        if vectors is not None:
            learner_of = partial(LabelLearner, self.task.tree)
            lesson, content = learn_from_content(learner_of, answers, vectors)
            prior = lesson.prior
        if prior is None:
            prior = learn_from_predictions(self.task.tree, answers)
        if prior is not answers.prior or answers.distribution is not None:
            answers = answers.replace(prior=prior, distribution=None)
        is_aided = content is not None and content.is_used
        unaided = self.model.fit(self.task, comparable(answers)) if is_aided else None
        model = start.refit(answers) if start else self.model.fit(self.task, answers)
        return Learnt(model, prior, content, unaided)

    def load_model(self, arrays: Arrays) -> Model:
        return self.model.from_arrays(self.task, arrays)

    def concord(self, one: Table, other: Table) -> Floats:
        """Return 1 where two labels agree, which they do if either is above the other."""
        return verdicts.agree(self.task.tree, one, other).astype(float)

    def upheld(self, model: Model, beliefs: Beliefs, answers: Answers) -> tuple[Ints, Beliefs]:
        rows = np.flatnonzero(disputes.unbacked(self.concord, beliefs.result, answers))
        return rows, disputes.upheld(beliefs.select(rows), answers.select(rows))

    def contested(self, answers: Answers) -> Bools:
        return verdicts.disputed(self.task.tree, answers)

    def plausible(self, beliefs: Beliefs) -> tuple[Ints, Floats]:
        top = beliefs.top(PLAUSIBLE) if beliefs.label.shape[1] > PLAUSIBLE else beliefs
        return top.label, top.probability

    def blind(self, beliefs: Beliefs) -> Floats:
        tree, chances = self.task.tree, beliefs.probability.ravel() / max(len(beliefs), 1)
        frequency = sum_by(beliefs.label.ravel(), chances, tree.size)
        return frequency @ tree.ancestry if self._is_subtree else frequency

    def with_confidence(self, beliefs: Beliefs, confidence: Floats) -> Beliefs:
        tree, result, label = self.task.tree, beliefs.result[:, None], beliefs.label
        is_result = tree.covers(result, label) if self._is_subtree else result == label
        return beliefs.rescaled(is_result, confidence, tree.size)

    @property
    def _is_subtree(self) -> bool:
        """Whether a result is right if the truth is anywhere below it."""
        return self.task.scoring.credits_ancestors and not self.task.tree.is_flat

    def score(self, beliefs: Beliefs, truth: Table) -> float | None:
        return score(self.task, beliefs.result, truth)

    def expected(self, results: Table, beliefs: Beliefs, answers: Answers) -> float | None:
        return self.task.scoring.expected(results, beliefs)

    def decided_by(self, beliefs: Beliefs, answers: Answers) -> Ints:
        """An answer has a part in the result if it is that label, or one above or below it."""
        backs = verdicts.agree(self.task.tree, answers.label, beliefs.result[answers.question])
        return verdicts.decided_by(answers, backs)

    def confusions(self, answers: Answers, results: Table, most: int) -> Ints:
        return confusions(self.task.tree, answers, results, most)

    @property
    def audited_task(self) -> Task:
        return self.task

    def audited_results(self, results: Table, has_result: Bools) -> Ints:
        return np.where(has_result, results, -1)

    def audited_truth(self, results: Table, truth: Table) -> Ints:
        return truth


def as_field(task: Task | FieldTask, method: str) -> FieldTask:
    """Translate the library's shorthand: a `Task` and a method are a field of one label."""
    return ChoiceTask(task, method) if isinstance(task, Task) else task


def _check_labels(tree: Tree, answers: Answers) -> None:
    if answers.prior is not None:
        answers.prior.check(answers.n_questions, tree.size)
    if max(answers.label.max(initial=0), answers.known.max(initial=0)) >= tree.size:
        raise InputError(f"Labels must be numbered from 0 to {tree.size - 1}.")
    if answers.distribution is not None and answers.distribution.shape[1] > tree.size:
        raise InputError(f"A distribution has a column for each of the {tree.size} labels.")


#: Who has answered what, as a field to which everyone gives the same label. It serves the policies
#: that never look at a value.
TALLY = ChoiceTask(Task(Tree.flat(2)), "mv")


def tallied(answers: Answers) -> Answers:
    """Return any kind's answers as answers to `TALLY`."""
    sizes: dict[str, Any] = {"n_questions": answers.n_questions, "n_workers": answers.n_workers}
    label, known = np.zeros_like(answers.label), answers.known.clip(max=0)
    return Answers(
        answers.question, answers.worker, label, known=known, machine=answers.machine, **sizes
    )
