"""`auto` on a taxonomy against slow, obvious versions of its formulas."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from assignment import Answers, Prior, Task, Tree, constants, fit
from assignment.inference.auto_tree.block import Block
from assignment.inference.auto_tree.concentration import concentration
from assignment.inference.auto_tree.hedges import Stops, stop_correlation
from assignment.inference.auto_tree.learning import Expectation, climb, learn, start
from assignment.inference.auto_tree.paths import paths_of
from benchmarks.taxonomy_crowds import Crowd, grow
from tests.assignment.crowds import PETS, listed

WIDE = grow((4, 3, 3))


def above(tree, label):
    """The label's path, from the top (-1) down."""
    return [-1] if label < 0 else [*above(tree, tree.parent[label]), label]


def walk(tree, truth, stray, stop, habit):
    """(labels,) P(answer), where `stray` and `stop` give the log odds to add at a level."""
    newcomer, chance, reach = constants.NEWCOMER_SKILL**-0.5 - 1, np.zeros(tree.size), 1.0
    for level, node in enumerate(above(tree, truth)):
        children = np.sum(tree.parent == node)
        if children:
            choice = np.log(children + (node >= 0)) / np.log(tree.size) + 1e-9 * (node < 0)
            odds = newcomer * choice * np.exp(stray(level))
            under = habit * [node in above(tree, label) for label in range(tree.size)]
            chance += reach * odds / (1 + odds) * under / under.sum()
            reach /= 1 + odds
        if node == truth:
            chance[node] += reach
        elif node >= 0:
            odds = newcomer / (tree.depth.max() - 1) * np.exp(stop(level))
            chance[node] += reach * odds / (1 + odds)
            reach /= 1 + odds
    return chance


def table(model, answers, worker, relative_confidence=0.0, without=None):
    """(truth, said) for a person, with the answer `without` left out of their habits."""
    tree, labels = model.task.tree, np.arange(model.task.tree.size)
    own = np.bincount(answers.label[answers.worker == worker], minlength=tree.size)
    crowd = np.bincount(answers.label, minlength=tree.size) + 1
    own, crowd = own - (labels == without), crowd - (labels == without)
    habit = own + model.habit_weight[worker] * crowd / crowd.sum()

    def effect(odds):
        return lambda level: (
            odds.worker[worker] + odds.level[level, 0] + odds.slope[0] * relative_confidence
        )

    return np.array([walk(tree, truth, *map(effect, model._odds), habit) for truth in labels])


def hedge_share(model, said, label):
    """What an answer counts for against the labels below it, given all that its question got."""
    same = np.sum(said == label)
    is_hedge = model.task.tree.covers(label, said).sum() > same
    return 1 / (1 + model.stop_correlation * (same - 1) * is_hedge)


def joint(model, answers, tempered=True):
    """(n, labels) P(truth, answers), one label at a time."""
    size = model.task.tree.size
    weights = np.tile(model.frequency[model._tree.end], (answers.n_questions, 1))
    if answers.prior is not None:
        weights = answers.prior.listed(size) + answers.prior.rest[:, None] * weights
    rows = zip(answers.question, answers.worker, answers.label, answers.confidence, strict=True)
    for question, worker, label, confidence in rows:
        skill = model.accuracy[answers.worker[answers.question == question]]
        said = answers.label[answers.question == question]
        share = np.array([hedge_share(model, said, each) for each in said]) ** tempered
        effective = (share @ skill) ** 2 / (share @ skill**2)
        effect = 1 + tempered * constants.CORRELATION * (effective - 1)
        chance = table(model, answers, worker, confidence - model.usual[worker], label)[:, label]
        below = model.task.tree.covers(label, np.arange(size))
        chance[below] = chance[label] * (chance[below] / chance[label]) ** share[said == label][0]
        weights[question] *= chance ** (1 / effect)
    return weights


def tiny(tree, with_prior=False):
    answers = Crowd(4, careless=0).answer(tree, 12, 2).answers
    prior = Prior.of(np.random.default_rng(0).dirichlet(np.full(tree.size, 0.2), 12), width=3)
    return answers.replace(prior=prior if with_prior else None)


def blocks_of(model, answers):
    return [Block(model._tree, answers, model._habits, model.usual, model.bloc)]


def test_a_workers_chances_are_those_of_the_walk():
    answers, labels = tiny(PETS), np.arange(PETS.size)
    fitted = fit(Task(PETS), answers)
    found = fitted.model.likelihood(1, labels, labels[:, None])
    assert found == pytest.approx(table(fitted.model, answers, 1))
    assert found.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("with_prior", [False, True])
