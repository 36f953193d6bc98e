"""People with imported models. All of them are simulated."""

import numpy as np
import pytest
from scipy.special import log_softmax

from assignment import Answers, Plan, Task, Tree, constants, fit, replay
from assignment.inference.auto_flat.stacking import Stack
from tests.assignment.contents import answered

TASK, N = Task(Tree.flat(4)), 600
EVERY = np.arange(N)
TRUTH = np.random.default_rng(0).integers(3, size=N)


def noisy(truth, accuracy, seed):
    return answered(truth, EVERY, [accuracy], labels=range(4), seed=seed).label


def with_model(answers, label, rows=EVERY, confidence=None):
    machine = np.append(answers.machine, True)
    columns = rows, np.full(len(rows), answers.n_workers), label[rows], confidence
    return answers.followed_by(
        Answers(*columns, n_questions=N, n_workers=len(machine), machine=machine)
    )


@pytest.mark.parametrize("tree", [Tree.flat(4), Tree.flat(20)], ids=["short", "long"])
@pytest.mark.parametrize("budget", [0.05, 0.1, 0.25])
def test_answers_to_the_questions_that_a_model_passed_over_do_not_spoil_its_labels(tree, budget):
    """The policy asks about those first, and they all have a label that is otherwise rare."""
    truth = np.where(EVERY < 35, 3, TRUTH)
    predicted = noisy(truth, 0.7, seed=1)
    record = with_model(answered(truth, EVERY, [0.9] * 4, 3), predicted, EVERY[35:])
    result = replay(Task(tree), record, Plan(budget, r_min=0)).fit.beliefs.result
    assert (result == truth)[35:].mean() > (predicted == truth)[35:].mean() - 0.02


def test_gold_lets_a_good_model_beat_people_who_share_their_mistakes():
    looks, predicted = noisy(TRUTH, 0.8, seed=1), noisy(TRUTH, 0.93, seed=2)
    answers = with_model(answered(looks, EVERY, [0.93] * 3, 3, labels=range(4)), predicted)
    without, given = (
        fit(TASK, answers.replace(known=np.where(gold > EVERY, TRUTH, -1))) for gold in (0, 60)
    )
    alone = (predicted == TRUTH)[60:].mean()
    assert (without.beliefs.result == TRUTH)[60:].mean() < alone - 0.06
    assert (given.beliefs.result == TRUTH)[60:].mean() > alone - 0.01
    assert given.worker_accuracy[3] > given.worker_accuracy[:3].max() - 0.05


def test_independent_people_and_a_model_beat_either_alone():
    people, predicted = answered(TRUTH, EVERY, [0.75] * 3, 3), noisy(TRUTH, 0.85, seed=2)
    people = people.replace(known=np.where(EVERY < 60, TRUTH, -1))
    both, crowd = (
        fit(TASK, each).beliefs.result for each in (with_model(people, predicted), people)
    )
    assert (both == TRUTH).mean() > max((crowd == TRUTH).mean(), (predicted == TRUTH).mean()) + 0.03


def test_copies_of_a_model_count_once_and_a_better_one_is_found_among_them():
    people = answered(TRUTH, EVERY[:200], [0.9] * 4, 2)
    poor, good = noisy(TRUTH, 0.6, seed=1), noisy(TRUTH, 0.9, seed=2)
    once = with_model(people, poor)
    thrice = with_model(with_model(once, poor), poor)
    sure = [fit(TASK, each).beliefs.confidence[200:].mean() for each in (once, thrice)]
    assert sure[1] == pytest.approx(sure[0], abs=0.02)
    assert (fit(TASK, with_model(thrice, good)).beliefs.result == TRUTH)[200:].mean() > 0.86


@pytest.mark.parametrize(("asked", "relabels"), [(12, False), (200, True)])
def test_a_models_label_is_read_as_another_only_on_strong_evidence(asked, relabels):
    """The model says 3 for label 1, and is otherwise right."""
    predicted = np.array([0, 3, 2])[TRUTH]
    fitted = fit(TASK, with_model(answered(TRUTH, EVERY[:asked], [0.95] * 3, 2), predicted))
    assert (fitted.beliefs.result != predicted)[asked:].any() == relabels


def test_the_stack_maximises_its_stated_objective():
    rng = np.random.default_rng(0)
    nobody = Answers([], [], [], n_questions=N, n_workers=0)
    predictions = with_model(with_model(nobody, noisy(TRUTH.clip(1), 0.8, 1)), noisy(TRUTH, 0.6, 2))
    surer, offset = rng.normal(size=2 * N), rng.normal(size=(N, 4)) / 2
    seen, start = 0.1 + np.eye(4)[TRUTH], Stack.at_first(predictions, 4)
    spreads = (
        constants.MODEL_SPREAD * 2**0.5,
        constants.WORKER_SPREAD,
        constants.WORKER_SPREAD * 2**0.5,
    )

    def objective(*arrays):
        chance = log_softmax(Stack(start.models, *arrays).logits(predictions, surer) + offset, 1)
        parts = zip(arrays, (start.weight, start.slope, start.confusion), spreads, strict=True)
        penalty = sum((((now - mean) / spread) ** 2).sum() for now, mean, spread in parts)
        return np.log((np.exp(chance) * seen).sum(axis=1)).sum() - penalty / 2

    best = start.fitted(predictions, surer, offset, seen)
    arrays = best.weight, best.slope, best.confusion
    for _ in range(20):
        assert objective(*(a + rng.normal(0, 0.05, a.shape) for a in arrays)) < objective(*arrays)
