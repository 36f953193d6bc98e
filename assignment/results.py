"""Results by name, as `Crowd` gives them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assignment.answers import Answers
from assignment.arrays import Ints
from assignment.boards.form_board import FittedField, FormBoard
from assignment.content import DECIDERS, Content
from assignment.errors import InputError
from assignment.field_task import FieldTask
from assignment.kinds.field import Name
from assignment.kinds.preference.leaderboard import Entry, ranking
from assignment.kinds.preference.model import PreferenceTask
from assignment.policies import POLICIES

if TYPE_CHECKING:
    from assignment.crowd import Crowd


class Result(NamedTuple):
    label: Any  # or a list of labels, or a rating
    confidence: float
    answers: int


@dataclass(frozen=True, eq=False, repr=False)
class Results(Mapping[Any, Result]):
    """A mapping from each question to its `Result`."""

    crowd: "Crowd"
    answers: Answers  # the ones behind these results
    fit: Any  # a `Fit`, or its like for another kind

    def __len__(self) -> int:
        return len(self.crowd.questions)

    def __iter__(self) -> Iterator[Name]:
        return iter(self.crowd.questions)

    def __getitem__(self, question: Name) -> Result:
        row, beliefs = self.crowd._questions[question], self.fit.beliefs
        label = self.crowd.value(self._table[row])
        return Result(label, float(beliefs.confidence[row]), int(self.answers.count[row]))

    def __repr__(self) -> str:
        return f"<Results of {len(self):,} questions, from {len(self.answers):,} answers>"

    @property
    def worker_accuracy(self) -> dict[Name, float]:
        """Estimated."""
        return dict(zip(self.crowd.workers, self.fit.worker_accuracy.tolist(), strict=True))

    @cached_property
    def estimate(self) -> float | None:
        """The model's own estimate of the metric. It is no measurement."""
        return self._field.estimate(self.fit, self.answers)

    @property
    def content(self) -> Content | None:
        """How well the vectors, if there are any, predict answers that they have not seen."""
        return self.fit.content

    def decided_by(self, question: Name) -> str:
        """Where the result came from: people, content, model, requester or nobody."""
        return DECIDERS[self._deciders[self.crowd._questions[question]]]

    @property
    def disputed(self) -> list[Name]:
        """The questions on which content disagrees with most of the people who answered."""
        rows = np.flatnonzero(self._field.disputed(self.fit, self._with_content))
        return [self.crowd.questions[row] for row in rows]

    @cached_property
    def _field(self) -> FieldTask:
        return self.crowd.field_task(getattr(self.fit, "method", "auto"))

    @cached_property
    def _table(self) -> NDArray[Any]:
        return self._field.results(self.fit.beliefs)

    @cached_property
    def _deciders(self) -> Ints:
        return self._field.decided_by(self.fit.beliefs, self._with_content)

    @property
    def _with_content(self) -> Answers:
        return self.answers.replace(prior=self.fit.prior if self.content else None)

    def distribution(self, question: Name) -> dict[Name, float]:
        """A question's likely labels with their probabilities, likeliest first."""
        row = self.fit.beliefs.select(np.array([self.crowd._questions[question]]))
        if not (names := self.crowd.labels):
            raise InputError("This kind has no distribution over labels.")
        label, probability, _ = self.crowd.kind.distribution(row)
        chances = zip(label[0].tolist(), probability[0].tolist(), strict=True)
        ranked = sorted(chances, key=lambda chance: (-round(chance[1], 11), chance[0]))
        return {names[number]: chance for number, chance in ranked}

    def standard_error(self, question: Name) -> float:
        """Of a rating."""
        if not hasattr(self.fit.beliefs, "error"):
            raise InputError("Only a rating has a standard error.")
        return float(self.fit.beliefs.error[self.crowd._questions[question]])

    def leaderboard(self, systems: Mapping[Any, tuple[Name, Name]]) -> list[Entry]:
        """From preferences, best first. `systems` names who made each question's A and B."""
        if not isinstance(self._field, PreferenceTask):
            raise InputError("Only preferences rank systems.")
        return ranking([systems.get(name, ("", "")) for name in self], self.answers)

    def score(self, truth: Mapping[Any, Any], metric: str | None = None) -> float | None:
        """The metric over the questions that `truth` covers, or None where it has no value."""
        rows = np.array([row for row, name in enumerate(self) if name in truth], np.intp)
        values = [truth[self.crowd.questions[row]] for row in rows]
        kind, beliefs = self.crowd.kind, self.fit.beliefs.select(rows)
        return kind.score(beliefs, values, metric or kind.measure) if values else None

    def next_hit(self, worker: Name, k: int = 4, policy: str = "auto", seed: int = 0) -> list[Name]:
        """The k questions to ask a worker next, best first. The worker may be new."""
        task, answers = self.crowd.task, self.answers
        self._field.check(policy, 0)
        number = self.crowd._workers.get(worker, answers.n_workers)
        askable = answers.known < 0
        askable[answers.question[answers.worker == number]] = False
        if POLICIES[policy].uses_rounds:
            hit = POLICIES[policy].next_round(task, answers, askable, 1, k)
        else:
            field = FittedField(self._field, self.fit, answers)
            board = FormBoard.prepare(
                {"": field}, answers, policy, open=askable, count=answers.count, r_min=0
            )
            held, rng = np.zeros_like(board.count), np.random.default_rng(seed)
            hit = board.choose(number, k, allowed=held == 0, held=held, r_min=0, spare=k, rng=rng)
        return [self.crowd.questions[question] for question in hit]
