"""The flat model of docs/model.md, against slow and obvious versions of its formulas."""

import math
from itertools import product

import numpy as np
import pytest
from scipy.special import softmax

from assignment import Answers, Prior, Task, Tree, constants, fit
from assignment.inference.auto_flat import learning
from assignment.inference.auto_flat.effects import Spreads, prior_mean, prior_precision
from assignment.inference.auto_flat.evidence import LEVELS, Evidence, level_of
from assignment.inference.auto_flat.objective import expect, gradient, maximise
from assignment.inference.auto_flat.spreads import observed_information
from assignment.inference.blocs import find_blocs, shares
from tests.assignment.crowds import listed, simulated

TREE = Tree.flat(3)
TASK = Task(TREE)
# Three people and two models, with stated confidence. Question 2 is gold, and 3 has a prior.
TINY = listed(
    [
        *[(0, 0, 0, 0.9), (0, 1, 1, 0.6), (0, 2, 0, 1.0), (0, 3, 0, 0.7), (0, 4, 2, 0.9)],
        *[(1, 0, 2, 0.4), (1, 1, 2, 0.6), (1, 3, 1, 0.99)],
        *[(2, 1, 0, 1.0), (2, 2, 1, 0.5)],
        *[(3, 0, 1, 0.9), (3, 2, 2, 0.8)],
    ],
    known=[-1, -1, 1, -1],
    machine=[False, False, False, True, True],
    prior=Prior.of([[0, 0, 0], [0, 0, 0], [0, 0, 0], [0.1, 0, 0.6]]),
)
TINY_SHARES = np.array([1, 1, 1, 0.5, 0.5, 1, 1, 1, 1, 1, 1, 1])


def any_effects(answers):
    mean = prior_mean(np.full(3, 1 / 3), answers.n_workers + 1)
    noise = np.random.default_rng(0).normal(0, 0.5, len(mean.vector()))
    return mean.with_vector(mean.vector() + noise)


def chance_of_answer(effects, answers, row, truth):
    worker, level = answers.worker[row], level_of(answers.confidence)
    surer = (level[row] - level[answers.worker == worker].mean()) / LEVELS.std()
    skill = effects.skill[worker] + (effects.common_slope[0] + effects.slope[worker]) * surer
    logits = skill * effects.crowd[truth] + effects.habit
    return softmax(logits + effects.leaning[worker] + effects.own[worker, truth])[
        answers.label[row]
    ]


def chance_of_truth(effects, answers, question, truth):
    if answers.known[question] >= 0:
        return float(truth == answers.known[question])
    own = answers.prior.listed(3)[question]
    return own[truth] + (1 - own.sum()) * softmax(effects.frequency)[truth]


def enumerated(effects, answers, share):
    """(the likelihood, each question's posterior), by trying every assignment of truths."""
    mass = np.zeros((answers.n_questions, 3))
    for truths in product(range(3), repeat=answers.n_questions):
        chance = math.prod(chance_of_truth(effects, answers, *pair) for pair in enumerate(truths))
        for row, question in enumerate(answers.question):
            chance *= chance_of_answer(effects, answers, row, truths[question]) ** share[row]
        mass[np.arange(len(truths)), truths] += chance
    return mass[0].sum(), mass / mass[0].sum()


def test_the_likelihood_and_the_posteriors_are_those_of_the_stated_model():
    effects = any_effects(TINY)
    expected = expect(Evidence.of(TINY, 3, shares(TINY, find_blocs(TREE, TINY))), effects)
    likelihood, posterior = enumerated(effects, TINY, TINY_SHARES)
    assert expected.log_likelihood == pytest.approx(math.log(likelihood))
    assert expected.truth == pytest.approx(posterior)


def test_a_fits_beliefs_are_the_posteriors_under_its_effects():
    people = TINY.by_people
    fitted = fit(TASK, people)
    _, posterior = enumerated(fitted.model.effects, people, np.ones(len(people)))
    assert fitted.posterior.probability == pytest.approx(posterior)


