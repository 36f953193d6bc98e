"""Which of a submit's answers are kept. A hold is a promise; the rest must find room and money."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

import numpy as np

from crowdplatform.projects.models import Hit, Project, Question, Worker
from crowdplatform.projects.money.ledger import Admission, Ledger, Lot
from crowdplatform.work.assigning import arms, eligibility


@dataclass(frozen=True)
class Claim:
    """A worker's claim to be paid for `hit`, under the project's lock."""

    project: Project
    worker: Worker
    hit: Hit
    #: The HIT that they hold now: the same one if it is on time, else a newer one or none.
    held: Hit | None
    now: datetime

    @classmethod
    def of(cls, project: Project, worker: Worker, hit: Hit, now: datetime) -> Self:
        if hit.is_held(now):
            return cls(project, worker, hit, hit, now)
        held = Hit.objects.holding(project, now).filter(worker=worker, kind=Hit.Kind.WORK)
        return cls(project, worker, hit, held.first(), now)

    def is_promised(self, question: Question) -> bool:
        """Whether the worker's hold covers it, whichever of their HITs brings the answer."""
        if self.held is None or self.held.price < self.hit.price:
            return False
        return question.number in self.held.questions and question.number not in self.held.released

    def acceptable(self, questions: list[Question]) -> dict[Question, list[str]]:
        """Return the questions whose answers are kept, each with any arms that buy it."""
        if self.hit.kind == Hit.Kind.QUIZ:  # It needs neither a place nor money.
            return {question: [] for question in questions}
        promised = [question for question in questions if self.is_promised(question)]
        late = [question for question in questions if not self.is_promised(question)]
        admitted = {q: self.held.arms_of(q.number) for q in promised} if self.held else {}
        if not late or self.worker.blocked:
            return admitted
        # Answers that are given come before those that the same worker only holds.
        room = eligibility.room(self.project, self.worker, len(questions)) - len(promised)
        ledger, room = self._ledger(promised), max(0, room)
        if self.project.compare:
            admitted |= arms.admit_late(ledger, self.hit, late, room, self.now)
        else:
            admitted |= {q: [] for q in filter(Admission(ledger, room, self.hit.price).admit, late)}
        return {question: admitted[question] for question in questions if question in admitted}

    def trim_newer_hit(self, kept: list[Question]) -> None:
        """Drop from the worker's newer HIT what `kept` has answered, or what can no longer be
        paid.
        """
        held = self.held
        if held is None or held == self.hit:
            return
        rest = eligibility.unmet_among(self.worker, list(held.asked.values()))
        if not all(map(self.is_promised, kept)):
            room = eligibility.room(self.project, self.worker, len(rest))
            rest = list(filter(Admission(self._ledger([]), room, held.price).afford, rest))
        held.released = sorted(set(held.questions) - {question.number for question in rest})
        held.state = Hit.State.OPEN if rest else Hit.State.EXPIRED
        held.save(update_fields=["released", "state"])

    def _ledger(self, still_held: list[Question]) -> Ledger:
        """Return the ledger as it would be if the worker held only these of their questions."""
        others = Ledger.read(self.project, self.now, without=self.held)
        if self.held is None:
            return others
        numbers = np.array([question.number for question in still_held], int)
        return others.plus(Lot(self.held.price, not self.worker.left_out, numbers))
