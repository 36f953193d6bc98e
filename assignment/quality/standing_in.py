"""Whether a model could stand in for a person. See docs/model.md.

This is the alternative annotator test of Calderon, Reichart and Dror (2025), for a crowd. One
person is left out, and they and the model are both marked against what remains. People are mostly
asked where a model looks wrong, so the test reads only gold and a random sample.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, places_in_groups, sum_by
from assignment.field_task import FieldTask
from assignment.quality import measuring

Verdict = Literal["yes", "no", "too_early"]
# The sample is as much of the random order as has at least this share of its answers in.
COMPLETE = 0.9


@dataclass(frozen=True)
class StandIn:
    """How one model does beside a person, on the same questions."""

    #: The model's number among the workers.
    worker: int
    verdict: Verdict
    #: The questions on which they were compared.
    size: int = 0
    #: How often each agrees with another person, or with the gold.
    model: float | None = None
    people: float | None = None
    #: The bounds of how much more often the model does better than the person, than worse.
    low: float | None = None
    high: float | None = None

    def sentence(self, name: str) -> str:
        """Return the verdict in words, for a model of this name."""
        opening = {
            "yes": f"{name} could stand in for a person here.",
            "no": f"{name} could not stand in for a person here.",
            "too_early": f"It is too early to say whether {name} could stand in for a person here.",
        }[self.verdict]
        if self.size < constants.FEWEST_TO_STAND_IN:
            return (
                f"{opening} That takes at least {constants.FEWEST_TO_STAND_IN} questions that are "
                "gold and have a person's answer, or were drawn at random and have two. "
                f"So far there {'is' if self.size == 1 else 'are'} {self.size}."
            )
        return (
            f"{opening} On {self.size:,} questions, it agreed with another person or with gold "
            f"{self.model:.0%} of the time, and a person did {self.people:.0%} of the time."
        )


def stand_ins(field: FieldTask, answers: Answers, is_gold: Bools) -> list[StandIn]:
    """Test each model that has predicted anything. `answers` are of all a project's questions."""
    models = np.unique(answers.by_models.worker).tolist()
    order = measuring.random_order(answers.n_questions) if models else np.empty(0, int)
    return [_tested(field, answers, is_gold, order, worker) for worker in models]


def _tested(
    field: FieldTask, answers: Answers, is_gold: Bools, order: Ints, worker: int
) -> StandIn:
    has_own = sum_by(answers.question, answers.worker == worker, answers.n_questions) > 0
    drawn = order[(has_own & ~is_gold)[order]]
    is_complete = answers.count[drawn] + answers.is_known[drawn] >= 2
    is_complete &= answers.count[drawn] > 0
    enough = is_complete.cumsum() >= COMPLETE * np.arange(1, len(drawn) + 1)
    stop = np.flatnonzero(enough).max(initial=-1) + 1
    gold = np.flatnonzero(has_own & is_gold & (answers.count > 0))
    rows = np.concatenate([gold, drawn[:stop][is_complete[:stop]]])
    if not len(rows):
        return StandIn(worker, "too_early")

    model, person = _marks(field, answers.select(rows), worker)
    # An imagined win and loss keep a run of ties from looking certain.
    lead = np.append(np.sign(model - person).mean(axis=0), [1, -1])
    reach = stdtrit(len(lead) - 1, constants.STAND_IN_LEVEL) * lead.std(ddof=1) / len(lead) ** 0.5
    low, high = max(float(lead.mean() - reach), -1.0), min(float(lead.mean() + reach), 1.0)
    verdict: Verdict = "too_early"
    if len(rows) >= constants.FEWEST_TO_STAND_IN:
        margin = -constants.STAND_IN_MARGIN
        verdict = "yes" if low > margin else "no" if high < margin else verdict
    return StandIn(worker, verdict, len(rows), float(model.mean()), float(person.mean()), low, high)


def _marks(field: FieldTask, answers: Answers, worker: int) -> tuple[Floats, Floats]:
    """Return (2, n) the model's marks and the person's, with each of the first two left out.

    Both are marked against the known value, or else the other person. Later answers are not read,
    since they are bought where the first two disagree.
    """
    people, own = answers.by_people, answers.take(answers.worker == worker)
    place = places_in_groups(people.question)
    said, left_out = np.zeros(answers.n_questions, int), np.zeros((2, answers.n_questions), int)
    said[own.question] = own.label
    left_out[:, people.question[place == 0]] = people.label[place == 0]
    left_out[1, people.question[place == 1]] = people.label[place == 1]
    others = [
        answers.values(row) for row in np.where(answers.is_known, answers.known, left_out[::-1])
    ]
    model = [field.marks(answers.values(said), other) for other in others]
    person = [field.marks(answers.values(a), b) for a, b in zip(left_out, others, strict=True)]
    return np.array(model), np.array(person)