def test_the_gradient_matches_finite_differences():
    evidence, effects = Evidence.of(TINY, 3, TINY_SHARES), any_effects(TINY)

    def at(step):
        return expect(evidence, effects.with_vector(effects.vector() + step)).log_likelihood

    slopes = [(at(step) - at(-step)) / 2e-5 for step in 1e-5 * np.eye(len(effects.vector()))]
    found = gradient(evidence, effects, expect(evidence, effects)).vector()
    assert found == pytest.approx(slopes, abs=1e-6)


def test_the_information_on_skill_is_the_curvature_of_the_likelihood():
    answers = simulated(TREE)[0].replace(confidence=np.ones(160))
    evidence, effects = Evidence.of(answers, 3, np.ones(160)), fit(TASK, answers).model.effects

    def at(step):
        return expect(evidence, effects._replace(skill=effects.skill + step)).log_likelihood

    bends = [(2 * at(0) - at(step) - at(-step)) / 1e-6 for step in 1e-3 * np.eye(7)[:6]]
    found = observed_information(evidence, effects, expect(evidence, effects))
    assert found == pytest.approx(bends, rel=1e-3)


def test_the_objective_never_falls_and_ends_at_its_peak():
    answers = simulated(TREE, 60)[0]
    evidence = Evidence.of(answers, 3, np.ones(len(answers)))
    mean = prior_mean(evidence.votes, 7)
    precision = prior_precision(mean, Spreads.at_first(), np.zeros(7, bool), np.ones(7))

    def objective(effects):
        penalty = precision.vector() @ (effects.vector() - mean.vector()) ** 2 / 2
        return expect(evidence, effects).log_likelihood - penalty

    start = expect(evidence, mean)
    path = [mean, *(maximise(evidence, mean, start, mean, precision, n)[0] for n in range(1, 25))]
    values = list(map(objective, path))
    assert (np.diff(values) >= 0).all()
    for scale in (0.9, 1.1):
        moved = mean.vector() + scale * (path[-1].vector() - mean.vector())
        assert objective(mean.with_vector(moved)) < values[-1]


def test_the_prior_is_a_worker_who_knows_or_guesses():
    votes, knows = np.array([0.7, 0.2, 0.1]), constants.NEWCOMER_SKILL
    mean = prior_mean(votes, 1)
    confusion = np.exp(mean.log_confusion(np.array([0]), mean.skill))[0]
    assert confusion == pytest.approx(knows * np.eye(3) + (1 - knows) * votes)


def drawn(spreads, n_workers=60, n_questions=3000, per_question=5):
    """(answers, each worker's true confusion matrix), from the model itself."""
    rng = np.random.default_rng(0)
    skill, leaning, own = (
        rng.normal(0, spread, (n_workers, *shape))
        for spread, shape in zip(spreads, [(1, 1), (1, 3), (3, 3)], strict=True)
    )
    crowd = np.array([[2.2, 1, -1], [0, 1.8, 0], [-1, 1, 2.2]])
    confusion = softmax((1 + skill) * crowd + leaning + own, axis=2)
    truth = rng.choice(3, n_questions, p=[0.6, 0.3, 0.1])
    question = np.arange(n_questions).repeat(per_question)
    worker = rng.random((n_questions, n_workers)).argsort()[:, :per_question].ravel()
    below = confusion[worker, truth[question]].cumsum(axis=1) < rng.random((len(worker), 1))
    sizes = {"n_questions": n_questions, "n_workers": n_workers}
    return Answers(question, worker, below.sum(axis=1), **sizes), confusion


