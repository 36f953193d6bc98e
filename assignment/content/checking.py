"""How often content is wrong, counted from people's answers and not from its own confidence.

Where the first person to answer disagrees with content, one of the two is wrong. A second person
or a known label shows which, and until one does, the blame is split evenly. Content's confidence
only sorts the questions into bands, since a policy asks far more often about the doubtful ones.
"""

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, places_in_groups, sum_by
from assignment.content.verdicts import agree, guess
from assignment.prior import Prior
from assignment.tree import Tree

BANDS = 6


def checked_prior(tree: Tree, answers: Answers) -> Prior:
    """Return the answers' prior, made no surer in any band than people's answers bear out."""
    assert answers.prior is not None
    label, confidence = guess(answers.prior)
    if not (guessed := label >= 0).any():
        return answers.prior
    edges = np.quantile(confidence[guessed], np.arange(1, BANDS) / BANDS)
    band = np.searchsorted(edges, confidence)

    first, second = _opinions(answers)
    tested = guessed & (first >= 0)
    disputed = tested & ~agree(tree, first, label)
    settled = disputed & (second >= 0)
    lost = settled & ~agree(tree, second, label)
    error = _rates(band, disputed, tested) * _rates(band, lost, settled)

    claimed = sum_by(band, confidence, BANDS) / np.maximum(sum_by(band, guessed, BANDS), 1)
    kept = np.minimum((1 - error) / np.maximum(claimed, 1e-9), 1)[band]
    # What the guess loses goes to the other labels, in proportion.
    gained = (1 - kept * confidence) / np.maximum(1 - confidence, 1e-6)
    factor = np.where(answers.prior.label == label[:, None], kept[:, None], gained[:, None])
    return Prior(answers.prior.label, answers.prior.probability * factor)


def _opinions(answers: Answers) -> tuple[Ints, Ints]:
    """Return each question's first and second answer by a person, or -1. A known label is both."""
    people = answers.by_people
    place, opinions = places_in_groups(people.question), np.full((2, answers.n_questions), -1)
    early = place < 2
    opinions[place[early], people.question[early]] = people.label[early]
    first, second = np.where(answers.known >= 0, answers.known, opinions)
    return first, second


def _rates(band: Ints, hits: Bools, tries: Bools) -> Floats:
    """Return (BANDS,) hits over tries, starting from an even chance."""
    rates = [0.5]
    for hit, tried in zip(sum_by(band, hits, BANDS), sum_by(band, tries, BANDS), strict=True):
        rates.append(
            (hit + constants.NEIGHBOUR_WEIGHT * rates[-1]) / (tried + constants.NEIGHBOUR_WEIGHT)
        )
    return np.array(rates[1:])
