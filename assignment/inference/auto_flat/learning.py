"""Fitting: the best effects for the spreads, and the best spreads for the effects, in turn."""

from typing import NamedTuple

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, sum_by
from assignment.inference.auto_flat.effects import (
    Effects,
    Spreads,
    log_softmax,
    prior_mean,
    prior_precision,
)
from assignment.inference.auto_flat.evidence import Evidence
from assignment.inference.auto_flat.objective import expect, maximise
from assignment.inference.auto_flat.spreads import observed_information, updated
from assignment.inference.blocs import ALONE, shares

# The most steps of each search. The spreads are updated between searches. More change few results.
STEPS = 6, 6, 12
# From an earlier fit there is one search, and the spreads are updated for the next fit. With
# fewer steps, the labels' frequencies lag behind while most questions have a lone answer.
WARM_STEPS = (8,)


class Learnt(NamedTuple):
    effects: Effects
    spreads: Spreads
    accuracy: Floats  # (W,)
    skill_variance: Floats  # (W,)
    votes: Floats  # (L,) as in `Evidence`


class Earlier(NamedTuple):
    """What a fit starts from, where there has been one of fewer answers."""

    effects: Effects
    spreads: Spreads
    votes: Floats

    def effects_about(self, mean: Effects) -> Effects:
        """Return the effects, moved as far as the later votes have moved their prior's mean."""
        then = prior_mean(self.votes, len(mean.skill))
        return mean.with_vector(self.effects.vector() + mean.vector() - then.vector())


def learn(answers: Answers, n_labels: int, bloc: Ints, start: Earlier | None = None) -> Learnt:
    # Where only models answered, nothing can check them.
    checked = (answers.count > 0) | (answers.known >= 0)
    if not checked.all():
        answers = answers.select(np.flatnonzero(checked))
    evidence = Evidence.of(answers, n_labels, shares(answers, bloc))
    machine = np.append(answers.machine, False)
    mean = prior_mean(evidence.votes, len(machine))
    # Starting models at no skill keeps a useless one from dragging down the people beside it.
    effects = start.effects_about(mean) if start else mean._replace(skill=mean.skill * ~machine)
    spreads = start.spreads if start else Spreads.at_first()
    freedom, searches = _freedom(answers), WARM_STEPS if start else STEPS
    people, expected = ~machine & (freedom == 1), expect(evidence, effects)
    for search, steps in enumerate(searches, 1):
        if bloc.max() != ALONE and (start or search > 1):
            evidence = evidence.with_shares(shares(answers, bloc, merit(effects.skill)))
            expected = expect(evidence, effects)
        precision = prior_precision(mean, spreads, machine, freedom)
        effects, expected = maximise(evidence, effects, expected, mean, precision, steps)
        observed = observed_information(evidence, effects, expected)
        if start or search < len(searches):
            spreads = updated(evidence, effects, mean, expected, observed, spreads, people)

    variance = 1 / (precision.skill * freedom + sum_by(evidence.worker, observed, len(machine)))
    # Accuracy is on the truths that a worker met and one typical question, which a newcomer needs.
    usual = np.exp(effects.log_confusion(np.arange(len(machine)), effects.skill))
    right = np.einsum("jyy,y->j", usual, np.exp(log_softmax(effects.frequency)))
    right += evidence.of_worker @ np.einsum("syy->s", expected.fitted)
    accuracy = right / (1 + evidence.of_worker @ expected.counts.sum(axis=(1, 2)))
    return Learnt(effects, spreads, accuracy, variance, evidence.votes)


def _freedom(answers: Answers) -> Floats:
    """Return (W,) numbers from about 0 to 1, by how many of a person's answers can be compared.

    Lone answers cannot tell a person's leaning from the truths that they met, and a model's word
    cannot tell whose fault a disagreement is. Until there is more, a person is taken as typical.
    """
    given = np.bincount(answers.worker, minlength=answers.n_workers)
    share = answers.n_compared / given.clip(1, constants.FEWEST_ANSWERS)
    return np.append(np.where(answers.machine, 1, share), 0).clip(1e-9, 1)


def merit(skill: Floats) -> Floats:
    """Return (W,) each worker's claim on their bloc's vote. Information grows as skill²."""
    return skill**2 + 1e-9
