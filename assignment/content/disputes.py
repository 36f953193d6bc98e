"""Whether content may overturn what people answered.

Lone answers cannot tell good workers with misleading content from poor workers with good content.
So a person's answer stands until second opinions or known labels show that content does better.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import bdtrc

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, places_in_groups, sum_by
from assignment.beliefs import Beliefs
from assignment.tables import Table

#: How well each row of one table of values agrees with the same row of another, from 0 to 1.
Agreement = Callable[[Table, Table], Floats]

# Content is tried on at most this many questions.
MOST_TRIALS = 20_000


def unbacked(agreement: Agreement, results: Table, answers: Answers) -> Bools:
    """Return (n,) where people answered, content has a say, and no answer backs the result."""
    if answers.prior is None:
        return np.zeros(answers.n_questions, bool)
    backs = agreement(answers.given, results[answers.question]) >= 1
    is_open = (answers.count > 0) & (answers.known < 0) & answers.prior.probability.any(axis=1)
    return is_open & (sum_by(answers.question, backs, answers.n_questions) == 0)


def content_does_better(
    agreement: Agreement, decide: Callable[[Answers], Table], answers: Answers
) -> bool:
    """Return whether witnesses side with content where it would overturn a first answer.

    A witness is the known label, or else the second person to answer, and the test is the sign
    test. `decide` gives the results of some answers.
    """
    witnessed = (answers.count > 0) & (answers.count + answers.is_known > 1)
    if not witnessed.any():
        return False
    first, witness = first_and_witness(answers.select(np.flatnonzero(witnessed)[:MOST_TRIALS]))
    results, testimony = decide(first), first.values(witness)
    margin = agreement(results, testimony) - agreement(first.given, testimony)
    margin = margin[unbacked(agreement, results, first)]
    wins, losses = (margin > 0).sum(), (margin < 0).sum()
    return bool(wins and bdtrc(wins - 1, wins + losses, 0.5) < constants.FALSE_ALARM)


def first_and_witness(answers: Answers) -> tuple[Answers, Ints]:
    """Return each question's first answer by a person, and the label of its witness or -1."""
    people = answers.by_people
    place, witness = places_in_groups(people.question), people.known.copy()
    second = (place == 1) & (witness[people.question] < 0)
    witness[people.question[second]] = people.label[second]
    return people.take(place == 0).replace(known=np.full_like(witness, -1)), witness


def upheld(beliefs: Beliefs, answers: Answers) -> Beliefs:
    """Return beliefs whose result is the likeliest label that a person gave, at even odds."""
    people = answers.by_people
    is_said = beliefs.label[people.question] == people.label[:, None]
    chance = (beliefs.probability[people.question] * is_said).sum(axis=1)
    order = np.lexsort((-chance, people.question))
    result = people.label[order[places_in_groups(people.question[order]) == 0]]

    label = beliefs.label.copy()
    is_unlisted = (label != result[:, None]).all(axis=1)
    label[is_unlisted, -1] = result[is_unlisted]
    is_result = label == result[:, None]
    own = (beliefs.probability * is_result).sum(axis=1, keepdims=True)
    probability = np.where(is_result, 0.5, beliefs.probability / np.maximum(2 - 2 * own, 1))
    confidence = np.full(len(result), 0.5)
    return replace(
        beliefs, label=label, probability=probability, result=result, confidence=confidence
    )
