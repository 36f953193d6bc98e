"""The parts of each kind's model that the common tests do not reach. Every crowd is simulated."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit, logit

from assignment import Answers, Prior, Task, Tree, constants
from assignment.inference.method import GAIN_WIDTH
from assignment.inference.one_coin import OneCoin
from assignment.kinds.multi import model as multi
from assignment.kinds.rating.model import RatingTask
from tests.assignment.kinds.worlds import WORLDS

(TAGS,), (RATINGS,), (PREFERENCES,) = (WORLDS[name] for name in ("multi", "rating", "preference"))


def known_only(task, values):
    n = len(values)
    coded = Answers([], [], [], n_questions=n, n_workers=0, known=np.arange(n))
    return task.answers(coded, task.table(values))


def model_of(task, answers):
    return task.model.fit(task, answers)


def test_a_tag_is_in_doubt_only_as_far_as_its_parent_is_not():
    task = multi.MultiTask(Tree([-1, 0, 0, -1, 3]))
    prior = Prior(np.arange(5)[None], np.array([[0.9, 0.9 * 0.8, 0.9 * 0.3, 0.4, 0.4 * 0.9]]))
    nothing = task.no_answers()
    beliefs = model_of(task, nothing).infer(nothing.unanswered(1).replace(prior=prior))
    assert beliefs.result[beliefs.result >= 0].tolist() == [1]
    assert beliefs.confidence[0] == pytest.approx(0.9 * 0.8 * (1 - 0.3) * (1 - 0.4))


def test_the_tags_effects_are_at_the_top_of_their_posterior(monkeypatch):
    monkeypatch.setattr(multi, "PASSES", 100)
    rows, _ = TAGS.simulated(25, seed=3)
    rows = rows[rows[:, 1] < 5]
    answers = TAGS.answers(rows, 25)
    model = model_of(TAGS.task, answers)
    start = np.tile(logit(constants.FIRST_TICK_RATES)[:, None], 3)
    share = (TAGS.task.ticks(answers.given).sum(axis=0) + 1 / 3) / (len(rows) + 2)
    start[0] = np.minimum(start[0], logit(share / 4))

    def log_posterior(effects):
        label, worker = np.split(effects.reshape(2, -1), [3], axis=1)
        prior, channel = TAGS.law_of(replace(model, label_effect=label, worker_effect=worker))
        joint = np.tile(prior, (25, 1))
        np.multiply.at(joint, rows[:, 0], channel[rows[:, 1], :, rows[:, 2]])
        own = label - start  # Each has a variance of 1, and all share another.
        penalty = (own * np.linalg.solve(np.eye(3) + 1, own.T).T).sum() + (worker**2).sum()
        return np.log(joint.sum(axis=1)).sum() - penalty / 2

    found = np.hstack([model.label_effect, model.worker_effect]).ravel()
    assert np.abs(approx_fprime(found, log_posterior)).max() < 0.02


def test_tags_trust_content_as_far_as_it_foretells_them():
    rng, task, frequency = np.random.default_rng(0), TAGS.task, np.array([0.4, 0.3, 0.2])
    lift = rng.normal(size=(20_000, 3))
    chance = expit(logit(frequency) + 0.8 * lift - 0.3)
    examples = known_only(task, [np.flatnonzero(row) for row in rng.random(lift.shape) < chance])
    blind = replace(model_of(task, task.no_answers()), frequency=frequency)
    predicted = frequency + lift * frequency * (1 - frequency)
    model, evidence = blind.calibrated(examples, predicted, np.ones(len(lift)))
    assert model.calibration == pytest.approx([0.8, -0.3, -0.3, -0.3], abs=0.05)
    assert evidence > 2000
    assert np.abs(model.prior_from(predicted).probability - chance).mean() < 0.015


def test_ratings_trust_content_as_far_as_it_foretells_them():
    rng, task = np.random.default_rng(0), RatingTask(0, 1)
    seen, unseen = rng.normal(0, [[0.12], [0.09]], (2, 3000))
    blind = replace(model_of(task, task.no_answers()), mean=0.5, spread=0.15**2)
    examples = known_only(task, 0.5 + seen + unseen)
    model, evidence = blind.calibrated(examples, 2 * seen[:, None], np.ones(3000))
    assert evidence == pytest.approx(3000 * np.log(0.15 / 0.09), rel=0.1)

    prior = model.prior_from(np.array([[0.2], [3], [-3]]))
    prior.check(3, 2)
    beliefs = model.infer(examples.unanswered(3).replace(prior=prior))
    assert beliefs.result == pytest.approx([0.6, 1, 0], abs=0.005)
    assert beliefs.error == pytest.approx([0.09] * 3, abs=0.007)


@pytest.mark.parametrize(("task", "gap"), [(RatingTask(0, 3), 0.3), (RatingTask(1, 5, 1), 0.5)])
def test_a_rating_is_right_within_half_a_step_or_a_tenth_of_the_scale(task, gap):
    given = 2 + np.array([gap, -gap, gap * 1.01, -gap * 1.01])
    assert task.marks(given, np.full(4, 2.0)).tolist() == [1, 1, 0, 0]


def test_known_ratings_correct_a_crowd_that_keeps_to_the_middle():
    rng, task, rows = np.random.default_rng(0), RatingTask(0, 1), np.arange(1200)
    truth = rng.normal(0.5, 0.15, 400)
    said = 0.5 + (truth[rows // 3] - 0.5) / 2 + rng.normal(0, 0.03, 1200)
    known = np.where(np.arange(400) < 100, 1200 + np.arange(400), -1)
    coded = Answers(rows // 3, rows % 5, rows, n_questions=400, n_workers=5, known=known)
    model = model_of(task, task.answers(coded, np.append(said, truth)))
    assert model.scale == pytest.approx([0.5] * 6, abs=0.08)  # The newcomer is like the rest.


@pytest.mark.parametrize("world", [TAGS, RATINGS, PREFERENCES])
def test_one_compared_answer_gives_a_worker_an_accuracy_and_a_lone_one_does_not(world):
    value = world.simulated(1, seed=0)[0][0, 2]
    answers = world.answers([(0, 0, value), (0, 1, value), (1, 2, value)], 2)
    assert np.isnan(model_of(world.task, answers).accuracy[:3]).tolist() == [False, False, True]


def test_two_preferences_leave_everyones_habit_nearly_even():
    model = model_of(PREFERENCES.task, PREFERENCES.answers([(0, 0, 0), (0, 1, 0)], 1))
    assert model.habit == pytest.approx(np.full((7, 3), 1 / 3), abs=0.15)
    assert model.habit[:, 0].min() > 1 / 3
    assert model.skill == pytest.approx([constants.FIRST_SKILL] * 7, abs=0.1)


@pytest.mark.parametrize("likely", [[0.0, 0.0], [0.3, 0.2], [0.6, 0.1], [0.95, 0.01]])
def test_a_gain_over_a_long_list_counts_the_labels_that_beliefs_leave_out(likely):
    size, accuracy = 300, 0.7
    model = OneCoin(Task(Tree.flat(size)), np.array([accuracy]))
    prior = Prior(np.array([[0, 1]]), np.array([likely]))
    beliefs = model.infer(Answers([], [], [], n_questions=1, n_workers=0, prior=prior))
    before = prior.listed(size)[0] + prior.rest / size
    joint = before * np.where(np.eye(size), accuracy, (1 - accuracy) / (size - 1))
    exact = joint.max(axis=1).sum() - before.max()
    # The formula counts wrong guesses of a listed label among those of the unlisted ones too.
    counted_twice = (1 - accuracy) * GAIN_WIDTH / size
    assert model.gain(beliefs, 0) == pytest.approx(exact, abs=counted_twice)
