"""Where an object's edges are. A span's ends are chosen among those given, and a box's averaged."""

from typing import NamedTuple, Self

import numpy as np
from scipy.special import fdtr

from assignment.arrays import Floats, Ints, sum_by
from assignment.kinds.regions import priors
from assignment.kinds.regions.ballots import ROUNDS, Ballot, pooled
from assignment.kinds.regions.candidates import Candidates
from assignment.kinds.regions.geometry import extents
from assignment.kinds.regions.lexicon import Lexicon, cuts_a_word
from assignment.kinds.regions.marks import Marks

#: How a mark lies against a span.
EXACT, SHORTER, LONGER, SHIFTED = range(4)
#: The shares of the last three among inexact marks.
_STRAYING = np.array(priors.USUAL_ENDS[1:]) / sum(priors.USUAL_ENDS[1:])


class Placed(NamedTuple):
    """Where some candidates are."""

    #: A row for each candidate, whose confidence is the chance that its edges are right.
    objects: Marks
    say: Floats  # (marks,) the share of a vote that each has on its candidate's label
    evidence: Floats  # (candidates,) what their words say, as log odds that each is an object


class Ends(NamedTuple):
    """What is learnt of the workers' spans."""

    habit: Floats  # (workers + 1, 4) how often a worker's spans lie in each way against the truth
    cutting: float  # the factor by which cutting a word lowers the odds that a span is right

    @classmethod
    def fit(cls, found: Candidates, exists: Floats) -> Self:
        slots, ballot = found.answers.n_workers + 1, Ballot.of(found, *found.marks.edges.T)
        # Until there are many spans, nothing is held against one that cuts a word.
        share = (cuts_a_word(found.marks.words).sum() + priors.PRIOR_MARKS) / (
            len(found.of_mark) + priors.PRIOR_MARKS
        )
        ends = cls(
            np.tile(priors.USUAL_ENDS, (slots, 1)), min(share / priors.USUAL_CUTTING, 1) ** 2
        )
        weight, lie = exists[found.of_mark] * found.is_checked, _lie(ballot)
        for _ in range(ROUNDS):
            chance = ends._posterior(ballot, lie, 1.0)[ballot.option]
            lies = sum_by(ballot.mark * 4 + lie, chance, 4 * len(weight)).reshape(-1, 4)
            lies[:, 1:] += (1 - lies.sum(axis=1, keepdims=True)).clip(0) * _STRAYING
            columns = zip(lies.T, priors.USUAL_ENDS, strict=True)
            habit = [pooled(found.worker, seen, weight, usual, slots) for seen, usual in columns]
            ends = ends._replace(habit=np.column_stack(habit))
        return ends

    @property
    def accuracy(self) -> Floats:
        """(workers + 1,) how often each one's edges are right."""
        return self.habit[:, EXACT]

    def place(self, found: Candidates, lexicon: Lexicon) -> Placed:
        ballot = Ballot.of(found, *found.marks.edges.T)
        lie, spans = _lie(ballot), found.marks.take(ballot.example)
        odds = lexicon.odds(spans)
        evidence = np.log1p(ballot.total(self._posterior(ballot, lie, 1.0) * (odds - 1)))
        chance = self._posterior(ballot, lie, odds)
        objects = spans._replace(confidence=chance).take(ballot.best(chance))
        is_exact = (objects.edges[found.of_mark] == found.marks.edges).all(axis=1)
        say = np.where(is_exact, 1, priors.SAY_OF_INEXACT)
        return Placed(objects._replace(row=found.question), say, evidence)

    def proposals(self, found: Candidates, exists: Floats) -> Marks:
        """Return each span that was proposed, with the chance that it is a true object's."""
        ballot = Ballot.of(found, *found.marks.edges.T)
        chance = self._posterior(ballot, _lie(ballot), 1.0) * exists[ballot.candidate]
        return found.marks.take(ballot.example)._replace(confidence=chance)

    def _posterior(self, ballot: Ballot, lie: Ints, odds: Floats | float) -> Floats:
        """Return (options,) the probability that each is its object's span exactly."""
        found = ballot.candidates
        worker = np.minimum(found.worker, len(self.habit) - 1)[ballot.mark]
        likelihood = self.habit * [1, *[priors.COINCIDENCE] * 3]
        # Under a span that nobody proposed, every mark has strayed, in one way or another.
        one_way = priors.COINCIDENCE * float(_STRAYING @ _STRAYING)
        support = np.log(likelihood / ((1 - self.accuracy) * one_way)[:, None])[worker, lie]
        # A word that was cut is likely a slip of the hand, unless it is so in every answer.
        given = found.given[found.question[ballot.candidate]]
        is_agreed = sum_by(ballot.option, lie == EXACT, len(given)) == given
        is_meant = is_agreed | found.is_true[ballot.candidate]
        is_suspect = cuts_a_word(found.marks.words[ballot.example]) & ~is_meant
        doubt = np.where(is_suspect, self.cutting, 1)
        return ballot.posterior(odds * doubt, 1 / one_way, support) * np.sqrt(doubt)


