"""SEEK against a slow, obvious version of its model, and on its authors' data."""

import tracemalloc

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from assignment import METHODS, Answers, Task, Tree, fit
from assignment.inference.tally import Tally
from benchmarks.datasets import load
from benchmarks.taxonomy_crowds import Crowd, grow
from tests.assignment.crowds import PETS, listed


def weight(tree, said, truth, n, ease):
    if said == truth:
        return (n - 1) * np.exp(ease) + 0.01
    if tree.covers(said, truth):
        return 0.75 / 0.25
    return 0.05 / 0.95 if tree.covers(truth, said) else 1


def log_likelihoods(tree, answers, effects):
    """Each question's log P(answers | truth), for each label that it was given."""
    ability, simplicity = np.split(effects, [answers.n_workers])
    for question in range(answers.n_questions):
        rows = np.flatnonzero(answers.question == question)
        given = sorted(set(answers.label[rows]))
        total = dict.fromkeys(given, 0.0)
        for truth in given:
            for worker, said in zip(answers.worker[rows], answers.label[rows], strict=True):
                ease = ability[worker] + simplicity[question]
                weights = {each: weight(tree, each, truth, len(given), ease) for each in given}
                total[truth] += np.log(weights[said] / sum(weights.values()))
        yield list(total.values())


@pytest.mark.parametrize("tree", [grow((2, 2, 2)), Tree.flat(4)], ids=["taxonomy", "list"])
def test_the_fit_is_the_maximum_of_the_posterior(tree):
    answers = Crowd(5, exact=0.5, careless=0.2).answer(tree, 8, 5).answers

    def loss(effects):
        return effects @ effects / 2 - sum(map(logsumexp, log_likelihoods(tree, answers, effects)))

    best = minimize(loss, np.zeros(5 + 8), method="L-BFGS-B").x
    posterior = np.concatenate([softmax(row) for row in log_likelihoods(tree, answers, best)])
    model = fit(Task(tree), answers, "seek").model
    assert np.ptp(best[:5]) > 0.5
    assert model.ability[:-1] == pytest.approx(best[:5], abs=0.01)
    assert model.scores(Tally(answers, tree.size), answers) == pytest.approx(posterior, abs=0.01)


def test_a_specific_answer_outweighs_a_general_majority():
    leaf = PETS.leaves[0]
    answers = listed([(0, 0, leaf), (0, 1, PETS.parent[leaf]), (0, 2, PETS.parent[leaf])])
    assert fit(Task(PETS), answers, "mv").beliefs.result.tolist() == [PETS.parent[leaf]]
    assert fit(Task(PETS), answers, "seek").beliefs.result.tolist() == [leaf]


def test_a_lone_answer_is_not_certain():
    beliefs = fit(Task(Tree.flat(2)), listed([(0, 0, 1)]), "seek").posterior
    assert beliefs.confidence == pytest.approx([0.75])


def test_a_question_with_thousands_of_different_answers_takes_little_memory():
    n, task = 3000, Task(grow((30, 100)))
    answers = Answers(np.zeros(n, int), np.arange(n), np.arange(n), n_questions=1, n_workers=n)
    tracemalloc.start()
    METHODS["seek"].fit(task, answers).infer(answers)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n * n / 20


def test_the_accuracy_on_its_authors_data(recorded_data):
    data = load(recorded_data, "specific")
    result = fit(data.task, data.answers, "seek").beliefs.result
    assert data.score(result) == pytest.approx(0.75, abs=0.005)
