"""Grouping the marks of a question's answers into candidates, each of which may be one object.

The grouping looks at places alone, so it is done once for a fit. The order of the answers plays no
part in it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.kinds.regions.geometry import NEIGHBOURS, distinct, neighbours, one_to_one, overlap
from assignment.kinds.regions.marks import Marks

#: A place's support comes from so many of the nearest.
_SUPPORTERS = 8
#: One answer can have so many objects piled on one place, and have each merged with others'.
_LAYERS = 6
#: About so many marks are grouped at a time, which is quicker than all at once and needs less room.
_BATCH = 20_000
#: A fit groups the same answers twice: to learn from them, and to infer their results.
_GROUPED: WeakKeyDictionary[Answers, tuple[Marks, Ints, Ints]] = WeakKeyDictionary()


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
        if answers not in _GROUPED:
            _GROUPED[answers] = _grouped(answers, axes, least)
        return cls(answers, *_GROUPED[answers])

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


def _grouped(answers: Answers, axes: int, least: float) -> tuple[Marks, Ints, Ints]:
    """Return the `marks`, `of_mark` and `question` of `Candidates`."""
    marks = Marks.of(np.concatenate([answers.given, answers.known_values]), axes)
    question = np.concatenate([answers.question, np.flatnonzero(answers.is_known)])[marks.row]
    order = np.argsort(question, kind="stable")
    cuts = np.unique(np.searchsorted(question[order], question[order[_BATCH::_BATCH]]))
    leader, done = np.empty(len(order), np.intp), 0
    for batch in np.split(order, cuts):  # Each holds whole questions, and is put in order in place.
        first, place = distinct(question[batch], *marks.edges[batch].T)
        # A known value has no fingerprints, and takes those of the answers at the same places.
        words = np.zeros(len(first), np.int64)
        np.maximum.at(words, place, marks.words[batch])
        marks.words[batch] = words[place]
        places = _Places(question[batch[first]], marks.edges[batch[first]], least)
        led = places.grouped(place, marks.row[batch], marks.row[batch] >= len(answers))
        leader[batch] = done + distinct(question[batch], led)[1]
        batch[:] = batch[np.lexsort((marks.label[batch], place, leader[batch]))]
        done = leader[batch].max(initial=done - 1) + 1
    of_mark = leader[order]
    return marks.take(order), of_mark, question[order[np.diff(of_mark, prepend=-1) > 0]]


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

        leaders = self._leaders(everywhere[_unbeaten(one, other, rank)], rank)
        followed = self._followed(place, answer, leaders)
        for _ in range(_LAYERS - 1):
            if not len(left := np.unique(place[followed < 0])):
                break
            leaders = np.concatenate([leaders, self._leaders(left, rank)])
            again = np.isin(self.question, self.question[left])[place]
            followed[again] = self._followed(place[again], answer[again], leaders)
        return np.where(followed < 0, len(leaders) + np.arange(len(place)), followed)

    def _leaders(self, places: Ints, rank: Ints) -> Ints:
        """Return the places that overlap no better leader. This is non-maximum suppression."""
        while not (is_kept := _unbeaten(*self._close(places, places)[:2], rank[places])).all():
            places = places[is_kept]
        return places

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


def _unbeaten(one: Ints, other: Ints, rank: Ints) -> Bools:
    """Return which places stay, where of each pair the one with the higher `rank` must go.

    A place falls only to one that stays, so a chain of overlaps is not swallowed whole.
    """
    is_kept, is_open = np.ones(len(rank), bool), rank[one] > rank[other]
    while is_open.any():
        one, other = one[is_open], other[is_open]
        is_challenged = np.bincount(one, minlength=len(rank)) > 0
        is_kept[one[~is_challenged[other]]] = False
        is_open = is_kept[one] & is_kept[other]
    return is_kept
