"""What the default policy computes on flat labels, against slow and obvious versions."""

import numpy as np
import pytest
from scipy.stats import entropy

from assignment import POLICIES, Board, Task, Tree, constants, fit
from assignment.policies.policy import Visit
from tests.assignment.crowds import listed, simulated

TREE = Tree.flat(3)


def plain(n_questions, per_question, **crowd):
    answers, truth = simulated(TREE, n_questions, per_question, **crowd)
    return answers.replace(confidence=np.ones(len(answers))), truth


def slow_gain(fitted, answers, question, worker):
    """Try each answer that the worker could give, and infer the question afresh."""

    def brier(probability):
        if (cut := fitted.threshold) is not None:
            probability = np.array([probability[1] * (1 - cut), (1 - probability[1]) * cut])
        return probability @ probability / probability.sum()

    own = answers.select(np.array([question]))
    now, after = fitted.posterior_of(own).probability[0], 0
    for said in range(3):
        answer = listed([(0, worker, said)]).replace(machine=answers.machine)
        chance = now @ fitted.model.likelihood(worker, said, np.arange(3))
        after += chance * brier(fitted.posterior_of(own.followed_by(answer)).probability[0])
    return after - brier(now)


@pytest.mark.parametrize("task", [Task(TREE), Task(TREE, "fscore", 1)], ids=["accuracy", "fscore"])
def test_the_gain_is_the_expected_rise_in_briers_score(task):
    answers, _ = plain(30, 2)
    fitted = fit(task, answers)
    gains = [slow_gain(fitted, answers, question, 3) for question in range(30)]
    assert fitted.model.gain(fitted.posterior, 3) == pytest.approx(gains)


def test_an_unanswered_question_is_valued_by_its_prior():
    answers = listed([(0, 0, 0), (0, 1, 0)], n_questions=3)
    fitted = fit(Task(TREE), answers, prior=[[0, 0, 0], [0.98, 0, 0], [0.5, 0.5, 0]])
    _, sure, open = fitted.model.gain(fitted.posterior, 0)
    assert open > 20 * sure


@pytest.mark.parametrize("n_questions", [12, 90], ids=["passing", "regular"])
def test_a_score_is_the_gain_plus_what_the_answer_shows_of_a_regular_worker(n_questions):
    answers, _ = plain(n_questions, 2)
    fitted, rows = fit(Task(TREE), answers), np.arange(n_questions)
    board = Board.prepare(fitted, answers, "auto", open=rows >= 0, count=answers.count, r_min=1)
    scores = POLICIES["auto"].scores(board, Visit(3, 4, rows, 0 * rows, np.random.default_rng(0)))

    given, variance, frequency, _ = fitted.model.acquaintance(3)
    at_stake = max(given - constants.FEWEST_ANSWERS, 0)
    assert (at_stake > 0) == (n_questions == 90)
    distance = ((fitted.posterior.probability - frequency) ** 2).sum(axis=1)
    information = np.minimum(distance / (1 - frequency @ frequency), 1)
    gains = np.array([slow_gain(fitted, answers, question, 3) for question in rows])
    assert scores == pytest.approx(gains + constants.PROBING * at_stake * variance**2 * information)


def test_the_variance_of_a_skill_falls_only_with_answers_that_can_be_compared():
    def variance(per_question):
        answers, _ = plain(600 // per_question, per_question, accuracy=[0.7] * 6)
        return fit(Task(TREE), answers).model.acquaintance(0).variance

    assert variance(1) > 5 * variance(6)


def test_a_workers_standing_is_their_information_and_how_others_bear_out_each_answer():
    answers, truth = plain(20, 3)
    answers = answers.replace(known=np.where(np.arange(20) < 3, truth, -1))
    fitted, labels = fit(Task(TREE), answers), np.arange(3)
    standing, frequency = fitted.model.standing(answers, 1.0), fitted.model.frequency

    joint = frequency[:, None] * fitted.model.likelihood(0, labels, labels[:, None])
    mutual = entropy(joint.sum(axis=0)) + entropy(frequency) - entropy(joint.ravel())
    assert standing.information[0] == pytest.approx(mutual)
    assert (standing.at_best > standing.information).all()
    for row, question in enumerate(answers.question):
        others = fitted.posterior_of(answers.take(np.arange(len(answers)) != row)).probability[
            question
        ]
        likelihood = fitted.model.likelihood(answers.worker[row], answers.label[row], labels)
        ratio = others @ likelihood / (frequency @ likelihood)
        assert standing.support[row] == pytest.approx(np.log(ratio))


def test_someone_who_is_good_enough_is_kept_among_experts():
    answers, _ = plain(400, 4, accuracy=[0.98] * 4 + [0.55, 0.2])
    assert set(POLICIES["auto"].declined(fit(Task(TREE), answers), answers)) == {5}
