"""A guarantee: what the requester must label before a promise about the results is kept.

Each promise rests on one or two `Sweep`s, which bound the mistakes that are left among the results
as they stood when it was asked for. Any result that is new or has changed since is taken to be
wrong until it is labelled. The promise is met when it holds in the worst case within those bounds.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from assignment.arrays import TOLERANCE, Bools, Floats, Ints
from assignment.quality.sweep import Sweep

#: The chance that a guarantee is ever met and false. We state 95% certainty. The bound is tight, so
#: at a risk of 5% half of all trials of a few hundred guarantees would seem to refute it.
RISK = 0.035
#: The sweeps, by what they pass over: every result, those that are the target, and the others.
ALL, TARGET, REST = "all", "target", "rest"
#: Allowances for precision and recall suppose this share of the targets that the model expects.
CAUTION = 0.9
#: Recall needs some bound on the false targets, even where no precision was asked for.
LOOSE_PRECISION = 0.8
#: The labelling that is left is estimated from this many guesses at where the mistakes lie.
GUESSES = 8


class Promise(NamedTuple):
    """The least accuracy, and the least precision and recall of a target. None promises nothing."""

    accuracy: float | None = None
    precision: float | None = None
    recall: float | None = None


@dataclass(frozen=True, eq=False)
class Findings:
    """What is known today, as one sweep sees it. The arrays are (n,), by question."""

    #: The questions whose result is now of the kind that the sweep passes over.
    counts: Bools
    #: Those that the requester has labelled, and those that they could not tell.
    is_labelled: Bools
    is_skipped: Bools
    #: Those that have been removed or replaced, so that the swept result can no longer be judged.
    is_gone: Bools
    #: Whether a label has shown the swept result to be right, or to be a mistake.
    was_right: Bools
    was_wrong: Bools
    #: Whether the result is not the one that was swept.
    has_changed: Bools


class Standing(NamedTuple):
    is_met: bool
    #: The questions to label next, in order. More may fall due as these are labelled.
    queue: Ints
    #: About how many are still to be labelled in all.
    to_label: int
    #: Unlabelled results that are new or have changed, and skipped ones that count as mistakes.
    changed: int = 0
    skipped: int = 0
    #: Whether labels have shown more mistakes outside a sweep than it allowed.
    is_refuted: bool = False


def draw(
    promise: Promise,
    has_result: Bools,
    is_labelled: Bools,
    confidence: Floats,
    rng: np.random.Generator,
    target: tuple[Bools, Floats] | None = None,
) -> dict[str, Sweep]:
    """Return the sweeps that the promise needs, by name. The arrays are (n,).

    Precision and recall need `target`: whether each result is the target, and its chance of truly
    being so. Their allowances are guesses, which `standing` checks against what is then found.
    """
    wanted: dict[str, tuple[Bools, Floats, float]] = {}
    if promise.accuracy is not None:
        wanted[ALL] = has_result, 1 - confidence, (1 - promise.accuracy) * has_result.sum()
    if target is not None:
        is_target, chance = target
        expected = CAUTION * chance[has_result & is_target].sum()
        false = (1 - (promise.precision or LOOSE_PRECISION)) * expected
        wanted[TARGET] = has_result & is_target, 1 - chance, false
        if recall := promise.recall:
            missed = (1 - recall) / recall * (expected - false)
            wanted[REST] = has_result & ~is_target, chance, missed
    sweeps = {}
    for name, (counts, doubt, allowance) in wanted.items():
        rows, most = np.flatnonzero(counts & ~is_labelled), int(allowance + TOLERANCE)
        sweeps[name] = Sweep.draw(rows, doubt[rows].clip(0, 1), most, RISK / len(wanted), rng)
    return sweeps


def standing(
    promise: Promise,
    sweeps: Mapping[str, Sweep],
    findings: Mapping[str, Findings],
    *,
    looks_ahead: bool = True,
) -> Standing:
    """Return whether the promise is met and, if it is not, what to label.

    Unless it `looks_ahead`, which takes most of the time, `to_label` counts only the queue.
    """
    parts = {name: _Progress(sweep, findings[name]) for name, sweep in sweeps.items()}
    sizes = {name: int(each.found.counts.sum()) for name, each in parts.items()}
    changed = int(np.any([each.changed for each in parts.values()], axis=0).sum())
    skipped = int(np.any([each.skipped for each in parts.values()], axis=0).sum())
    nothing = np.empty(0, np.intp)
    if not _broken(promise, sizes, {name: each.most_left for name, each in parts.items()}):
        return Standing(True, nothing, 0, changed, skipped)
    if any(each.is_refuted for each in parts.values()):
        return Standing(False, nothing, 0, changed, skipped, is_refuted=True)

    # Low tickets come first: that is a sample of all the results, and then ever less sure ones.
    tickets, due = np.concatenate([each.waiting for each in parts.values()], axis=1)
    due = due[np.argsort(tickets)].astype(np.intp)
    if len(due) and not looks_ahead:
        return Standing(False, _distinct(due), len(_distinct(due)), changed, skipped)
    more = _beyond_the_sweeps(promise, sizes, parts)
    queue = _distinct(np.concatenate([due, more]))
    guesses = np.any([each.guessed_due() for each in parts.values()], axis=0)
    guesses[:, queue] = True
    to_label = round(guesses.sum() / GUESSES)
    return Standing(False, _distinct(due) if len(due) else queue, to_label, changed, skipped)


class _Progress:
    """How far one sweep has come, and what it proves."""

    def __init__(self, sweep: Sweep, found: Findings) -> None:
        self.sweep, self.found, rows = sweep, found, sweep.questions
        # A result that is drawn and cannot be judged is taken to be a catch.
        is_lost = found.is_skipped | found.is_gone
        self.is_catch = (found.was_wrong | (is_lost & ~found.was_right))[rows]
        is_due = sweep.due(self.is_catch)
        self.can_ask = ~(found.is_labelled | is_lost)[rows]
        is_waiting = is_due & self.can_ask
        #: (2, k) the tickets and the numbers of the questions that are due and have no label.
        self.waiting = np.array([sweep.ticket[is_waiting], rows[is_waiting]])

        was_drawn, is_unlabelled = np.zeros_like(found.counts), found.counts & ~found.is_labelled
        was_drawn[rows[is_due]] = True
        self.changed = is_unlabelled & (found.has_changed | found.is_gone)
        self.skipped = is_unlabelled & found.is_skipped & was_drawn
        #: Those that count as mistakes, and those that only the sweep vouches for.
        self.suspect = self.changed | self.skipped
        self.undrawn = is_unlabelled & ~self.suspect & ~was_drawn
        #: A mistake that escaped the sweep, and was found by other means, is one less to allow for.
        self.escaped = sweep.allowance - int((found.was_wrong[rows] & ~is_due).sum())

        self.is_refuted = not is_waiting.any() and self.escaped < 0
        self.most_left = int(is_unlabelled.sum())
        if not is_waiting.any() and not self.is_refuted:
            self.most_left = int(self.suspect.sum() + min(self.escaped, self.undrawn.sum()))

    @property
    def doubt(self) -> Floats:
        """The sweep's (m,) doubts, scaled so that they expect as many mistakes as labels found."""
        rows, doubt = self.sweep.questions, self.sweep.doubt
        wrong, right = self.found.was_wrong[rows], self.found.was_right[rows]
        return (doubt * (wrong.sum() + 2) / (doubt[wrong | right].sum() + 2)).clip(1e-6, 1)

    def guessed_due(self) -> Bools:
        """Return (GUESSES, n) the unlabelled questions that the sweep may come to draw."""
        rng, doubt = np.random.default_rng(0), self.doubt
        guesses = np.zeros((GUESSES, len(self.suspect)), bool)
        for guess in guesses:
            is_catch = self.is_catch | (self.can_ask & (rng.random(len(doubt)) < doubt))
            guess[self.sweep.questions] = self.sweep.due(is_catch) & self.can_ask
        return guesses


