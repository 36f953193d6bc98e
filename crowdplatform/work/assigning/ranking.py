"""Which questions a worker should get. This runs outside the lock, so it is only advice."""

import numpy as np
from django.db.models import F
from numpy.typing import NDArray

from assignment import POLICIES
from assignment.boards.form_board import FormBoard
from crowdplatform.projects.models import Project, Question, Worker
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.projects.people import linking
from crowdplatform.projects.questions.round_targets import RoundTargets
from crowdplatform.projects.review import sending_back
from crowdplatform.work.assigning import eligibility

#: Runners-up, for when workers who ranked at the same moment reach the lock first.
RESERVES = 100
_NO_LIMIT = np.iinfo(np.int32).max


class Ranker:
    def __init__(self, ledger: Ledger, worker: Worker, size: int) -> None:
        self.ledger, self.worker, self.size = ledger, worker, size
        self.project: Project = ledger.project
        self.spare = ledger.spare(size)
        uses_rounds = POLICIES[self.project.policy].uses_rounds
        self.round = RoundTargets.of(self.project) if uses_rounds else None

    def by_policy(self, board: FormBoard) -> list[int]:
        held = self.ledger.held(board.questions)
        allowed = (board.count + held < self.caps(board.questions)) & ~board.answered_by(
            self.worker.number
        )
        for imported in linking.imported_as(self.worker):
            allowed &= ~board.answered_by(imported.number)
        if self.worker.skip_count:
            skipped = self.worker.skips.values_list("question__number", flat=True)
            allowed &= ~np.isin(board.questions, list(skipped))
        return board.choose(
            self.worker.number,
            self.size,
            allowed=allowed,
            held=held,
            r_min=self.project.r_min,
            spare=self.spare,
            rng=np.random.default_rng(),
            reserves=RESERVES,
        ).tolist()

    def least_answered(self) -> list[int]:
        """Return the least answered questions, which serve where the board has too few for this
        worker.
        """
        project, wanted = self.project, self.size + RESERVES
        below = project.r_min if self.round or not self.spare else project.r_max
        unmet = eligibility.unmet(project, self.worker, Question.Role.OPEN, below)
        rows = unmet.values_list("number", "counted_answers")[: wanted + self.ledger.held_answers]
        numbers, given = np.array(list(rows), int).reshape(-1, 2).T
        taken = given + self.ledger.held(numbers)
        order = np.argsort(taken, kind="stable")[:wanted]
        return numbers[order if below is None else order[taken[order] < below]].tolist()

    def sent_back(self) -> list[int]:
        """Return the questions to which a reviewer wants more answers than are given or held."""
        if not self.project.has_sent_back:
            return []
        wanted = eligibility.not_met_by(self.worker, sending_back.waiting(self.project))
        rows = wanted.values_list("number", F("wanted_answers") - F("counted_answers"))
        rows = rows[: self.size + self.ledger.held_answers]
        return [number for number, lacking in rows if lacking > self.ledger.held(number)]

    def caps(self, numbers: NDArray) -> NDArray:
        """Return how many answers each question may have for now."""
        r_max = self.project.r_max or _NO_LIMIT
        if self.round is None:
            return np.full(len(numbers), r_max)
        return self.round.caps(numbers, self.project.r_min).clip(max=r_max)
