"""One label from a list or a taxonomy, as a kind of field."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from assignment import content
from assignment.agreement.levels import Level, nominal
from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, Ints
from assignment.beliefs import Beliefs
from assignment.boards.board import Board
from assignment.field_task import FieldTask
from assignment.fitting import Fit, fit
from assignment.kinds.choice.confusions import confusions
from assignment.policies import POLICIES, check
from assignment.quality import estimate as quality
from assignment.quality import stopping
from assignment.task import Task, score
from assignment.tree import Tree


@dataclass(frozen=True)
class ChoiceTask(FieldTask):
    """A value is a label's number."""

    task: Task
    method: str = "auto"

    estimates = Beliefs

    def table(self, values: Sequence[Any]) -> Ints:
        return np.array(values, np.intp)

    def answers(self, coded: Answers, table: NDArray[Any]) -> Answers:
        return coded.replace(label=table[coded.label], known=np.append(table, -1)[coded.known])

    def results(self, estimates: Beliefs) -> Ints:
        return estimates.result

    def marks(self, given: NDArray[Any], truth: NDArray[Any]) -> Floats:
        """A label is right if it is the true one or below it."""
        return self.task.tree.covers(truth, given).astype(float)

    def score(self, estimates: Beliefs, truth: NDArray[Any]) -> float | None:
        return score(self.task, estimates.result, truth)

    def fit(self, answers: Answers, vectors: Floats | None = None) -> Fit:
        return fit(self.task, answers, self.method, vectors=vectors)

    def load_fit(self, arrays: Arrays) -> Fit:
        return Fit.from_arrays(self.task, arrays)

    def board(
        self,
        fit: Any,
        answers: Answers,
        policy: str,
        open: Bools,
        count: Ints,
        r_min: int,
        size: int,
    ) -> Board:
        return Board.prepare(fit, answers, policy, open=open, count=count, r_min=r_min, size=size)

    def load_board(self, arrays: Arrays) -> Board:
        return Board.from_arrays(self.task, arrays)

    def check(self, policy: str, n_questions: int) -> None:
        check(self.task, policy, self.method, n_questions)

    def decided_by(self, estimates: Beliefs, answers: Answers) -> Ints:
        return content.decided_by(self.task.tree, estimates.result, answers)

    def disputed(self, fit: Fit, answers: Answers) -> Bools:
        return super().disputed(fit, answers) | content.disputed(self.task.tree, answers)

    def estimate(self, fit: Fit, answers: Answers) -> float | None:
        return quality.estimate(fit, answers)

    def levels(self, given: NDArray[Any]) -> list[Level]:
        """In a taxonomy also by the number of steps from one label to the other."""
        tree = self.task.tree
        exact = Level("nominal", nominal(given, tree.size), has_labels=True)
        return [exact] if tree.is_flat else [exact, Level("hierarchical", tree.ancestry[given])]

    def confusions(self, answers: Answers, results: NDArray[Any], most: int) -> Ints:
        return confusions(self.task.tree, answers, results, most)

    def declined(self, policy: str, fit: Fit, answers: Answers) -> dict[int, str]:
        return POLICIES[policy].declined(fit, answers)

    def exhausted(self, fit: Fit, answers: Answers, open: Bools) -> bool:
        return stopping.exhausted(fit, answers, open)

    @property
    def audited_task(self) -> Task:
        return self.task

    def audited_results(self, results: NDArray[Any], has_result: Bools) -> Ints:
        return np.where(has_result, results, -1)

    def audited_truth(self, results: NDArray[Any], truth: NDArray[Any]) -> Ints:
        return truth


#: Who has answered what, as a field to which everyone gives the same label. It serves the policies
#: that never look at a value.
TALLY = ChoiceTask(Task(Tree.flat(2)), "mv")


def tallied(answers: Answers) -> Answers:
    """Any kind's answers as answers to `TALLY`."""
    sizes: dict[str, Any] = {"n_questions": answers.n_questions, "n_workers": answers.n_workers}
    label, known = np.zeros_like(answers.label), answers.known.clip(max=0)
    return Answers(
        answers.question, answers.worker, label, known=known, machine=answers.machine, **sizes
    )
