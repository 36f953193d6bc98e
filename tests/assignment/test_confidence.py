"""Confidence allows for errors that workers share. Every crowd here is simulated."""

from dataclasses import replace

import numpy as np
import pytest

from assignment import Answers, Beliefs, Prior, Task, Tree, constants, fit
from assignment.confidence.checks import content_shift, platt
from assignment.confidence.shared_errors import SharedErrors
from tests.assignment.crowds import listed

TWO = Task(Tree.flat(2))


def crowd(error, workers, seed=0):
    """Everyone answers each question, and is wrong with that question's chance."""
    rng, n = np.random.default_rng(seed), len(error)
    truth = rng.integers(2, size=n)
    label = truth[:, None] ^ (rng.random((n, workers)) < error[:, None])
    question, worker = np.indices(label.shape).reshape(2, -1)
    return Answers(question, worker, label.ravel(), n_questions=n, n_workers=workers), truth


def errors_of(answers):
    fitted = fit(TWO, answers)
    return SharedErrors.of(fitted.field, answers, fitted.posterior)


def test_the_correlation_between_errors_is_measured():
    """Half of the questions are missed 5% of the time and half 25%, or all of them 15%."""
    shared = errors_of(crowd(np.tile([0.05, 0.25], 600), 15)[0])
    assert shared.seen == pytest.approx(0.1**2 / (0.15 * 0.85), abs=0.015)
    assert shared.variance == pytest.approx(0.15 * 0.85, abs=0.01)
    assert (shared.further, shared.alike) == pytest.approx((13, 1), abs=0.01)
    independent = errors_of(crowd(np.full(1200, 0.15), 15)[0])
    assert independent.seen == pytest.approx(0, abs=0.01)
    assert independent.correlation < 0.015 < 0.06 < shared.correlation


def test_two_answers_a_question_are_taken_for_a_usual_crowds():
    assert errors_of(crowd(np.full(500, 0.15), 2)[0]).correlation == constants.USUAL_CORRELATION


def test_errors_that_scatter_over_many_labels_are_not_alike():
    rng = np.random.default_rng(0)
    label = np.where(rng.random((500, 7)) < 0.7, 0, rng.integers(1, 10, (500, 7)))
    answers = listed((q, w, (q + label[q, w]) % 10) for q in range(500) for w in range(7))
    fitted = fit(Task(Tree.flat(10)), answers)
    assert fitted.calibration.alike == pytest.approx(1 / 9, abs=0.03)


def test_evidence_saturates_where_errors_are_shared_and_hardly_where_they_are_not():
    hard = np.tile([0.1] * 9 + [0.6], 100)
    for error in hard, np.full(1000, hard.mean()):
        answers, truth = crowd(error, 15)
        fitted = fit(TWO, answers)
        share = (fitted.beliefs.result == truth).mean()
        assert fitted.posterior.confidence.mean() > 0.98
        assert fitted.beliefs.confidence.mean() == pytest.approx(share, abs=0.04)
        assert (share < 0.94) == (error is hard)


def test_confidence_is_the_stated_formula():
    fitted = fit(TWO, crowd(np.full(50, 0.1), 3)[0])
    calibration = replace(
        fitted.calibration, overlap=0.25, misleading=0.1, blind=np.array([0.7, 0.3])
    )
    probability = np.array([[81, 1], [1, 81], [81, 1], [1, 0]]) / [[82], [82], [82], [1]]
    label, result = np.tile([0, 1], (4, 1)), probability.argmax(axis=1)
    posterior = Beliefs(label, probability, result, probability.max(axis=1))
    # The first two have five witnesses: in the second, the two models are one of them.
    rows = [(0, w, 0) for w in range(5)] + [(1, w, 1) for w in range(1, 7)] + [(2, 0, 0)]
    answers = listed(rows, 4, known=[-1, -1, -1, 0], machine=np.arange(7) > 4)
    beliefs = calibration.applied(posterior, answers)
    expected = [0.9 * 0.9 + 0.07, 0.9 * 0.9 + 0.03, 0.9 * 81 / 82 + 0.07, 1]
    assert beliefs.confidence == pytest.approx(expected)
    assert beliefs.probability.max(axis=1) == pytest.approx(expected)
    assert calibration.ceiling(np.array([0, 1])) == pytest.approx([0.97, 0.93])


