"""Which questions a worker should get. This runs outside the lock, so it is only advice."""

from collections.abc import Callable
from datetime import datetime

import numpy as np
from django.db.models import F, QuerySet
from numpy.typing import NDArray

from assignment import POLICIES
from assignment.boards.form_board import FormBoard
from crowdplatform.projects.models import Project, Question, Worker
from crowdplatform.projects.money.ledger import Ledger
from crowdplatform.projects.people import linking
from crowdplatform.projects.questions.round_targets import RoundTargets
from crowdplatform.projects.review import sending_back
from crowdplatform.results import snapshots
from crowdplatform.work.assigning import eligibility
from crowdplatform.work.assigning.reasons import Reason

#: Runners-up, for when workers who ranked at the same moment reach the lock first.
RESERVES = 100
_NO_LIMIT = np.iinfo(np.int32).max
#: It rechecks a ranking under the lock, and returns a HIT's questions, each with its arms.
Choose = Callable[[Ledger, Worker, datetime], dict[int, list[str]]]


class Ranker:
    #: The column of `unmet` that counts a question's answers.
    count = "counted_answers"

    def __init__(self, ledger: Ledger, worker: Worker, size: int) -> None:
        self.ledger, self.worker, self.size = ledger, worker, size
        self.project: Project = ledger.project
        self.spare = ledger.spare(size)
        uses_rounds = POLICIES[self.project.policy].uses_rounds
        self.round = RoundTargets.of(self.project) if uses_rounds else None
        #: Whether the board has all that is worth asking beyond r_min. `by_policy` finds that out.
        self.keeps_to_board = False

    def by_policy(self, board: FormBoard | None, is_trusted: bool = True) -> list[int]:
        """Return the board's advice. A final board gives it even if it seems out of date."""
        if board is None or not (is_trusted or board.is_final):
            return []
        # What follows from others may still be too unsure to settle. It is then asked last.
        is_waiting = self.project.settle_at is not None and not len(board.questions)
        self.keeps_to_board = board.is_final and not is_waiting
        held = self.ledger.held_among(board.questions)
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
        goes_beyond = self.spare and not (self.round or self.keeps_to_board)
        below = project.r_max if goes_beyond else project.r_min
        unmet = self.unmet(below).values_list("number", self.count)
        rows = unmet[: wanted + self.ledger.held_answers]
        numbers, given = np.array(list(rows), int).reshape(-1, 2).T
        taken = given + self.ledger.held(numbers)
        order = np.argsort(taken, kind="stable")[:wanted]
        return numbers[order if below is None else order[taken[order] < below]].tolist()

    def unmet(self, below: int | None) -> QuerySet[Question]:
        """Return the open questions that the worker could be asked, least answered first."""
        return eligibility.unmet(self.project, self.worker, Question.Role.OPEN, below)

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

    def why_nothing(self) -> Reason:
        if not self.unmet(self.project.r_max).exists():
            return self._nothing_left()
        if self.ledger.held_by_hits:
            return Reason.HELD
        if self.keeps_to_board and self._has_no_more_to_learn():
            return self._nothing_left()
        if self.spare:
            return Reason.NEXT_ROUND if self.round else Reason.HELD
        # The rest of the budget may be kept for questions that only others can bring to r_min.
        return Reason.HELD if self.unmet(self.project.r_min).exists() else self._nothing_left()

    def _has_no_more_to_learn(self) -> bool:
        """Whether the board is of every answer, and no later one could offer anything else."""
        project = self.project
        if project.shortfall or project.settle_at is not None:
            return False
        current = {"revision": project.revision, "last_answer": project.last_answer}
        return snapshots.in_force(project).filter(**current).exists()

    def _nothing_left(self) -> Reason:
        """A project that settles expects more questions, for which no participant can wait."""
        if self.project.pairing_due_at:
            return Reason.NO_QUESTIONS
        invitation = self.worker.invitation
        if self.project.settle_at is None or (invitation and invitation.for_panel):
            return Reason.NOTHING_LEFT
        return Reason.NO_QUESTIONS
