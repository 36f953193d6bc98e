"""One HIT from several arms. Each ranks for the worker as it would alone, and they take turns.

Where an arm wants an answer that the worker has given already, it buys the stored one at once.
The worker is asked only the rest, and each of those once, however many arms want it.
"""

import random
from collections.abc import Iterator
from datetime import datetime

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet

from crowdplatform import background, sql
from crowdplatform.projects.arms import books
from crowdplatform.projects.arms.books import Book, Sale
from crowdplatform.projects.arms.stock import Stock
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.models import Answer, Hit, Question, Skip, Worker
from crowdplatform.projects.money.answer_counts import count_by
from crowdplatform.projects.money.ledger import Admission, Ledger
from crowdplatform.projects.people import linking
from crowdplatform.work.assigning import boards, eligibility, gold
from crowdplatform.work.assigning.ranking import Choose, Ranker
from crowdplatform.work.assigning.reasons import Reason

#: If the arms turn a worker away for different reasons, the worker is told the first of these.
_REASONS = (Reason.HELD, Reason.NEXT_ROUND, Reason.DECLINED, Reason.NOTHING_LEFT)


class ArmRanker(Ranker):
    """It ranks for one arm. A question is unmet until that arm has the worker's answer to it."""

    count = "arm_answers"

    def unmet(self, below: int | None) -> QuerySet[Question]:
        project, worker = self.project, self.worker
        seen = Answer.objects.all().seen_by(project)
        counted = seen.filter(worker__left_out=False).exclude(worker__kind=Worker.Kind.MODEL)
        questions = Question.objects.visible(project).undecided()
        questions = questions.annotate(arm_answers=count_by(counted.complete(project), "question"))
        own = (Answer.objects.all() if worker.left_out else seen).filter(worker=worker)
        partial = Answer.objects.filter(worker=worker).partial(project)
        skips = Skip.objects.filter(worker=worker)
        for met in own, partial, skips, linking.answers_elsewhere([worker]):
            questions = questions.exclude(Exists(met.filter(question=OuterRef("pk"))))
        if below == project.r_min and not project.shortfall:
            return questions.none()  # An arm that waits for its next round would search every time.
        if below is not None:
            questions = questions.filter(arm_answers__lt=below)
        return questions.order_by("arm_answers", "number")