@pytest.mark.parametrize("confidence", [0.1, 0.3, 0.42, 0.6, 0.99])
def test_a_rescaled_distribution_keeps_its_result_in_front(confidence):
    probability = np.array([[0.46, 0.45, 0.09, 0], [1, 0, 0, 0]])
    beliefs = Beliefs(np.tile(np.arange(4), (2, 1)), probability, np.zeros(2), probability[:, 0])
    after = beliefs.rescaled(beliefs.label == 0, np.full(2, confidence), 4)
    assert after.probability.sum(axis=1) == pytest.approx(1)
    assert after.probability[:, 0] == pytest.approx(after.confidence)
    assert after.confidence == pytest.approx(max(confidence, 0.25))
    assert (np.diff(after.probability) <= 1e-12).all()


def test_a_question_is_exhausted_when_more_answers_would_not_reach_the_target():
    fitted = fit(TWO, crowd(np.full(50, 0.1), 3)[0])
    calibration = replace(fitted.calibration, overlap=0.2, misleading=0.2, blind=np.array([0.5]))

    def is_exhausted(confidence, count, target, is_last=False, shift=0):
        row = np.array([0]), np.array([confidence]), np.array([count]), np.array([is_last])
        return replace(calibration, shift=shift).is_exhausted(*row, target)[0]

    # The ceiling is 0.9, so 0.95 is out of reach.
    assert is_exhausted(0.89, 5, 0.95)
    assert not is_exhausted(0.89, 4, 0.95)
    assert not is_exhausted(0.7, 5, 0.95)
    assert is_exhausted(0.7, 3, 0.95, is_last=True)
    assert not is_exhausted(0.7, 2, 0.95, is_last=True)
    assert is_exhausted(0.89, 2, 0.95, shift=-0.01)
    # 0.89 is within it.
    assert not is_exhausted(0.88, 5, 0.89)
    assert is_exhausted(0.88, 5, 0.89, is_last=True)
    assert not is_exhausted(0.88, 4, 0.89, is_last=True)
    assert is_exhausted(0.7, 10, 0.89)
    assert not is_exhausted(0.89, 10, 0.89)


def test_platts_method_recovers_a_slope_and_a_shift():
    odds = np.random.default_rng(0).normal(2, 2, 5000).clip(-6, 6)
    claimed, true = 1 / (1 + np.exp(-odds)), 1 / (1 + np.exp(1 - 0.5 * odds))
    assert platt(claimed, true, (0.5, 0.7)) == pytest.approx((0.5, -1), abs=0.01)
    assert platt(claimed[:0], true[:0], (0.5, 0.7)) == (1, 0)


@pytest.mark.parametrize(
    ("witness", "says", "share"),
    [(None, 0, 0.8), ("person", 0, 0.99), ("person", 1, 0.6), ("known", 1, 0.6), ("model", 1, 0.8)],
)
def test_content_is_no_surer_than_people_bear_out(witness, says, share):
    """Content gives label 0 a chance of 0.99 everywhere, and 400 first answers in 1,000 say 1."""
    rows = [(question, 0, int(question < 400)) for question in range(1000)]
    known, machine = np.full(1000, -1), [False]
    if witness == "known":
        known[:400] = says
    elif witness:
        rows += [(question, 1, says) for question in range(400)]
        machine = [False, witness == "model"]
    prior = Prior.of(np.tile([0.99, 0.01], (1000, 1)))
    answers = listed(rows, known=known, machine=machine, prior=prior)
    fitted = fit(TWO, answers)
    shift = content_shift(fitted.field.concord, fitted.model.infer, answers)
    calibration = replace(fitted.calibration.neutral(fitted.field), content_shift=shift)
    alone = answers.take(slice(0)).select(np.array([999]))
    beliefs = calibration.applied(fitted.model.infer(alone), alone)
    assert beliefs.confidence == pytest.approx([share], abs=0.01)
