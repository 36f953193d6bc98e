"""The questions that content learns from."""

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Ints, places_in_groups

# Past this many examples, or (example, class) cells, a linear model gains little from more.
MOST_EXAMPLES, MOST_CELLS = 20_000, 1_000_000
# Where examples are sampled, each label keeps this many if it has them.
EXAMPLES_PER_LABEL = 20


def choose_examples(answers: Answers, n_classes: int) -> Ints:
    """Return the questions with a person's answer or a known label, or a sample of very many."""
    rows = np.flatnonzero((answers.count > 0) | (answers.known >= 0))
    size = min(MOST_EXAMPLES, MOST_CELLS // n_classes)
    if len(rows) <= size:
        return rows
    label, by_person = answers.known.copy(), ~answers.machine[answers.worker]
    label[answers.question[by_person]] = answers.label[by_person]
    rows = np.random.default_rng(0).permutation(rows)
    is_needed = places_in_groups(label[rows]) < EXAMPLES_PER_LABEL
    return np.sort(rows[np.argsort(~is_needed, kind="stable")[:size]])


def witnesses(examples: Answers) -> tuple[Ints, Ints]:
    """Return the question and the `label` of each answer, and then of each known value."""
    known = np.flatnonzero(examples.is_known)
    return np.append(examples.question, known), np.append(examples.label, examples.known[known])
