"""Run a policy against recorded answers, through the code that serves live HITs.

The policy sees an answer only once it has bought it, and the truth is never passed in.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Bools, Ints
from assignment.boards.board import Board
from assignment.boards.choosing import SHORTLIST
from assignment.errors import InputError, unknown_name
from assignment.field_task import FieldTask
from assignment.fitting import Fit, fit, may_be_warm
from assignment.kinds.choice.task import TALLY, as_field, tallied
from assignment.policies import POLICIES, check
from assignment.policies.policy import round_size
from assignment.replays.market import Market
from assignment.task import Task

ORDERS = ("arrival", "recorded")
# With content, the answers to this share of the questions already teach much.
FIRST_LESSON = 0.1
# Where a board holds only some of the questions, answers are added to it in batches of this share
# of its size, as on a busy site. A question is not asked again while its answer waits.
BATCH_SHARE = 0.02


@dataclass(frozen=True)
class Plan:
    """How a replay spends its budget, which is `answers_per_question` × questions."""

    answers_per_question: float
    policy: str = "auto"
    method: str = "auto"
    order: str = "arrival"
    r_min: int = 1
    r_max: int | None = None
    round_alpha: float = 0.5
    hit_size: int = 4
    # Whether to turn away the workers whom the policy declines.
    decline: bool = True
    # The model is refitted each time the answers have grown by this share.
    refit_growth: float = 0.1
    shortlist: int = SHORTLIST

    def __post_init__(self) -> None:
        if self.order not in ORDERS:
            raise unknown_name("order", self.order, ORDERS)
        if not 0 <= self.answers_per_question < np.inf:
            raise InputError("The answers per question must be a number, 0 or more.")
        if self.r_min < 0:
            raise InputError("r_min cannot be negative.")
        if self.r_max is not None and self.r_max < max(self.r_min, 1):
            raise InputError("r_max must be at least 1, and at least r_min.")
        if not 0 < self.round_alpha <= 1:
            raise InputError("round_alpha must be above 0 and at most 1.")
        if min(self.hit_size, self.shortlist) < 1:
            raise InputError("A HIT and a shortlist must each hold at least one question.")

    def budget(self, n_questions: int) -> int:
        return int(self.answers_per_question * n_questions + 1e-6)


@dataclass(frozen=True, eq=False)
class Replay:
    bought: Ints  # rows of the record, in the order bought
    answers: Answers  # those given free, then those bought
    fit: Fit  # of all of `answers`
    declined: dict[int, str]  # the workers being turned away at the end


def replay(
    task: Task | FieldTask,
    record: Answers,
    plan: Plan,
    seed: int = 0,
    *,
    free: Bools | None = None,
    stop: Callable[[Fit, Answers, Bools], bool] | None = None,
    progress: Callable[[int], object] | None = None,
    vectors: Any = None,
) -> Replay:
    """Buy answers out of `record` as `plan` says. One seed gives one outcome.

    Machines' answers, and the rows marked `free`, are given up front at no cost. Questions
    with a known label are not asked. `stop(fit, answers, open)` is asked at each refit whether
    to finish early, and `progress` is told the size of each purchase. With `vectors`, each refit
    learns from them, as `fit` does.
    """
    field = as_field(task, plan.method)
    check(field, plan.policy, n_questions=record.n_questions)
    if seed < 0:
        raise InputError("The seed cannot be negative.")
    policy = POLICIES[plan.policy]
    budget = plan.budget(record.n_questions)
    market = Market(record, budget, plan.r_min, plan.r_max, policy.is_even, free, progress)
    run = _Run(field, plan, market, np.random.default_rng(seed), stop, vectors)
    if plan.order == "arrival":
        run.in_arrival_order()
    else:
        run.in_recorded_order()
    answers = market.answers()
    fitted = fit(field, answers, vectors=vectors)
    return Replay(market.bought, answers, fitted, run.declined)


class _Run:
    def __init__(
        self,
        field: FieldTask,
        plan: Plan,
        market: Market,
        rng: np.random.Generator,
        stop: Callable[[Fit, Answers, Bools], bool] | None,
        vectors: Any,
    ) -> None:
        self.field, self.plan, self.market, self.rng, self.stop = field, plan, market, rng, stop
        self.policy, self.vectors = POLICIES[plan.policy], vectors
        self.declined: dict[int, str] = {}
        self.stopped = False
        self.fitted: Fit | None = None
        # How many answers that fit had, and how many of those bought the board knows.
        self.n_fitted = self.n_added = 0
        self.needs_model = self.policy.uses_beliefs or stop is not None
        self.has_content = vectors is not None or field.model.weighs_content
        self._first_answers = market.record.n_questions * (FIRST_LESSON if self.has_content else 1)
        # Which questions may be asked: all of them, or the ones that this round still waits for.
        self.wanted = market.needy() if self.policy.uses_rounds else market.open()

    def in_recorded_order(self) -> None:
        """Follow BTSK's protocol: in a round, a chosen question gets its next recorded answer."""
        market = self.market
        while len(needy := np.flatnonzero(market.needy())):
            market.buy(market.next_rows(needy))
        while market.left and market.open().any() and not self.stopped:
            if not len(questions := self._next_round()):
                return
            market.buy(market.next_rows(questions))

    def in_arrival_order(self) -> None:
        """Follow QASCA's protocol: workers visit in a random order, as often as they once did."""
        market = self.market
        rows_of = market.rows_by_worker()
        questions_of = [market.record.question[rows] for rows in rows_of]
        visits = np.repeat(
            np.arange(len(rows_of)), [-(-len(rows) // self.plan.hit_size) for rows in rows_of]
        )
        lenient = False
        while market.left and market.open().any() and not self.stopped:
            before = market.left
            self._refit()
            for worker in self.rng.permutation(visits).tolist():
                if self.stopped or not market.left:
                    return
                if lenient or worker not in self.declined:
                    self._serve(worker, rows_of[worker], questions_of[worker])
            if market.left == before and lenient:
                return
            # Declining must never stall the job, so after a fruitless pass everyone is served.
            lenient = market.left == before

    def _next_round(self) -> Ints:
        market, plan = self.market, self.plan
        if self.policy.uses_rounds:
            return self.policy.next_round(
                self.field.label_task,
                market.answers(),
                market.open(),
                plan.round_alpha,
                market.left,
            )
        # Who will answer is not known yet, so the policy chooses as it would for a newcomer.
        n = market.record.n_questions
        size = round_size(n, plan.round_alpha)
        if self.has_content:
            # Content has to learn between rounds, which therefore start small.
            size = min(size, round_size(int(max(len(market.bought), FIRST_LESSON * n)), 0.25))
        size = min(size, market.left)
        self.wanted = market.open()
        self._refit(shortlist=max(size, plan.shortlist))
        everything = np.full(len(self.board.questions), not self.stopped)
        return self._choose(market.record.n_workers, size, everything)

    def _serve(self, worker: int, rows: Ints, questions: Ints) -> None:
        """Sell one HIT out of a worker's recorded `rows`, whose `questions` are sorted."""
        market = self.market
        offered = ((place := self.place[questions]) >= 0).nonzero()[0]
        if not len(offered := offered[market.unsold[rows[offered]]]):
            return
        allowed = np.zeros(len(self.board.questions), bool)
        allowed[place[offered]] = True
        hit = self._choose(worker, min(self.plan.hit_size, market.left), allowed)
        if not len(hit):
            return
        market.buy(rows[questions.searchsorted(hit)])
        self.place[hit] = -1
        if len(market.bought) - self.n_added >= self.batch:
            self._add_to_board()
        if market.left and (len(market.bought) >= self.refit_at or not self.on_board):
            self._refit()

    def _add_to_board(self) -> None:
        """Fold in the answers that wait, and offer their questions again unless they are done."""
        market = self.market
        bought = self._as_seen(market.record.take(market.bought[self.n_added :]))
        asked, self.n_added = bought.question, len(market.bought)
        self.board.add(asked, bought.worker, bought.given, bought.confidence)
        goal = self.goal if self.policy.uses_rounds else market.ceiling
        is_done = market.count[asked] >= goal[asked]
        self.place[asked] = np.where(is_done, -1, self.board.questions.searchsorted(asked))
        self.wanted[asked[is_done]] = False
        self.on_board -= int(is_done.sum())

    def _as_seen(self, answers: Answers) -> Answers:
        return answers if self.needs_model else tallied(answers)

    def _choose(self, worker: int, k: int, allowed: Bools) -> Ints:
        market = self.market
        return self.board.choose(
            worker,
            k,
            allowed=allowed,
            held=self.none_held,
            r_min=market.r_min,
            spare=market.spare,
            rng=self.rng,
        )

    def _refit(self, shortlist: int | None = None) -> None:
        """Do what the site's background task does: refit, open a round, prepare a board."""
        market, plan = self.market, self.plan
        if plan.order == "arrival" and self.n_added < len(market.bought):
            self._add_to_board()
        field, answers = self.field if self.needs_model else TALLY, self._as_seen(market.answers())
        start = self.fitted if may_be_warm(self.n_fitted, len(answers)) else None
        vectors = self.vectors if self.needs_model else None
        fitted = fit(field, answers, vectors=vectors, start=start, calibrate=False)
        self.fitted, self.n_fitted = fitted, len(answers)
        if plan.decline and plan.order == "arrival":
            self.declined = self.policy.declined(fitted, answers)
        if self.stop and not market.needy().any():
            self.stopped = self.stop(fitted.calibrated(answers), answers, market.open())
        if self.policy.uses_rounds:
            if not self.wanted.any():
                self.wanted[self._next_round()] = True
            self.goal = np.maximum(market.floor, market.count + 1)

        askable = self.wanted & ~(self.policy.passes_over(fitted) & ~market.needy())
        self.board = Board.prepare(
            fitted,
            answers,
            plan.policy,
            open=askable,
            count=market.count,
            r_min=market.r_min,
            size=shortlist or plan.shortlist,
        )
        self.on_board = len(self.board.questions)
        self.none_held = np.zeros(self.on_board, np.intp)
        self.place = np.full(answers.n_questions, -1)
        self.place[self.board.questions] = np.arange(self.on_board)

        spent, partial = len(market.bought), self.on_board < askable.sum()
        # The earliest answers teach too little each to be worth a refit every few of them.
        gap = plan.refit_growth * max(spent, self._first_answers)
        if partial:
            gap = min(gap, self.on_board / 2)
        self.refit_at = spent + gap if self.needs_model or partial else np.inf
        self.n_added, self.batch = spent, BATCH_SHARE * self.on_board if partial else 0