@pytest.mark.parametrize("tree", [PETS, WIDE, Tree.flat(20)], ids=["small", "wide", "list"])
def test_the_posterior_is_bayes_rule_over_every_label(tree, with_prior):
    answers = tiny(tree, with_prior)
    fitted = fit(Task(tree), answers)
    exact = joint(fitted.model, answers)
    exact /= exact.sum(axis=1, keepdims=True)
    beliefs = fitted.posterior
    assert beliefs.probability == pytest.approx(np.take_along_axis(exact, beliefs.label, axis=1))
    assert beliefs.confidence == pytest.approx(exact.max(axis=1))


def test_hedges_are_discounted_only_against_the_labels_below_them():
    leaf, other = WIDE.leaves[[0, -1]]
    parent = WIDE.parent[leaf]
    root = WIDE.parent[parent]
    said = [[parent] * 4, [parent] * 3 + [leaf], [root, root, parent, parent, leaf], [root] * 3]
    said[-1].append(other)
    answers = listed([(q, w, label) for q, row in enumerate(said) for w, label in enumerate(row)])
    model = replace(fit(Task(WIDE), answers).model, stop_correlation=0.6)
    exact, beliefs = joint(model, answers), model.infer(answers)
    exact /= exact.sum(axis=1, keepdims=True)
    assert beliefs.probability == pytest.approx(np.take_along_axis(exact, beliefs.label, axis=1))
    independent = replace(model, stop_correlation=0.0).infer(answers)
    is_same = np.isclose(independent.confidence, beliefs.confidence)
    assert is_same.tolist() == [True, False, False, True]


@pytest.mark.parametrize("correlation", [0.001, 0.2, 0.5])
def test_the_correlation_between_stops_is_recovered(correlation):
    rng, reached, depth = np.random.default_rng(0), np.full(4000, 6), np.arange(4000) % 2
    rate, weight = np.where(depth, 0.2, 0.6), 1 / correlation - 1
    stopped = rng.binomial(reached, rng.beta(weight * rate, weight * (1 - rate)))
    short = Stops(depth, reached, stopped, np.ones(4000))
    at_the_truth = Stops(depth, reached, reached, np.zeros(4000))
    assert stop_correlation([short, at_the_truth]) == pytest.approx(correlation, abs=0.02)


def test_a_branch_keeps_its_probability_though_its_leaves_are_not_listed():
    tree = grow((3, 40))
    answers = listed([(0, 0, 0), (1, 0, 1), (1, 1, 1), (1, 2, 50)])
    fitted = fit(Task(tree, "hit-rate", sigma=0.7), answers)
    exact, result = joint(fitted.model, answers), fitted.posterior.result
    under = (exact * tree.covers(result[:, None], np.arange(tree.size))).sum(axis=1)
    assert result[0] == 0
    assert fitted.posterior.confidence == pytest.approx(under / exact.sum(axis=1), abs=0.01)


def test_the_likelihood_and_its_gradient_are_right():
    answers, tree = tiny(PETS), paths_of(PETS)
    model = fit(Task(PETS), answers).model
    blocks = blocks_of(model, answers)
    at = start(tree, answers)[0]._make([model.frequency[tree.end], *model._odds])
    seen, exact = Expectation.of(tree, blocks, at), joint(model, answers, tempered=False)
    assert seen.log_likelihood == pytest.approx(np.log(exact.sum(axis=1)).sum())
    assert seen.counts == pytest.approx((exact.T / exact.sum(axis=1)).sum(axis=1))

    for event in ("stray", "stop"):
        odds, gradient = getattr(at, event), getattr(seen, event).gradient
        for name, place, expected in [
            ("worker", 2, gradient[:-1, 2].sum()),
            ("level", (1, 0), gradient[1].sum()),
            ("slope", 0, gradient[-1].sum()),
        ]:
            nudged = getattr(odds, name).copy()
            nudged[place] += 1e-6
            moved = at._replace(**{event: odds._replace(**{name: nudged})})
            rise = Expectation.of(tree, blocks, moved).log_likelihood - seen.log_likelihood
            assert rise / 1e-6 == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("with_prior", [False, True])
def test_every_pass_raises_the_objective_up_to_a_maximum(with_prior):
    answers, tree = tiny(PETS, with_prior), paths_of(PETS)
    blocks = blocks_of(fit(Task(PETS), answers).model, answers)
    at, priors = start(tree, answers)
    seen, values = Expectation.of(tree, blocks, at), []
    for _ in range(80):
        values.append(priors.objective(at, seen))
        at, seen = climb(tree, blocks, priors, at, seen)
    assert np.diff(values).min() >= 0
    assert np.diff(values)[:5].min() > 0

    rng = np.random.default_rng(0)
    for _ in range(20):
        frequency = at.frequency * np.exp(rng.normal(0, 0.01, PETS.size) * PETS.is_leaf)
        odds = [o._make(part + rng.normal(0, 0.01, part.shape) for part in o) for o in at[1:]]
        frequency[PETS.leaves] *= at.frequency[PETS.leaves].sum() / frequency[PETS.leaves].sum()
        near = at._make([frequency, *odds])
        assert priors.objective(near, Expectation.of(tree, blocks, near)) < values[-1]


