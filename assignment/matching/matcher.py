"""Matching in the library, by the caller's own names for records and workers."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from assignment.answers import Answers
from assignment.boards.board import Board
from assignment.errors import InputError
from assignment.fitting import Fit, fit
from assignment.kinds.field import Name, numbered
from assignment.matching.pairing.proposing import propose
from assignment.matching.pairing.records import Records
from assignment.matching.task import MatchTask, outcome_of
from assignment.policies import POLICIES
from assignment.task import Task
from assignment.tree import Tree

Table = Mapping[Any, Mapping[str, Any]]
SAME, DIFFERENT = 0, 1


class Membership(NamedTuple):
    cluster: Name  # the id of its first record
    confidence: float  # the chance that the record is in the right cluster


class Matcher:
    """It finds the duplicates in one table, or links two. A table is {id: {column: cell}}.

    `one_each` promises that a record has at most one match. `f_alpha` is the weight of precision.
    """

    def __init__(
        self,
        table: Table,
        right: Table | None = None,
        *,
        one_each: bool = False,
        f_alpha: float = Task.f_alpha,
    ) -> None:
        self.ids = [*table, *(right or ())]
        self._number = numbered(self.ids)
        if shared := [name for name in right or () if name in table]:
            raise InputError(f"The id {shared[0]!r} is in both tables. Give each record its own.")
        is_right = None if right is None else np.arange(len(self.ids)) >= len(table)
        rows = [*table.values(), *(right or {}).values()]
        self._pairs = propose(Records(rows, is_right, one_each))
        self._task = Task(Tree.flat(["same", "different"]), "fscore", SAME, f_alpha)
        self._workers: dict[Name, int] = {}
        self._said: dict[tuple[int, int], int] = {}  # by pair and worker
        self._known: dict[int, int] = {}
        self._fitted: tuple[Fit, Answers] | None = None

    @property
    def pairs(self) -> list[tuple[Name, Name]]:
        """The pairs that were proposed, and any others that have been answered or decided."""
        return self._named(np.arange(len(self._pairs)))

    def next_hit(self, worker: Name, k: int = 4, seed: int = 0) -> list[tuple[Name, Name]]:
        """Return up to k pairs to ask a worker about, best first. None follows from the answers."""
        fitted, answers = self._fit()
        number = self._workers.get(worker, answers.n_workers)
        askable = ~answers.is_known & ~POLICIES["auto"].passes_over(fitted)
        askable[answers.question[answers.worker == number]] = False
        board = Board.prepare(fitted, answers, "auto", open=askable, count=answers.count, r_min=0)
        held, rng = np.zeros_like(board.count), np.random.default_rng(seed)
        hit = board.choose(number, k, allowed=held == 0, held=held, r_min=0, spare=k, rng=rng)
        return self._named(hit)

    def answer(self, worker: Name, one: Name, other: Name, same: bool) -> None:
        """Take a worker's answer, which may be wrong. Their first about a pair is what counts."""
        key = self._pair(one, other), self._workers.setdefault(worker, len(self._workers))
        self._said.setdefault(key, SAME if same else DIFFERENT)
        self._fitted = None

    def decide(self, one: Name, other: Name, same: bool) -> None:
        """Join two records, or keep them apart, whatever else is believed."""
        self._known[self._pair(one, other)] = SAME if same else DIFFERENT
        self._fitted = None

    def clusters(self) -> dict[Name, Membership]:
        found = outcome_of(self._fit()[0]).clusters
        each = zip(self.ids, found.cluster.tolist(), found.confidence.tolist(), strict=True)
        return {name: Membership(self.ids[first], sure) for name, first, sure in each}

    def _named(self, pairs: Any) -> list[tuple[Name, Name]]:
        ends = zip(self._pairs.one[pairs].tolist(), self._pairs.other[pairs].tolist(), strict=True)
        return [(self.ids[one], self.ids[other]) for one, other in ends]

    def _pair(self, one: Name, other: Name) -> int:
        """Return the pair's number, having added it if it was not proposed."""
        if unknown := [name for name in (one, other) if name not in self._number]:
            raise InputError(f"There is no record {unknown[0]!r}.")
        if one == other:
            raise InputError(f"A pair needs two records, and this has {one!r} twice.")
        ends = self._number[one], self._number[other]
        if (found := int(self._pairs.find(*ends))) >= 0:
            return found
        self._pairs = self._pairs.extended(min(ends), max(ends))
        return len(self._pairs) - 1

    def _fit(self) -> tuple[Fit, Answers]:
        if self._fitted is None:
            known = np.full(len(self._pairs), -1)
            known[list(self._known)] = list(self._known.values())
            pair, worker = np.array(list(self._said), int).reshape(-1, 2).T
            sizes: dict[str, Any] = {"n_questions": len(known), "n_workers": len(self._workers)}
            answers = Answers(pair, worker, list(self._said.values()), known=known, **sizes)
            self._fitted = fit(MatchTask(self._task, pairs=self._pairs), answers), answers
        return self._fitted
