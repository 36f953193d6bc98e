"""SEEK: the most specific label that can be believed (Han, Sun, Song, Fang and Liu, IJCAI 2016)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, sum_by
from assignment.inference.method import CONVERGED, MAX_PASSES, estimate_accuracy
from assignment.inference.tally import Tally
from assignment.inference.voting import MajorityVote
from assignment.task import Task
from assignment.tree import Tree

# The weights of an answer that is above the truth, and below it, where an unrelated one has 1.
# These two, and the least weight of the truth itself, are those of the authors' program.
ANCESTOR, DESCENDANT, LEAST_EXACT = 0.75 / 0.25, 0.05 / 0.95, 0.01
# Newton's method can overshoot where the odds are extreme.
LONGEST_STEP = 1.0
# A question's simplicity always gets this many passes, so that no other question affects it.
SIMPLICITY_PASSES = 15


@dataclass(frozen=True, eq=False)
class Seek(MajorityVote):
    """The truth y is one of the n labels that a question was given, and over those labels

        P(answer | y) ∝ (n − 1) × exp(ability + simplicity) + LEAST_EXACT, if the answer is y

    and otherwise ANCESTOR, DESCENDANT or 1. Abilities and simplicities have standard normal priors.
    The posterior takes the place of the shares of the votes, since it is certain of a lone answer.
    """

    summary = "SEEK: one specific label can outweigh many general ones that agree with it."

    ability: Floats  # (n_workers + 1,)

    @classmethod
    def fit(cls, task: Task, answers: Answers) -> Self:
        tally, question, worker = Tally(answers, task.tree.size), answers.question, answers.worker
        candidates = _Candidates(task.tree, tally, answers)
        ability: Floats = np.zeros(answers.n_workers + 1)
        simplicity: Floats = np.zeros(answers.n_questions)
        for _ in range(MAX_PASSES):
            previous = ability
            for_workers = candidates.derivatives(ability[worker] + simplicity[question])
            ability = _climb(ability, worker, *for_workers)
            for_questions = candidates.derivatives(ability[worker] + simplicity[question])
            simplicity = _climb(simplicity, question, *for_questions)
            if np.abs(ability - previous).max() < 10 * CONVERGED:
                break
        posterior = tally.anchor(candidates.posterior(ability[worker] + simplicity[question]))
        return cls(task, estimate_accuracy(answers, posterior[tally.pair]), ability)

    def scores(self, tally: Tally, answers: Answers) -> Floats:
        """Return (pairs,) the posterior. Simplicities are fitted anew, for these answers."""
        candidates, question = _Candidates(self.task.tree, tally, answers), answers.question
        ability = self.ability[self.slot(answers.worker)]
        simplicity: Floats = np.zeros(answers.n_questions)
        for _ in range(SIMPLICITY_PASSES):
            derivatives = candidates.derivatives(ability + simplicity[question])
            simplicity = _climb(simplicity, question, *derivatives)
        return candidates.posterior(ability + simplicity[question])


class _Candidates:
    """Each question's given labels as its possible truths. `ease` is ability + simplicity.

    An answer's normalising sum depends on the truth only through the total weight of the truth's
    rivals. Candidates with the same total form a group, of which a question has few, and only one
    if its labels are unrelated. So the work is by (answer, group), not by (answer, candidate).
    """

    def __init__(self, tree: Tree, tally: Tally, answers: Answers) -> None:
        self._tally = tally
        above, votes = tally.ancestors(tree), tally.total(np.ones(len(answers)))
        # (pairs,) the log weights of the answers that are above and below each candidate
        self._related = np.log(ANCESTOR) * (above @ votes) + np.log(DESCENDANT) * (votes @ above)
        others = np.bincount(tally.question)[tally.question] - 1
        self._others = others[tally.pair]
        rivals = others + (ANCESTOR - 1) * above.sum(axis=1) + (DESCENDANT - 1) * above.sum(axis=0)

        totals, total = np.unique(rivals, return_inverse=True)
        groups, self._group = np.unique(tally.question * len(totals) + total, return_inverse=True)
        question, total = np.divmod(groups, max(len(totals), 1))
        # One term for each answer and each group of its question.
        sizes = np.bincount(question)[answers.question]
        self._term_answer = np.arange(len(answers)).repeat(sizes)
        offset = np.searchsorted(question, answers.question) - (sizes.cumsum() - sizes)
        self._term_group = np.arange(sizes.sum()) + offset[self._term_answer]
        self._term_rivals = totals[total[self._term_group]]

    def posterior(self, ease: Floats) -> Floats:
        """Return (pairs,) each candidate's chance of being the truth."""
        tally, exact = self._tally, self._others * np.exp(ease) + LEAST_EXACT
        sums = np.bincount(self._term_group, np.log(exact[self._term_answer] + self._term_rivals))
        evidence = tally.total(np.log(exact)) + self._related - sums[self._group]
        highest = np.full(tally.n_questions, -np.inf)
        np.maximum.at(highest, tally.question, evidence)
        weight = np.exp(evidence - highest[tally.question])
        return weight / tally.per_question(weight)[tally.question]

    def derivatives(self, ease: Floats) -> tuple[Floats, Floats]:
        """Return (answers,) the expected slope and curvature of the log-likelihood in `ease`."""
        posterior = self._tally.anchor(self.posterior(ease))
        answer, odds = self._term_answer, self._others * np.exp(ease)
        chance = odds[answer] / (odds[answer] + LEAST_EXACT + self._term_rivals)
        expected = np.bincount(self._group, posterior)[self._term_group] * chance
        earned = posterior[self._tally.pair] * odds / (odds + LEAST_EXACT)
        return (
            earned - sum_by(answer, expected, len(ease)),
            sum_by(answer, expected * (1 - chance), len(ease)),
        )


def _climb(effect: Floats, owner: Ints, slope: Floats, curvature: Floats) -> Floats:
    """Make one Newton step for effects with a standard normal prior. Each answer has an `owner`."""
    pull = sum_by(owner, slope, len(effect)) - effect
    stiffness = sum_by(owner, curvature, len(effect)) + 1
    return effect + (pull / stiffness).clip(-LONGEST_STEP, LONGEST_STEP)
