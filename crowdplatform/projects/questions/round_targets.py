"""How many answers each question may have in the open round."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from crowdplatform.projects.models import Project, Round
from crowdplatform.projects.packing import pack, unpack


@dataclass(frozen=True)
class RoundTargets:
    #: The round's question numbers, sorted, and the answer count that each is to reach.
    questions: NDArray
    targets: NDArray

    @classmethod
    def of(cls, project: Project) -> "RoundTargets":
        rounds = project.rounds.filter(arm=project.arm, closed_at=None)
        open_round = rounds.values_list("pk", "opened_at").first()
        return _load(*open_round) if open_round else cls(np.empty(0, int), np.empty(0, int))

    @classmethod
    def one_more_each(cls, questions: NDArray, count: NDArray) -> Self:
        questions = np.sort(questions).astype(np.int32)
        return cls(questions, (count[questions] + 1).astype(np.int32))

    def packed(self) -> bytes:
        return pack(vars(self))

    def caps(self, numbers: NDArray, r_min: int) -> NDArray:
        """Return how many answers each question may have. One outside the round may have r_min."""
        if not len(self.questions):
            return np.full(len(numbers), r_min)
        at = np.searchsorted(self.questions, numbers).clip(max=len(self.questions) - 1)
        return np.where(self.questions[at] == numbers, self.targets[at], 0).clip(min=r_min)


@lru_cache(maxsize=16)
def _load(round_id: int, opened_at: datetime) -> RoundTargets:
    """Load a round's targets, which never change.

    The time is part of the cache's key, since a restored database can reuse a round's id.
    """
    return RoundTargets(**unpack(Round.objects.get(pk=round_id).targets))