@pytest.mark.usefixtures("no_shared_errors")
def test_the_parameters_of_a_crowd_drawn_from_the_model_are_recovered():
    rng, n, n_workers = np.random.default_rng(0), 3000, 30
    stray, stop = rng.normal(0, [[0.8], [1.0]], (2, n_workers))
    frequency = np.where(WIDE.is_leaf, 0.7 / 36, 0.3 / 16)
    tables = [
        [walk(WIDE, y, lambda _, a=a: a, lambda _, b=b: b, np.ones(52)) for y in range(52)]
        for a, b in zip(stray, stop, strict=True)
    ]
    truth, question = rng.choice(52, n, p=frequency), np.arange(n).repeat(5)
    worker = rng.random((n, n_workers)).argsort()[:, :5].ravel()
    chances = np.array(tables)[worker, truth[question]]
    label = (chances.cumsum(axis=1) < rng.random((len(worker), 1))).sum(axis=1)
    answers = Answers(question, worker, label, n_questions=n, n_workers=n_workers)

    fitted = fit(Task(WIDE), answers)
    for true, found in (stray, fitted.model.stray_worker), (stop, fitted.model.stop_worker):
        assert np.std(true - found[:-1]) < 0.25
    _, priors, _ = learn(paths_of(WIDE), answers, blocks_of(fitted.model, answers))
    assert priors.stray_spread == pytest.approx(stray.std(), abs=0.25)
    assert priors.stop_spread == pytest.approx(stop.std(), abs=0.25)
    assert priors.stop_correlation < 0.03
    # The allowance for workers who stop together takes a part of the inner labels' 30%.
    assert 0.18 < fitted.model.frequency[WIDE.size + 1 :].sum() < 0.27
    right = np.bincount(worker, label == truth[question]) / np.bincount(worker)
    assert np.abs(fitted.worker_accuracy - right).mean() < 0.02


@pytest.mark.parametrize("weight", [2, 20, 200])
def test_a_dirichlet_priors_weight_is_recovered(weight):
    rng, shares = np.random.default_rng(0), np.full(50, 1 / 50)
    counts = sparse.coo_array(rng.multinomial(1000, rng.dirichlet(weight * shares, 21)))
    assert 0.5 < np.median(concentration(counts, shares, 50)) / weight < 2


@pytest.mark.usefixtures("no_shared_errors")
def test_renaming_workers_and_labels_changes_nothing():
    answers, rng = Crowd(8).answer(WIDE, 100, 3).answers, np.random.default_rng(0)
    label, worker = rng.permutation(WIDE.size), rng.permutation(8)
    parent = np.where(WIDE.parent < 0, -1, label[WIDE.parent])[label.argsort()]
    renamed = answers.replace(label=label[answers.label], worker=worker[answers.worker])
    before, after = fit(Task(WIDE), answers), fit(Task(Tree(parent)), renamed)
    assert after.beliefs.result.tolist() == label[before.beliefs.result].tolist()
    assert after.beliefs.confidence == pytest.approx(before.beliefs.confidence)
    assert after.worker_accuracy[worker] == pytest.approx(before.worker_accuracy)


@pytest.mark.parametrize("metric", ["accuracy", "coherence", "fscore"])
def test_the_gain_is_the_expected_rise_over_every_answer(metric):
    tree = Tree([-1, -1, 0, 0, 1, 1])
    answers, labels = tiny(tree), np.arange(tree.size)
    fitted = fit(Task(tree, metric, 0), answers)
    chance, beliefs = table(fitted.model, answers, 1), fitted.posterior
    covers = tree.covers(labels[:, None], labels)
    payoff = {
        "accuracy": np.eye(tree.size),
        "coherence": covers * tree.specificity[:, None],
        "fscore": np.outer(covers[0], covers[0] - (fitted.threshold or 0)),
    }[metric]
    expected = [
        sum((payoff @ (now * chance[:, said])).max() for said in labels) - payoff[result] @ now
        for now, result in zip(beliefs.probability, beliefs.result, strict=True)
    ]
    assert max(expected) > 0.01
    assert fitted.model.gain(beliefs, 1) == pytest.approx(expected)


def test_the_estimate_gives_full_marks_to_an_inner_label_that_is_the_truth():
    answers = listed([(q, w, q % WIDE.size) for q in range(104) for w in range(4)])
    task = Task(WIDE, "coherence")
    for each in task, replace(task, metric="accuracy"):
        beliefs = fit(each, answers).posterior
        assert each.scoring.expected(beliefs.result, beliefs) > 0.98
        assert each.scoring.regret(beliefs, None).max() < 0.05