def _beyond_the_sweeps(
    promise: Promise, sizes: Mapping[str, int], parts: Mapping[str, _Progress]
) -> Ints:
    """Return what is expected to need a label besides those that the sweeps draw.

    That is changed results, and then the least sure: each mistake found makes room for one suspect.
    """

    def expected_left(each: _Progress, doubt: Floats, labelled: Ints) -> float:
        undrawn = each.undrawn[labelled]
        escaped = max(each.escaped - doubt[labelled][undrawn].sum(), 0)
        unknown = min(escaped, each.undrawn.sum() - undrawn.sum())
        return float(each.suspect.sum() - each.suspect[labelled].sum() + unknown)

    def broken_after(labelled: Ints) -> set[str]:
        left = {name: expected_left(each, doubts[name], labelled) for name, each in parts.items()}
        return _broken(promise, sizes, left)

    doubts = {name: each.suspect.astype(float) for name, each in parts.items()}
    for name, each in parts.items():
        rows = each.sweep.questions
        doubts[name][rows] += each.doubt * each.undrawn[rows]
    if not (names := broken_after(np.empty(0, np.intp))):
        return np.empty(0, np.intp)
    worth = np.max([doubts[name] * ~parts[name].found.is_skipped for name in names], axis=0)
    order = np.argsort(-worth, kind="stable")[: np.count_nonzero(worth)]
    low, high = 0, len(order)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if broken_after(order[:middle]) else (low, middle)
    return order[:high]


def _broken(promise: Promise, sizes: Mapping[str, int], left: Mapping[str, float]) -> set[str]:
    """Return the sweeps of the promises that would fail, if each left so many mistakes."""
    names = set()
    for name, least in ((ALL, promise.accuracy), (TARGET, promise.precision)):
        if least is not None and left[name] > (1 - least) * sizes[name] + TOLERANCE:
            names.add(name)
    if promise.recall is not None:
        found = sizes[TARGET] - left[TARGET]
        if promise.recall * (found + left[REST]) > found + TOLERANCE:
            names |= {TARGET, REST}
    return names


def _distinct(numbers: Ints) -> Ints:
    return numbers[np.sort(np.unique(numbers, return_index=True)[1])]
