"""One field's part of the evidence, in the form that its model takes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from assignment import Answers
from crowdplatform.projects.models import Field
from crowdplatform.results.refit import value_tables
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.value_tables import ValueTable


@dataclass(frozen=True)
class FieldEvidence:
    field: Field
    whole: Evidence
    #: The answers that have a value for the field, in time order.
    everything: Answers
    #: For each of those: whether its worker is left out; whether the requester had seen it when
    #: they chose this field's known value.
    is_left_out: NDArray
    is_reviewed: NDArray
    #: For each of those, whether it came after the requester had given this field's value.
    is_later: NDArray
    #: For each question, whether this field is gold.
    is_gold: NDArray

    @classmethod
    def of(
        cls,
        whole: Evidence,
        field: Field,
        distribution: sparse.csr_array | None = None,
        values: ValueTable | None = None,
    ) -> Self:
        """Return one field's part of the whole.

        `distribution` has a row for each of the whole's answers. `values` is the field's table of
        the whole's `all_values`, if the caller has parsed them for several fields at once.
        """
        key = field.key
        row, table = values or value_tables.by_field(whole.all_values, [field])[key]
        label, known = row[whole.everything.label], row[len(whole.values) + whole.everything.known]
        coded = whole.everything.replace(
            label=label, known=known, confidence=whole.confidence(key), distribution=distribution
        )
        decided = whole.decided(key)
        is_gold = (known >= 0) & decided["gold"]
        counts = (label >= 0) & ~_is_absorbed(whole, label >= 0, is_gold)
        kept = slice(None) if counts.all() else counts
        everything = field.task.answers(coded.take(kept), table)
        question = everything.question
        is_known = (known >= 0)[question]
        is_later = is_known & (whole.ids[kept] > decided["after"][question])
        is_reviewed = is_known & ~is_later & decided["seen"][question]
        return cls(
            field, whole, everything, whole.is_left_out[kept], is_reviewed, is_later, is_gold
        )

    @cached_property
    def answers(self) -> Answers:
        """The answers that the results are inferred from."""
        return self._without(self.is_left_out | self.is_reviewed)

    @cached_property
    def training(self) -> Answers:
        """What the workers are learnt from: `answers`, and a copy of each reviewed question.

        Requesters step in where the crowd is wrong. Marking the answers that they saw would make
        workers look worse than they are, and dropping those would make them look better. So they
        move to a copy with no known value, numbered after the real questions, and count as before.
        """
        answers, reviewed = self._without(self.is_left_out), self.is_reviewed[~self.is_left_out]
        if not reviewed.any():
            return answers
        originals, copy = np.unique(answers.question[reviewed], return_inverse=True)
        question = answers.question.copy()
        question[reviewed] = answers.n_questions + copy
        known = np.concatenate([answers.known, np.full(len(originals), -1)])
        return answers.replace(question=question, known=known)

    def compared(self, has_prior: bool) -> NDArray:
        """Return (n_workers,) how many of each worker's answers can be compared with anything."""
        if has_prior:
            return np.bincount(self.training.worker, minlength=self.training.n_workers)
        return self.training.replace(prior=None).n_compared

    def unaided(self, questions: NDArray) -> Answers:
        """Return what the crowd had said of these questions before the requester stepped in."""
        question = self.everything.question
        came_later = np.isin(question, question[self.is_reviewed]) & ~self.is_reviewed
        said = self._without(self.is_left_out | came_later).select(questions)
        return said.replace(known=np.full(len(questions), -1))

    @property
    def votes(self) -> Answers:
        """What people had said before the requester decided; failing that, the known value.

        Later answers to gold were bought to check workers, and would outweigh other questions'.
        """
        said = self._without(self.is_left_out | self.is_later)
        return said.replace(known=np.where(said.count > 0, -1, said.known))

    def _without(self, dropped: NDArray) -> Answers:
        return self.everything.take(~dropped) if dropped.any() else self.everything


def _is_absorbed(whole: Evidence, has_value: NDArray, is_gold: NDArray) -> NDArray:
    """Return, for each answer, whether it is a prediction that a worker saw before they answered.

    Their answer holds the model's opinion already, so counting both would count that twice. On
    gold, each is only marked against the known value.
    """
    answers, was_shown = whole.everything, np.zeros(len(is_gold), bool)
    was_shown[answers.question[whole.is_aided & has_value & ~whole.is_left_out]] = True
    return answers.machine[answers.worker] & (was_shown & ~is_gold)[answers.question]