class Mix:
    """What each arm wants to ask a worker. That is worked out outside the lock, as advice."""

    def __init__(self, whole: Ranker, now: datetime, trusts_boards: bool) -> None:
        project, worker = whole.project, whole.worker
        self._turn = -(-whole.size // len(project.compare))
        self._rankers: dict[str, ArmRanker] = {}
        self._ranked: dict[str, list[int]] = {}
        self._is_declined = False
        #: Whether the recheck has sold stored answers, after which the arms want others.
        self.has_sold = False
        for book in books.read(whole.ledger, now):
            if book.free_money + book.held_money < project.price or book.arm.with_room == 0:
                continue
            ranker = ArmRanker(book, worker, self._turn)
            with boards.current(book.project) as live:
                declined = live.declined
                ranked = ranker.by_policy(live.board, trusts_boards)
            if project.decline_workers and eligibility.is_declined(worker, declined, now):
                self._is_declined = True
                continue
            if len(ranked) < self._turn:
                ranked = list(dict.fromkeys(ranked + ranker.least_answered()))
            self._rankers[book.arm.policy] = ranker
            if ranked and book.free_money >= project.price:
                self._ranked[book.arm.policy] = ranked
        # Every arm buys the same gold, as much as it would alone.
        self._checks = gold.for_hit(project, worker, self._turn) if self._ranked else []

    def advice(self) -> Choose | Reason:
        """Return the recheck of the arms' rankings, or why there is no HIT."""
        return self._choose if self._ranked else self.why_nothing()

    def why_nothing(self) -> Reason:
        reasons = {ranker.why_nothing() for ranker in self._rankers.values()}
        reasons |= {Reason.DECLINED} if self._is_declined else set()
        return next((reason for reason in _REASONS if reason in reasons), Reason.NOTHING_LEFT)

    def _choose(self, ledger: Ledger, worker: Worker, now: datetime) -> dict[int, list[str]]:
        """Return the questions to ask, each with the arms that chose it. The project is locked."""
        project, stock = ledger.project, Stock(ledger.project, worker)
        size = eligibility.room(project, worker, project.hit_size)
        wanting = [book for book in books.read(ledger, now) if book.arm.policy in self._ranked]
        # Where the turns do not come out even, those that have spent least get one more.
        wanting.sort(key=lambda book: (-book.free_money, random.random()))
        admissions = {book.arm.policy: Admission(book, size, project.price) for book in wanting}
        checks = eligibility.unmet_among(worker, linking.without_answered(worker, self._checks))
        checks = [question for question in checks if question.role == Question.Role.GOLD][:size]
        lists = [self._in_order(book, worker) for book in wanting]
        stock.load([*self._checks, *(n for ranked in lists for n in ranked[: 2 * self._turn])])
        turns = {
            book.arm.policy: self._admitted(book, admissions[book.arm.policy], ranked, stock)
            for book, ranked in zip(wanting, lists, strict=True)
        }

        asked: dict[int, list[str]] = {}
        sales = []
        while turns and len(asked) < size - len(checks):
            for arm, picks in list(turns.items()):
                if (number := next(picks, None)) is None:
                    del turns[arm]
                elif number in stock.stored:
                    sales.append(Sale(arm, stock.questions[number], stock.stored[number]))
                elif number in asked or len(asked) < size - len(checks):
                    asked.setdefault(number, []).append(arm)
        # Gold is not asked on its own, unless it fills the HIT.
        for question in checks if asked or len(checks) == size else ():
            if buyers := _buyers(admissions, stock, question.number):
                asked[question.number] = buyers
        if sales:
            books.record(project, stock, worker, project.price, sales)
            ending.finish_if_done(project)
            sql.update(project, "state", "ending")
            background.wake()
            self.has_sold = True
        return asked

    def _in_order(self, book: Book, worker: Worker) -> list[int]:
        """The ranking knew nothing of holds taken since, so those questions go to the back."""
        ranked = [number for number in self._ranked[book.arm.policy] if number not in self._checks]
        ranked = linking.without_answered(worker, ranked)
        is_newly_held = book.held(ranked) > self._rankers[book.arm.policy].ledger.held(ranked)
        return [ranked[row] for row in np.argsort(is_newly_held, kind="stable")]

    def _admitted(
        self, book: Book, admission: Admission, ranked: list[int], stock: Stock
    ) -> Iterator[int]:
        """Yield the arm's questions, best first, as far as its limits and its share allow."""
        arm = book.arm.policy
        ranker = self._rankers[arm]
        rooms = (ranker.caps(np.array(ranked, int)) - book.held(ranked)).tolist()
        for place, (number, room) in enumerate(zip(ranked, rooms, strict=True)):
            if admission.is_used_up:
                return
            if number not in stock.questions:
                stock.load(ranked[place : 2 * place + 2 * self._turn])
            if not (stock.is_for_sale(arm, number) and stock.count(arm, number) < room):
                continue
            if admission.admit(stock.question(arm, number)):
                yield number


def admit_late(
    ledger: Ledger, hit: Hit, late: list[Question], room: int, now: datetime
) -> dict[Question, list[str]]:
    """Return up to `room` of a late HIT's answers, each with the arms that can still buy it."""
    stock = Stock(ledger.project)
    stock.add(late)
    admissions = {
        book.arm.policy: Admission(book, room, hit.price) for book in books.read(ledger, now)
    }
    admitted: dict[Question, list[str]] = {}
    for question in late:
        chose_it = {arm: admissions[arm] for arm in hit.arms_of(question.number)}
        if len(admitted) < room and (buyers := _buyers(chose_it, stock, question.number)):
            admitted[question] = buyers
    return admitted


def _buyers(admissions: dict[str, Admission], stock: Stock, number: int) -> list[str]:
    return [arm for arm, each in admissions.items() if each.admit(stock.question(arm, number))]
