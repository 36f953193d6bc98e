"""What content says of each question, whether people agree, and who decided its result."""

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, sum_by
from assignment.prior import Prior
from assignment.tree import Tree

DECIDERS = ("nobody", "people", "content", "model", "requester")
NOBODY, PEOPLE, CONTENT, MODEL, REQUESTER = range(len(DECIDERS))


def guess(prior: Prior) -> tuple[Ints, Floats]:
    """Return (n,) content's likeliest label, or -1 where it has none, and (n,) its probability."""
    rows, column = np.arange(len(prior)), prior.probability.argmax(axis=1)
    probability = prior.probability[rows, column]
    return np.where(probability > 0, prior.label[rows, column], -1), probability


def decided_by(answers: Answers, backs: Bools) -> Ints:
    """Return (n,) each result's place in `DECIDERS`. `answers` carry their prior.

    `backs` marks the answers that have a part in their question's result. People decided it if
    a person gave one of those; failing that a model, if one did; and failing that, content.
    """
    n, by_machine = answers.n_questions, answers.machine[answers.worker]
    has_content = np.zeros(n, bool) if answers.prior is None else guess(answers.prior)[0] >= 0

    def any_of(rows: Bools) -> Bools:
        return sum_by(answers.question, rows, n) > 0

    cases = [
        (answers.known >= 0, REQUESTER),
        (any_of(backs & ~by_machine), PEOPLE),
        (any_of(backs & by_machine), MODEL),
        (has_content, CONTENT),
        (any_of(~by_machine), PEOPLE),
        (any_of(by_machine), MODEL),
    ]
    return np.select([case for case, _ in cases], [decider for _, decider in cases], NOBODY)


def disputed(tree: Tree, answers: Answers) -> Bools:
    """Return (n,) where content holds one label likelier than not, and most people gave another."""
    if answers.prior is None:
        return np.zeros(answers.n_questions, bool)
    label, probability = guess(answers.prior)
    people = answers.by_people
    against = ~agree(tree, people.label, label[people.question])
    outvoted = 2 * sum_by(people.question, against, len(label)) > answers.count
    return outvoted & (probability > 0.5) & (answers.known < 0)


def agree(tree: Tree, one: Ints, other: Ints) -> Bools:
    return tree.covers(one, other) | tree.covers(other, one)