@pytest.mark.parametrize("spreads", [(0.5, 0.1, 0.1), (0.1, 0.9, 0.1), (0.1, 0.1, 0.9)])
def test_the_parameters_of_a_simulated_crowd_are_recovered(spreads, monkeypatch):
    # A fit stops once results have settled, which is before the spreads have.
    monkeypatch.setattr(learning, "STEPS", (12,) * 6)
    answers, confusion = drawn(spreads)
    learnt, model = learning.learn(answers, 3, find_blocs(TREE, answers)), fit(TASK, answers).model
    found = learnt.spreads.skill, learnt.spreads.leaning, learnt.spreads.own
    widest = np.argmax(spreads)
    assert found[widest] == pytest.approx(spreads[widest], rel=0.25)
    assert np.delete(found, widest).max() < 0.55 * found[widest]
    assert model.frequency == pytest.approx([0.6, 0.3, 0.1], abs=0.03)
    assert np.abs(np.exp(model.log_confusion[:-1]) - confusion).mean() < 0.04


def test_with_many_answers_a_worker_it_agrees_with_dawid_and_skene():
    answers, _ = drawn((0.3, 0.5, 0.9), n_workers=5, n_questions=6000)
    ours, theirs = (fit(TASK, answers, method) for method in ("auto", "dawid-skene"))
    assert np.mean(ours.beliefs.result == theirs.beliefs.result) > 0.985


def test_renaming_workers_labels_and_questions_changes_nothing():
    answers, truth = simulated(Tree.flat(4), 80)
    answers = answers.replace(
        known=np.where(np.arange(80) < 10, truth, -1), machine=np.arange(6) > 3
    )
    rng, task = np.random.default_rng(1), Task(Tree.flat(4))
    question, worker, label = (rng.permutation(size) for size in (80, 6, 4))
    renamed = answers.replace(
        question=question[answers.question],
        worker=worker[answers.worker],
        label=label[answers.label],
        known=np.append(label, -1)[answers.known][question.argsort()],
        machine=answers.machine[worker.argsort()],
    )
    before, after = fit(task, answers), fit(task, renamed.take(rng.permutation(len(answers))))
    moved_back = after.beliefs.probability[question][:, label]
    assert moved_back == pytest.approx(before.beliefs.probability, abs=1e-6)
    assert after.worker_accuracy[worker] == pytest.approx(before.worker_accuracy, abs=1e-6)


@pytest.mark.usefixtures("no_shared_errors")
def test_workers_and_models_accuracies_are_within_three_points():
    answers, truth = simulated(TREE, 700, 6, accuracy=(0.95, 0.85, 0.75, 0.6, 0.4, 0.1, 0.8, 0.5))
    answers = answers.replace(machine=np.arange(8) > 5)
    right = np.bincount(answers.worker, answers.label == truth[answers.question])
    true = right / np.bincount(answers.worker)
    assert fit(TASK, answers).worker_accuracy == pytest.approx(true, abs=0.03)


@pytest.mark.usefixtures("no_shared_errors")
def test_a_prior_lets_workers_be_learnt_from_lone_answers():
    answers, truth = simulated(TREE, 1200, 1, accuracy=(0.95, 0.95, 0.0))
    hint = np.where(np.arange(1200) % 4, truth, np.random.default_rng(1).integers(3, size=1200))
    without, given = (
        fit(TASK, answers, prior=prior).worker_accuracy for prior in (None, 0.75 * np.eye(3)[hint])
    )
    assert np.ptp(without) < 0.01
    right = np.bincount(answers.worker, answers.label == truth)
    assert given == pytest.approx(right / np.bincount(answers.worker), abs=0.05)


def test_a_lone_answer_stands_however_rare_its_label():
    label = (np.arange(1000) % 50 == 0).astype(int)
    answers = listed(zip(range(1000), np.arange(1000) % 3, label, strict=True))
    assert (fit(Task(Tree.flat(2)), answers).posterior.result == label).all()


def test_a_model_that_is_worse_than_chance_is_ignored():
    rng = np.random.default_rng(0)
    label = rng.integers(2, size=300)
    contrary = label ^ (rng.random(300) < 0.9)
    rows = [
        (q, worker, said[q]) for q in range(300) for worker, said in enumerate((label, contrary))
    ]
    assert (
        fit(Task(Tree.flat(2)), listed(rows, machine=[False, True])).posterior.result == label
    ).all()
