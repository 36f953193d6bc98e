"""What a first answer is worth beyond its own question, for what content learns from it.

The questions that content is least sure of are all alike, and it is often sure of a kind that
it has never met. So their worth is varied at random, near-duplicates wait for each other, and a
share of the answers goes to whatever is least like the questions answered so far. As many
again get a second opinion where one person contradicted content, to learn which to believe.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints, largest, places_in_groups, row_maxima
from assignment.content.duplicates import group_duplicates
from assignment.content.vectors import rows_of
from assignment.content.verdicts import disputed
from assignment.tree import Tree

# Near-duplicates are looked for among this many of the most doubtful questions.
DOUBTFUL = 2_000


@dataclass(frozen=True, eq=False)
class Exploration:
    weight: Floats  # (n,) multiplies the worth of a first answer
    # (n, 2) of a first and of a second answer. The highest are explored first, and 0 never.
    interest: Floats

    @classmethod
    def of(cls, tree: Tree, answers: Answers, vectors: Floats, novelty: Floats) -> Self:
        """Return what answers would teach. `answers` carry content's prior, if it has one."""
        n, prior = answers.n_questions, answers.prior
        rng = np.random.default_rng([len(answers), int(answers.question.sum())])
        noise = np.exp(constants.EXPLORATION_NOISE * rng.gumbel(size=(2, n)).astype(np.float32))
        weight, doubt = np.ones(n, np.float32), noise[0]
        if prior is not None:
            weight, doubt = noise[0], noise[0] * (1 - row_maxima(prior.probability))

        rows = np.flatnonzero((answers.count == 0) & (novelty > 0))
        if len(rows := rows[largest(doubt[rows], DOUBTFUL)]):
            points = rows_of(vectors, rows)
            group = group_duplicates(points - points.mean(axis=0), len(rows))
            weight[rows[places_in_groups(group) > 0]] *= constants.DUPLICATE_WORTH
        interest = np.column_stack([novelty, disputed(tree, answers)]) * noise[1, :, None]
        return cls(weight, interest)

    def select(self, questions: Ints) -> Self:
        return type(self)(self.weight[questions], self.interest[questions])

    def weighed(self, worth: Floats, rows: Ints | slice, count: Ints) -> Floats:
        """Return the `worth` of these rows, which have `count` answers, with what they teach."""
        return np.where(count == 0, worth * self.weight[rows], worth)

    def explore(self, rows: Ints, count: Ints, wanted: Iterable[int]) -> Ints:
        """Choose among these rows, which have `count` answers, for first and second answers."""
        chosen = []
        for given, size in enumerate(wanted):
            eligible = rows[(count == given) & (self.interest[rows, given] > 0)]
            chosen.append(eligible[largest(self.interest[eligible, given], size)])
        return np.concatenate(chosen)
