"""Grouping the marks of a question's answers into candidates, each of which may be one object.

The grouping looks at places alone, so it is done once for a fit. The order of the answers plays no
part in it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.kinds.regions.geometry import NEIGHBOURS, distinct, neighbours, one_to_one, overlap
from assignment.kinds.regions.marks import Marks

#: A place's support comes from so many of the nearest.
_SUPPORTERS = 8
#: One answer can have so many objects piled on one place, and have each merged with others'.
_LAYERS = 4


@dataclass(frozen=True, eq=False)
class Candidates:
    """Some questions' marks, in candidates. A candidate has at most one mark of each answer.

    A known value takes part as one more answer, which follows the real ones.
    """

    answers: Answers
    marks: Marks  # in the order of their candidates. A mark's `row` is its answer's.
    of_mark: Ints  # (marks,) each one's candidate
    question: Ints  # (candidates,) in rising order

    @classmethod
    def of(cls, answers: Answers, axes: int, least: float) -> Self:
        """`least` is the intersection over union at which a mark may join a candidate."""
        marks = Marks.of(np.concatenate([answers.given, answers.known_values]), axes)
        question = np.concatenate([answers.question, np.flatnonzero(answers.is_known)])[marks.row]
        first, place = distinct(question, *marks.edges.T)
        # A known value has no fingerprints, and takes those of the answers at the same places.
        words = np.zeros(len(first), np.int64)
        np.maximum.at(words, place, marks.words)
        marks = marks._replace(words=words[place])
        places = _Places(question[first], marks.edges[first], least)
        leader = places.grouped(place, marks.row, marks.row >= len(answers))
        first, of_mark = distinct(question, leader)
        order = np.lexsort((marks.label, place, of_mark))
        return cls(answers, marks.take(order), of_mark[order], question[first])

    def __len__(self) -> int:
        return len(self.question)

    @cached_property
    def given(self) -> Ints:
        """(questions,) how many answers each has."""
        return np.bincount(self.answers.question, minlength=self.answers.n_questions)

    @cached_property
    def is_truth(self) -> Bools:
        """(marks,) whether each belongs to a known value."""
        return self.marks.row >= len(self.answers)

    @cached_property
    def worker(self) -> Ints:
        """(marks,) who made each. It means nothing for a known value's."""
        return np.append(self.answers.worker, 0).take(self.marks.row, mode="clip")

    @cached_property
    def votes(self) -> Floats:
        """(candidates,) how many workers marked each."""
        return self.total(~self.is_truth)

    @cached_property
    def is_true(self) -> Bools:
        """(candidates,) whether each is in its question's known value."""
        return self.total(self.is_truth) > 0

    @cached_property
    def is_checked(self) -> Bools:
        """(marks,) whether each is a worker's, and has another mark to be compared with."""
        return ~self.is_truth & (self.votes + self.is_true > 1)[self.of_mark]

    def mean(self, of_marks: Floats) -> Floats:
        """Return (candidates,) the mean over each one's marks."""
        return self.total(of_marks) / (self.votes + self.is_true)

    def total(self, of_marks: Floats | Bools) -> Floats:
        """Return (candidates,) the sum over each one's marks."""
        return sum_by(self.of_mark, of_marks, len(self))


@dataclass(frozen=True, eq=False)
class _Places:
    """The distinct regions that were marked."""

    question: Ints
    edges: Floats
    least: float

    def grouped(self, place: Ints, answer: Ints, is_truth: Bools) -> Ints:
        """Return (marks,) a number that the marks of one candidate share.

        True places lead, and then the best supported. Each mark follows the closest leader that no
        other mark of its answer follows, and those that are left over choose more leaders.
        """
        everywhere = np.arange(len(self.question))
        votes = np.bincount(place, minlength=len(everywhere))
        one, other, shared = self._close(everywhere, everywhere, _SUPPORTERS)
        support = sum_by(one, votes[other] * shared**2, len(votes)) + votes
        support[place[is_truth]] = np.inf
        rank = np.argsort(np.argsort(-support.round(9), kind="stable"))

        leaders, left = np.empty(0, np.intp), np.arange(len(place))
        for _ in range(_LAYERS):
            more = self._leaders(np.unique(place[left]), rank)
            leaders = np.concatenate([leaders, more])
            left = left[self._followed(place[left], answer[left], more) < 0]
        followed = self._followed(place, answer, leaders)
        return np.where(followed < 0, len(leaders) + np.arange(len(place)), followed)

    def _leaders(self, places: Ints, rank: Ints) -> Ints:
        """Return the places that overlap no better leader. This is non-maximum suppression."""
        while True:
            one, other, _ = self._close(places, places)
            is_beaten = rank[places[one]] > rank[places[other]]
            one, other = one[is_beaten], other[is_beaten]
            if not len(one):
                return places
            # A place falls only to one that is itself unbeaten, so a chain is not swallowed whole.
            is_kept = np.ones(len(places), bool)
            while len(one):
                is_kept[one[~np.isin(other, one)]] = False
                is_open = is_kept[one] & is_kept[other]
                one, other = one[is_open], other[is_open]
            places = places[is_kept]

    def _followed(self, place: Ints, answer: Ints, leaders: Ints) -> Ints:
        """Return (marks,) the position in `leaders` that each follows, or -1."""
        mark, leader, shared = self._close(place, leaders)
        order = np.lexsort((place[mark], leader, -shared))
        mark, leader = mark[order], leader[order]
        kept = one_to_one(mark, answer[mark] * len(leaders) + leader)
        followed = np.full(len(place), -1)
        followed[mark[kept]] = leader[kept]
        return followed

    def _close(self, some: Ints, others: Ints, most: int = NEIGHBOURS) -> tuple[Ints, Ints, Floats]:
        """Return pairs of positions in the two lists of places, and how far each pair overlaps."""
        ours, theirs = self.edges[some], self.edges[others]
        one, other = neighbours(ours, self.question[some], theirs, self.question[others], most)
        shared = overlap(ours[one], theirs[other])
        is_close = shared >= self.least
        return one[is_close], other[is_close], shared[is_close]
