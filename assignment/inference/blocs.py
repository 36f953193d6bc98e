"""Workers who err together, and so share one vote on each question.

The models multiply the likelihoods of a question's answers, as if each were independent. A group
that copies one source would then outvote everyone, and its agreement would pass for accuracy.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.special import betaincinv

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, largest, sum_by
from assignment.tree import Tree

ALONE, MODELS = -1, 0
# Pairs are compared among at most this many people: the busiest of those who have met gold.
MAX_TESTED = 200


def find_blocs(tree: Tree, answers: Answers) -> Ints:
    """Return (n_workers + 1,) each worker's bloc, or ALONE. Imported models are one bloc.

    Two independent workers disagree at least as often as the better of them is wrong. People who
    disagree less often than gold shows them, or the majority, to be wrong are therefore joined.
    Hard or mislabelled gold would join all the careful workers, so a bloc stands only if its
    rivals, who often disagree with it, have done better on gold.
    """
    bloc = np.append(np.where(answers.machine, MODELS, ALONE), ALONE)
    gold = answers.take((answers.known >= 0)[answers.question] & ~answers.machine[answers.worker])
    if not len(gold):
        return bloc
    tested = np.unique(gold.worker)
    tested = tested[largest(np.bincount(answers.worker)[tested].astype(float), MAX_TESTED)]
    is_right = tree.covers(gold.label, gold.known[gold.question])
    seen = np.bincount(gold.worker)[tested]
    right = sum_by(gold.worker, is_right, answers.n_workers)[tested]
    error = np.maximum(_at_least(seen - right, seen), _majority_error(gold, is_right))
    # Past a half the rule fails: someone who is always wrong is no nearer to everyone else.
    error = np.minimum(error, 0.5)

    agreed, shared = _agreement(answers, tested, tree.size)
    joined = 1 - _at_least(agreed, shared) < np.minimum.outer(error, error)
    _, group = connected_components(sparse.csr_array(joined), directed=False)
    for number in np.flatnonzero(np.bincount(group) > 1):
        inside = group == number
        disputed = (shared - agreed)[inside].sum(axis=0)
        rivals = ~inside & (disputed > error[inside].mean() * shared[inside].sum(axis=0))
        if _best_accuracy(right[rivals], seen[rivals]) > right[inside].sum() / seen[inside].sum():
            bloc[tested[inside]] = MODELS + 1 + number
    return bloc


def shares(answers: Answers, bloc: Ints, merit: Floats | None = None) -> Floats:
    """Return each answer's vote: 1, except that a bloc shares 1 on a question, by `merit`."""
    if bloc.max() == ALONE and not answers.machine.any():
        return np.ones(len(answers))
    share, slot = np.ones(len(answers)), np.minimum(answers.worker, len(bloc) - 1)
    of_answer = np.where(answers.machine[answers.worker], MODELS, bloc[slot])
    rows = np.flatnonzero(of_answer != ALONE)
    if len(rows):
        key = of_answer[rows] * answers.n_questions + answers.question[rows]
        _, vote = np.unique(key, return_inverse=True)
        weight = np.ones(len(rows)) if merit is None else merit[slot[rows]]
        share[rows] = weight / np.bincount(vote, weight)[vote]
    return share


def _at_least(count: Floats, trials: Floats | Ints, tries: int = 1) -> Floats:
    """Return Clopper and Pearson's lower bound on a rate, with Bonferroni's rule for `tries`."""
    bound = betaincinv(np.maximum(count, 1), trials - count + 1, constants.FALSE_ALARM / tries)
    return np.where(count > 0, bound, 0)


def _majority_error(gold: Answers, is_right: Bools) -> Floats:
    """Return a lower bound on how often more answers give one wrong label than are right."""
    _, question = np.unique(gold.question, return_inverse=True)
    _, pair = np.unique(question * (gold.label.max() + 1) + gold.label, return_inverse=True)
    outvotes = np.bincount(pair, ~is_right)[pair] > np.bincount(question, is_right)[question]
    wrong = np.bincount(question, outvotes) > 0
    return _at_least(wrong.sum(keepdims=True), np.array([len(wrong)]))


def _best_accuracy(right: Floats, seen: Ints) -> float:
    """Return a lower bound for these workers together, or for their best, who may be lucky."""
    together = _at_least(right.sum(keepdims=True), seen.sum(keepdims=True))
    return float(np.append(together, _at_least(right, seen, tries=max(len(seen), 1))).max())


def _agreement(answers: Answers, workers: Ints, n_labels: int) -> tuple[Floats, Floats]:
    """Count, for each pair of workers, the questions that they agree on and that they share."""
    place = np.full(answers.n_workers, -1)
    place[workers] = np.arange(len(workers))
    theirs = answers.take(place[answers.worker] >= 0)

    def in_common(keys: Ints) -> Floats:
        distinct, column = np.unique(keys, return_inverse=True)
        cells = place[theirs.worker], column
        has = sparse.csr_array((np.ones(len(keys)), cells), (len(workers), len(distinct))).sign()
        return np.asarray((has @ has.T).toarray())

    shared = in_common(theirs.question)
    return np.minimum(in_common(theirs.question * n_labels + theirs.label), shared), shared