class Corners(NamedTuple):
    """What is learnt of the workers' boxes."""

    variance: Floats  # (workers + 1,) of an edge, in units of the box's own width or height

    @classmethod
    def fit(cls, found: Candidates, exists: Floats) -> Self:
        slots, usual = found.answers.n_workers + 1, priors.USUAL_SLOPPINESS**2
        corners = cls(np.full(slots, usual))
        trust: Floats = np.ones(len(found.of_mark))
        weight = exists[found.of_mark] * found.is_checked
        for _ in range(ROUNDS):
            _, _, squares, trust = corners._average(found, trust)
            corners = cls(pooled(found.worker, trust * squares, weight, usual, slots))
        return corners

    @property
    def accuracy(self) -> Floats:
        """(workers + 1,) how often each one's edges are right."""
        return _close_enough(self.variance)

    def place(self, found: Candidates, lexicon: Lexicon) -> Placed:
        trust: Floats = np.ones(len(found.of_mark))
        for _ in range(4):
            edges, error, _, trust = self._average(found, trust)
        edges[found.of_mark[found.is_truth]] = found.marks.edges[found.is_truth]
        chance = _close_enough(error)
        none = np.zeros(len(found), np.intp)
        objects = Marks(found.question, edges, none, np.where(found.is_true, 1, chance), none)
        return Placed(objects, np.ones(len(trust)), np.zeros(len(found)))

    def _average(self, found: Candidates, trust: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Take one step of EM for Student's t, which trusts a mark less the further out it lies.

        Return the candidates' edges and their variance, and the marks' squared errors and trust.
        """
        own, marked = self.variance.take(found.worker, mode="clip"), found.marks.edges
        weight = np.where(found.is_truth, 1e12, trust / own)
        error = 1 / found.total(weight)
        edges = np.column_stack([found.total(weight * each) * error for each in marked.T])
        off = (marked - edges[found.of_mark]) / np.tile(extents(edges), 2)[found.of_mark]
        squares = np.einsum("ij,ij->i", off, off) / 4 + error[found.of_mark]
        return edges, error, squares, (priors.TAILS + 4) / (priors.TAILS + 4 * squares / own)


def _close_enough(variance: Floats) -> Floats:
    """Return the chance that a box whose edges have this variance overlaps its object by half."""
    chance: Floats = fdtr(4, priors.TAILS, priors.TOLERATED_SLOPPINESS**2 / variance)
    return chance


def _lie(ballot: Ballot) -> Ints:
    """Return (pairs,) how the mark lies against the option."""
    edges = ballot.candidates.marks.edges
    start, end = (edges[ballot.mark] - edges[ballot.example][ballot.option]).T
    is_within, is_around = (start >= 0) & (end <= 0), (start <= 0) & (end >= 0)
    cases = [is_within & is_around, is_within, is_around]
    return np.select(cases, [EXACT, SHORTER, LONGER], SHIFTED)
