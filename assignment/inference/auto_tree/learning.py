"""EM: from the answers to the workers' odds and the labels' frequencies."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, sum_by
from assignment.inference.auto_tree.block import Block
from assignment.inference.auto_tree.frequency import FrequencyPrior
from assignment.inference.auto_tree.hedges import stop_correlation
from assignment.inference.auto_tree.odds import Derivatives, Odds
from assignment.inference.auto_tree.paths import Paths
from assignment.inference.auto_tree.walks import Walks

# Results stop changing well before the parameters do, and a fixed number keeps refits predictable.
PASSES = 12
# This many are enough from an earlier fit.
WARM_PASSES = 2
# Steps are short, so the parameters need this many passes to come near enough to learn priors from.
FIRST_PASSES = 2
MAX_HALVINGS = 3
# Learning how far workers stop together costs as much as a pass, so it is done once in this many.
HEDGING_PASSES = 3


class Parameters(NamedTuple):
    frequency: Floats  # (labels,)
    stray: Odds
    stop: Odds

    def halfway_to(self, other: Self) -> Self:
        odds = self.stray.halfway_to(other.stray), self.stop.halfway_to(other.stop)
        return type(self)((self.frequency + other.frequency) / 2, *odds)


class Expectation(NamedTuple):
    """The E step: what the answers say, under some parameters."""

    log_likelihood: float
    counts: Floats  # (labels,) questions of which each label is the truth
    right: Floats  # (workers + 1,) answers that are the truth
    stray: Derivatives
    stop: Derivatives

    @classmethod
    def of(cls, tree: Paths, blocks: Sequence[Block], at: Parameters) -> Self:
        frequency, slots = tree.under(at.frequency), len(at.stray.worker)
        total, rise, right = 0.0, np.zeros(tree.size), np.zeros(slots)
        nothing = np.zeros((len(tree.path) + 1, slots))
        stray = stop = Derivatives(nothing, nothing, np.zeros(slots))
        for block in blocks:
            cells, walks = block.cells, Walks(tree, block.said, at.stray, at.stop)
            posterior = block.posterior(walks.likelihood, block.weight, frequency, use_known=True)
            under = posterior.under[cells.step]
            total += posterior.log_total.sum()
            # What a question's own prior explains says nothing of the frequencies.
            rise += cells.rise_by_node(posterior.density / block.lift(frequency), tree.size)
            right += sum_by(block.said.worker, under[-1], slots)
            straying, stopping = walks.derivatives(under, block.weight)
            stray, stop = stray.plus(straying), stop.plus(stopping)
        counts = np.maximum(tree.ancestry @ rise, 0)[tree.end] * at.frequency
        return cls(total, counts, right, stray, stop)


class Priors(NamedTuple):
    frequency: FrequencyPrior
    stray_spread: float
    stop_spread: float
    machine: Bools  # (workers + 1,)
    stop_correlation: float = 0.0

    def objective(self, at: Parameters, seen: Expectation) -> float:
        """Return the log posterior of the parameters, with the truths summed out."""
        return (
            seen.log_likelihood
            + self.frequency.log_density(at.frequency)
            + at.stray.log_prior(self.stray_spread)
            + at.stop.log_prior(self.stop_spread)
        )

    def step(self, at: Parameters, seen: Expectation) -> Parameters:
        """Make the M step, which is exact for the frequencies and one of Newton's for the odds."""
        return Parameters(
            self.frequency.best(seen.counts),
            at.stray.step(seen.stray, self.stray_spread, self.machine),
            at.stop.step(seen.stop, self.stop_spread, self.machine),
        )

    def learn(self, at: Parameters, seen: Expectation) -> Self:
        """Return the spreads and weights that suit these parameters, by empirical Bayes."""
        return self._replace(
            frequency=self.frequency.learn(seen.counts),
            stray_spread=at.stray.learn_spread(seen.stray.information, self.stray_spread),
            stop_spread=at.stop.learn_spread(seen.stop.information, self.stop_spread),
        )


class Earlier(NamedTuple):
    """What a fit starts from, where there has been one of fewer answers."""

    at: Parameters
    stray_spread: float
    stop_spread: float
    counts: Floats  # as in `Expectation`


def start(tree: Paths, answers: Answers) -> tuple[Parameters, Priors]:
    """Return the start, where all workers are newcomers and labels are as common as their votes."""
    frequency, votes = FrequencyPrior.first(tree, answers)
    odds, spread = Odds.zero(answers.n_workers + 1, len(tree.path)), constants.WALK_SPREAD
    priors = Priors(frequency, spread, spread, np.append(answers.machine, False))
    return Parameters(frequency.best(votes), odds, odds), priors


def climb(
    tree: Paths, blocks: Sequence[Block], priors: Priors, at: Parameters, seen: Expectation
) -> tuple[Parameters, Expectation]:
    """Make one pass of EM. Newton's step can overshoot, so it is halved if the objective falls."""
    proposed = priors.step(at, seen)
    for _ in range(MAX_HALVINGS):
        then = Expectation.of(tree, blocks, proposed)
        if priors.objective(proposed, then) >= priors.objective(at, seen):
            return proposed, then
        proposed = at.halfway_to(proposed)
    return at, seen


def allow_for_hedges(tree: Paths, blocks: Sequence[Block], at: Parameters) -> float:
    """Learn the correlation between stops, discount the blocks' hedges by it, and return it."""
    frequency = tree.under(at.frequency)
    likelihoods = [Walks(tree, block.said, at.stray, at.stop).likelihood for block in blocks]
    stops = [
        block.hedges.stops(block.posterior(each, block.weight, frequency, use_known=True).under)
        for block, each in zip(blocks, likelihoods, strict=True)
    ]
    correlation = stop_correlation(stops)
    for block, likelihood in zip(blocks, likelihoods, strict=True):
        block.allow_for_hedges(likelihood, correlation)
    return correlation


def learn(
    tree: Paths, answers: Answers, blocks: Sequence[Block], earlier: Earlier | None = None
) -> tuple[Parameters, Priors, Expectation]:
    at, priors = start(tree, answers)
    if not _any_comparable(answers):
        # Lone answers cannot tell a common label from a habit, nor a rare one from a slip. So all
        # workers stay newcomers, and all labels are about as likely: the votes only settle ties.
        even = 1 + at.frequency * ~tree.is_inner
        at = at._replace(frequency=even / even.sum())
        return at, priors, Expectation.of(tree, blocks, at)

    if earlier:
        at, stray, stop, counts = earlier
        frequency = priors.frequency.learn(counts)
        priors = priors._replace(frequency=frequency, stray_spread=stray, stop_spread=stop)
    for done in range(WARM_PASSES if earlier else PASSES):
        if done == 0 or (done % HEDGING_PASSES == 0 and tree.is_inner.any()):
            priors = priors._replace(stop_correlation=allow_for_hedges(tree, blocks, at))
            seen = Expectation.of(tree, blocks, at)
        at, seen = climb(tree, blocks, priors, at, seen)
        if earlier or done >= FIRST_PASSES:
            priors = priors.learn(at, seen)
    return at, priors, seen


def _any_comparable(answers: Answers) -> bool:
    """Return whether any answer has another, a known label or a prior to be compared with."""
    witnesses = np.diff(answers.by_question[1]) + (answers.known >= 0)
    return answers.prior is not None or bool((witnesses > 1).any())
